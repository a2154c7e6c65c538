name: suppliers
description: Companies that make the products.
synonyms: [vendors, manufacturers]

columns:
  - name: id
    type: INTEGER
  - name: name
    type: TEXT
  - name: country
    type: TEXT

indexes:
  - name: suppliers_pkey
    columns: [id]
    unique: true
    primary: true
