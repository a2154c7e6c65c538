implicit_enums:
  order_status:
    table: orders
    column: status
    values:
      - value: pending
        description: Paid, not yet shipped.
      - value: shipped
        description: In transit.
      - value: delivered
      - value: cancelled
        description: Stopped before shipping.
      - value: refunded
        description: Delivered, then sent back.
