question: What was the revenue in the last 30 days?
also_asked:
  - Revenue in the last 30 days
  - How much did we sell in the last 30 days?
sql: |
  SELECT sum(total) AS revenue
  FROM orders
  WHERE status NOT IN ('cancelled', 'refunded') AND order_date > date('now', '-30 days')
chart:
  chartType: metric
  title: Revenue in the last 30 days (USD)
  y: [revenue]
