question: Do pricier products get better ratings?
also_asked:
  - Price versus rating
  - Average rating by product
sql: |
  SELECT p.name AS product, p.price, round(avg(r.rating), 2) AS rating
  FROM products p
  JOIN reviews r ON r.product_id = p.id
  GROUP BY p.id
  ORDER BY p.price
chart:
  chartType: scatter
  title: Average rating against price (USD)
  x: price
  y: [rating]
