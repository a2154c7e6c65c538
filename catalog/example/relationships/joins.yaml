relationships:
  - from_table: orders
    from_column: customer_id
    to_table: customers
    to_column: id
    type: many-to-one

  - from_table: orders
    from_column: campaign_id
    to_table: campaigns
    to_column: id
    type: many-to-one

  - from_table: order_items
    from_column: order_id
    to_table: orders
    to_column: id
    type: many-to-one

  - from_table: order_items
    from_column: product_id
    to_table: products
    to_column: id
    type: many-to-one

  - from_table: products
    from_column: category_id
    to_table: categories
    to_column: id
    type: many-to-one

  - from_table: products
    from_column: supplier_id
    to_table: suppliers
    to_column: id
    type: many-to-one

  - from_table: shipments
    from_column: order_id
    to_table: orders
    to_column: id
    type: one-to-one

  - from_table: refunds
    from_column: order_id
    to_table: orders
    to_column: id
    type: one-to-one

  - from_table: reviews
    from_column: product_id
    to_table: products
    to_column: id
    type: many-to-one

  - from_table: reviews
    from_column: customer_id
    to_table: customers
    to_column: id
    type: many-to-one

  - from_table: sales
    from_column: order_id
    to_table: orders
    to_column: id
    type: many-to-one
