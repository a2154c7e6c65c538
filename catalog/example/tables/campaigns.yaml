name: campaigns
description: Shop-wide discounts, three a year.
synonyms: [promotions]

columns:
  - name: id
    type: INTEGER
  - name: name
    type: TEXT
    description: Spring Sale, Summer Kickoff or Black Friday, then the year.
  - name: start_date
    type: DATE
  - name: end_date
    type: DATE
    description: Inclusive.
  - name: discount_percent
    type: INTEGER

indexes:
  - name: campaigns_pkey
    columns: [id]
    unique: true
    primary: true
