CREATE TABLE customers (
    id integer PRIMARY KEY, name text, email varchar(40) UNIQUE, country text, credit integer,
    referrer_id integer, ssn text, first_name text, last_name text
);
CREATE TABLE products (id integer PRIMARY KEY, name text, category text, price integer);
CREATE TABLE orders (
    id integer PRIMARY KEY, customer_id integer, status text, total integer, placed date,
    priority integer, note text
);
CREATE TABLE items (
    order_id integer, line_no integer, product_id integer, qty integer,
    PRIMARY KEY (order_id, line_no)
);
CREATE TABLE payments (id integer PRIMARY KEY, order_id integer, amount integer, paid date);
CREATE TABLE invoices (id integer PRIMARY KEY, order_id integer UNIQUE, fee integer);
CREATE TABLE tags (id integer PRIMARY KEY, name text);
CREATE TABLE order_tags (order_id integer, tag_id integer, PRIMARY KEY (order_id, tag_id));
CREATE TABLE prices (id integer PRIMARY KEY, product_id integer, starts date, ends date);
CREATE TABLE addresses (id integer PRIMARY KEY, customer_id integer, is_main boolean);
CREATE TABLE scans (order_id integer, place text);
CREATE TABLE imports (order_id integer, country text);
CREATE VIEW order_facts AS SELECT id AS order_ref, total FROM orders;

INSERT INTO customers (id, name, email, country, credit, referrer_id, ssn) VALUES
    (1, 'Ada', 'a@example.com', 'France', 100, NULL, 'LEAKED'),
    (2, 'Bo', 'b@example.com', 'Chile', 200, 1, 'LEAKED');
INSERT INTO products VALUES (1, 'Pen', 'office', 10), (2, 'Ink', 'office', 20);
INSERT INTO orders VALUES
    (1, 1, 'paid', 50, '2024-01-05', 1, 'Rush'), (2, 1, 'shipped', 20, '2024-02-05', 2, NULL),
    (3, 2, 'held', 10, '2024-02-06', 1, NULL);
INSERT INTO items VALUES (1, 1, 1, 1), (1, 2, 1, 2), (1, 3, 2, 1), (2, 1, 2, 1);
INSERT INTO payments VALUES (1, 1, 30, '2024-01-05'), (2, 1, 20, '2024-01-09');
INSERT INTO invoices VALUES (1, 1, 2);
INSERT INTO tags VALUES (1, 'gift'), (2, 'bulk');
INSERT INTO order_tags VALUES (1, 1), (1, 2);
INSERT INTO prices VALUES (1, 1, '2023-01-01', '2023-12-31'), (2, 1, '2024-01-01', '2024-12-31');
INSERT INTO addresses VALUES (1, 1, true), (2, 1, false);
INSERT INTO scans VALUES (1, 'depot'), (1, 'van');
INSERT INTO imports VALUES (1, 'France');
