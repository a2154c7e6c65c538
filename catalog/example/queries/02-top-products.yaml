question: Which products bring in the most revenue?
also_asked:
  - Top products
  - Top 10 products by revenue
  - What are our best-selling products?
sql: |
  SELECT product, sum(revenue) AS revenue, sum(quantity) AS units
  FROM sales
  WHERE order_date > date('now', '-1 year')
  GROUP BY product
  ORDER BY 2 DESC
  LIMIT 10
chart:
  chartType: bar
  title: Top ten products in the past year (USD)
  x: product
  y: [revenue]
