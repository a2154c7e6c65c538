name: reviews
description: Customers' ratings of products.

columns:
  - name: id
    type: INTEGER
  - name: product_id
    type: INTEGER
  - name: customer_id
    type: INTEGER
  - name: review_date
    type: DATE
  - name: rating
    type: INTEGER
    description: 1 to 5 stars.

indexes:
  - name: reviews_pkey
    columns: [id]
    unique: true
    primary: true
  - name: reviews_by_product
    columns: [product_id]
