enum_types:
  mood: {description: How it went., values: [good, bad]}
implicit_enums:
  tier:
    schema: shop
    table: customers
    column: tier
    values:
      - {value: gold, description: Spends most.}
      - basic
  city: {table: orders, column: city, common_values: [Oslo]}
  remark: {table: orders, column: remark, values: [gift], complete: false}
