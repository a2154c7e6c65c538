name: products
description: What the shop sells.

columns:
  - name: id
    type: INTEGER
  - name: name
    type: TEXT
  - name: category_id
    type: INTEGER
  - name: supplier_id
    type: INTEGER
  - name: price
    type: INTEGER
    description: List price.
  - name: cost
    type: INTEGER
    description: What the shop pays for one unit.
  - name: stock
    type: INTEGER
    description: Units in the warehouse now.
    synonyms: [inventory]

indexes:
  - name: products_pkey
    columns: [id]
    unique: true
    primary: true
