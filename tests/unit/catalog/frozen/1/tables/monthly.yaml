name: monthly
type: materialized view
view_definition_sql: SELECT 1
