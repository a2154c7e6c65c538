name: refunds
description: One row per refunded order. Orders are refunded in full.
synonyms: [returns]

columns:
  - name: order_id
    type: INTEGER
  - name: refund_date
    type: DATE
  - name: reason
    type: TEXT
    enum_values: [wrong_size, changed_mind, damaged, arrived_late]
  - name: amount
    type: INTEGER

indexes:
  - name: refunds_pkey
    columns: [order_id]
    unique: true
    primary: true
