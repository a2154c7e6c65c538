name: orders
description: One row per order, whatever became of it.
synonyms: [purchases]

columns:
  - name: id
    type: INTEGER
  - name: customer_id
    type: INTEGER
  - name: campaign_id
    type: INTEGER
    nullable: true
    description: NULL outside a campaign.
  - name: order_date
    type: DATE
  - name: status
    type: TEXT
    enum_values: [pending, shipped, delivered, cancelled, refunded]
  - name: channel
    type: TEXT
    enum_values: [web, app, marketplace]
  - name: total
    type: INTEGER
    description: The sum of the order's lines, after discount.

indexes:
  - name: orders_pkey
    columns: [id]
    unique: true
    primary: true
  - name: orders_by_date
    columns: [order_date]
  - name: orders_by_customer
    columns: [customer_id]

measures:
  - name: revenue
    sql: sum(total) FILTER (WHERE status NOT IN ('cancelled', 'refunded'))

business_rules:
  - Cancelled and refunded orders are not revenue.
  - Do not sum total after joining order_items, which repeats each order.
