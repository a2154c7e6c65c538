question: Why are orders refunded?
also_asked:
  - Refunds by reason
  - Why do customers return orders?
sql: |
  SELECT reason, count(*) AS refunds, sum(amount) AS amount
  FROM refunds
  GROUP BY reason
  ORDER BY refunds DESC
chart:
  chartType: bar
  title: Refunds by reason
  x: reason
  y: [refunds]
