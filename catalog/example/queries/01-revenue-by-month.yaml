question: What is the revenue by month?
also_asked:
  - Revenue by month
  - Monthly revenue
  - Show me monthly revenue
  - What is our monthly revenue?
  - How are sales trending?
sql: |
  SELECT strftime('%Y-%m', order_date) AS month, sum(total) AS revenue
  FROM orders
  WHERE status NOT IN ('cancelled', 'refunded')
    AND order_date >= date('now', 'start of month', '-24 months')
    AND order_date < date('now', 'start of month')
  GROUP BY month
  ORDER BY month
chart:
  chartType: line
  title: Revenue in the last 24 full months (USD)
  x: month
  y: [revenue]
