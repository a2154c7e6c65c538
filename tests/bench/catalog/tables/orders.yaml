name: orders
schema: public
description: One row for each order. Revenue is reckoned from this table.
columns:
  - name: id
    type: uuid
  - name: status
    type: varchar
    description: pending, confirmed, shipped, delivered, cancelled or refunded
  - name: total_amount
    type: numeric(10,2)
    description: What the customer paid; the source of revenue
  - name: created_at
    type: timestamptz
    description: When the order was placed
