question: How many orders come from each channel per month?
also_asked:
  - Orders by channel
  - Monthly orders by channel
sql: |
  SELECT strftime('%Y-%m', order_date) AS month, channel, count(*) AS orders
  FROM orders
  WHERE order_date >= date('now', 'start of month', '-12 months')
    AND order_date < date('now', 'start of month')
  GROUP BY month, channel
  ORDER BY month, channel
chart:
  chartType: area
  title: Orders by channel in the last 12 full months
  x: month
  y: [orders]
  series: channel
  stacked: true
