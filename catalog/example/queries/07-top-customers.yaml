question: Who are our top customers?
also_asked:
  - Top customers
  - Top 10 customers by revenue
  - Which customers spend the most?
sql: |
  SELECT c.name AS customer, c.country, count(*) AS orders, sum(o.total) AS revenue
  FROM orders o
  JOIN customers c ON c.id = o.customer_id
  WHERE o.status NOT IN ('cancelled', 'refunded')
  GROUP BY c.id
  ORDER BY revenue DESC
  LIMIT 10
