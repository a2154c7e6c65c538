name: customers
schema: shop
columns:
  - &key {name: id, type: bigint}
  - {<<: *key, name: referrer}
  - name: tier
  - name: password_hash
indexes:
  - {columns: [id], primary: true}
