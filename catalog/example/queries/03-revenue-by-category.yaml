question: How does revenue split by category?
also_asked:
  - Revenue by category
  - Which category sells the most?
sql: |
  SELECT category, sum(revenue) AS revenue
  FROM sales
  WHERE order_date > date('now', '-1 year')
  GROUP BY category
  ORDER BY 2 DESC
chart:
  chartType: pie
  title: Revenue by category in the past year (USD)
  x: category
  y: [revenue]
