name: orders
schema: shop
sql_name: shop.orders
description: One row per checkout.
description_draft: true
synonyms: [purchases]
hidden: false
row_count_estimate: 450,000
partition_key: RANGE (day)
partitions: 12
generated: true
owner: finance
columns:
  - name: id
    type: bigint
    primary_key: true
    nullable: false
  - name: number
    type: order_number
    base_type: text
    unique: true
    default: "'none'"
  - name: customer_id
    foreign_key: {schema: shop, table: customers, column: id}
  - name: status
    description: Where it stands.
    description_draft: true
    synonyms: state
    enum_values: [open, {value: "no", description: Refused.}]
  - name: city
    sampled: {values: [Bergen, Oslo], distinct: 60, complete: false, note: 2 of 60}
  - name: day
    sampled: {min: "2024-01-01", max: "2025-06-30"}
  - name: remark
    embedding_column: remark_vector
    embedding_model: small
  - name: fraud_score
    hidden: true
  - name: token
    hidden: false
foreign_keys:
  - {local_column: city, table: cities, column: name}
  - {local_columns: [city, day], table: weather, columns: [city, day], type: one-to-one}
indexes:
  - {name: per_day, columns: [customer_id, day DESC], unique: true}
  - {columns: [city], unique: true, where: status = 'open'}
  - {columns: [day], unique: true, partial: true}
business_rules: [Revenue leaves out refused orders.]
measures:
  - {name: placed, sql: count(*)}
common_queries:
  - {name: Latest, sql: SELECT max(day) FROM shop.orders}
  - {name: One, sql_pattern: SELECT * FROM shop.orders WHERE id = :id}
