name: sales
type: view
description: One row per product sold in an order. Cancelled and refunded orders are already left out.
base_tables: [orders, order_items, products, categories]

columns:
  - name: order_id
    type: INTEGER
  - name: order_date
    type: DATE
  - name: product
    type: TEXT
    description: The product's name.
  - name: category
    type: TEXT
    description: The category's name.
  - name: quantity
    type: INTEGER
  - name: revenue
    type: INTEGER
  - name: profit
    type: INTEGER
    description: Revenue less the cost of the goods.
