name: shipments
description: One row per order that has left the warehouse.
synonyms: [deliveries]

columns:
  - name: order_id
    type: INTEGER
  - name: carrier
    type: TEXT
    enum_values: [Arrowpost, Bluefinch, Parcelwick]
  - name: shipped_date
    type: DATE
  - name: delivered_date
    type: DATE
    nullable: true
    description: NULL while in transit.

indexes:
  - name: shipments_pkey
    columns: [order_id]
    unique: true
    primary: true
