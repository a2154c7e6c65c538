relationships:
  - from_table: shop.customers
    from_column: referrer
    to_table: customers
    to_column: id
    type: many-to-one
    description: Who brought them.
    inferred: true
  - from_schema: shop
    from_table: orders
    from_columns: [city, day]
    to_schema: crm
    to_table: events
    to_columns: [place, day]
    cardinality: "N:M"
    declared: true
    join_sql: orders.city = events.place AND orders.day = events.day
  - {from_table: monthly, from_column: month, to_table: sales, to_column: month,
     relationship: one-to-many}
