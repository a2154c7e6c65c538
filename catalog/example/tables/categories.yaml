name: categories
description: Groups of products.
synonyms: [departments]

columns:
  - name: id
    type: INTEGER
  - name: name
    type: TEXT
    enum_values: [Accessories, Camping, Clothing, Footwear, Packs, Snow]

indexes:
  - name: categories_pkey
    columns: [id]
    unique: true
    primary: true
