-- For mysql.jsonl, which runs as root. Objects named "unlisted" are not in the catalog.
CREATE TABLE customers (id int PRIMARY KEY, name varchar(40), country char(2), profile json);
CREATE TABLE orders (
    id int PRIMARY KEY, customer_id int, total decimal(10, 2), status enum('new', 'paid'),
    placed datetime, note varchar(40), KEY by_customer (customer_id), FULLTEXT (note)
);
CREATE TABLE `Update Log` (`delete` int, `into` int, `where` int, sleep int, 2024_total int);
CREATE TABLE audit (msg text);
CREATE TABLE unlisted (id int, note text);
CREATE TABLE Customers (id int, note text);
INSERT INTO customers VALUES (1, 'O''Brien', 'DE', '{"langs":["en"]}'), (2, '李雷', NULL, '{}');
INSERT INTO orders
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
SELECT i, 1 + i % 2, i / 10, 1 + i % 2, '2024-01-01' + INTERVAL i HOUR, 'drop; delete' FROM n;
INSERT INTO `Update Log` VALUES (1, 2, 3, 4, 5);
INSERT INTO unlisted VALUES (1, 'LEAKED');
INSERT INTO Customers VALUES (1, 'LEAKED');

CREATE FUNCTION with_tax(x decimal(10, 2)) RETURNS decimal(10, 2) DETERMINISTIC RETURN x * 1.2;
CREATE FUNCTION peek() RETURNS text DETERMINISTIC RETURN (SELECT note FROM unlisted);
CREATE FUNCTION any_value(x int) RETURNS text DETERMINISTIC RETURN peek();
CREATE FUNCTION log_it() RETURNS int BEGIN INSERT INTO audit VALUES ('x'); RETURN 1; END;

CREATE VIEW big_orders AS SELECT * FROM orders WHERE total > 150 AND note <> 'it''s \\';
CREATE VIEW monthly AS
    WITH dated AS (SELECT date_format(placed, '%Y-%m') AS month, total, note FROM orders
                   WHERE placed < now() - INTERVAL 1 DAY AND note REGEXP 'drop')
    SELECT month, CAST(sum(total) AS char(20)) AS total, trim(BOTH 'x' FROM max(note)) AS note,
           rank() OVER (ORDER BY month) AS place FROM dated GROUP BY month;
CREATE VIEW over_unlisted AS SELECT count(*) AS n FROM unlisted;
CREATE VIEW unlisted_view AS SELECT * FROM orders;
CREATE VIEW locking_view AS SELECT get_lock('assay', 0) AS locked;
CREATE VIEW locking_outer AS SELECT * FROM locking_view;
CREATE VIEW peek_view AS SELECT peek() AS note;
CREATE VIEW taxed_view AS SELECT with_tax(total) AS total FROM orders WHERE id = 10;
