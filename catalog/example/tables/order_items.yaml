name: order_items
description: One row per product in an order.
synonyms: [order lines]

columns:
  - name: order_id
    type: INTEGER
  - name: product_id
    type: INTEGER
  - name: quantity
    type: INTEGER
  - name: unit_price
    type: INTEGER
    description: The price paid, after discount.

indexes:
  - name: order_items_pkey
    columns: [order_id, product_id]
    unique: true
    primary: true
  - name: order_items_by_product
    columns: [product_id]
