name: customers
description: People with an account. Some have never ordered.
synonyms: [buyers, users]

columns:
  - name: id
    type: INTEGER
  - name: name
    type: TEXT
  - name: email
    type: TEXT
  - name: city
    type: TEXT
  - name: country
    type: TEXT
    enum_values: [Canada, France, Germany, Netherlands, Sweden, United Kingdom, United States]
  - name: signup_date
    type: DATE

indexes:
  - name: customers_pkey
    columns: [id]
    unique: true
    primary: true
