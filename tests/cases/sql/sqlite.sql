-- For sqlite.jsonl. Objects named "unlisted" are not in the catalog.
CREATE TABLE customers (id integer PRIMARY KEY, name text, country text, profile text);
CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer, total real, note text);
CREATE TABLE "Update Log" ("delete" integer, "unit price" real);
CREATE TABLE unlisted (id integer, note text);
CREATE INDEX unlisted_note ON unlisted (note);
CREATE VIEW big_orders AS SELECT * FROM orders WHERE total > 50;
CREATE VIEW over_unlisted AS SELECT * FROM unlisted;
CREATE VIEW unlisted_view AS SELECT * FROM orders;
CREATE VIEW broken_view AS SELECT * FROM no_such_table;
CREATE VIRTUAL TABLE docs USING fts5(title, body);
INSERT INTO customers VALUES (1, 'Ada', 'DE', '{"langs":["en"]}'), (2, '李雷', NULL, '{}');
INSERT INTO orders
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
SELECT i, 1 + i % 2, i / 10.0, 'drop; delete' FROM n;
INSERT INTO unlisted VALUES (1, 'LEAKED');
INSERT INTO docs VALUES ('Doors', 'leave it at the door');
ANALYZE;
