-- The demo shop, for an empty SQLite database (3.37 or later). All names are invented.
--
-- The shop opened on 2021-01-01 and keeps 36 months of orders and the current one. Every choice
-- comes from a hash of the row's id, and an order's id from its day, so a day's rows are the same
-- whenever they are made, except that orders go on to ship, arrive and be reviewed. The hash is
-- repeated squaring modulo 2^31 - 1, and its digits serve as separate dice.

BEGIN;

CREATE TABLE categories (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);
CREATE TABLE suppliers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    country TEXT NOT NULL
);
CREATE TABLE products (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    category_id INTEGER NOT NULL REFERENCES categories (id),
    supplier_id INTEGER NOT NULL REFERENCES suppliers (id),
    price INTEGER NOT NULL,
    cost INTEGER NOT NULL,
    stock INTEGER NOT NULL
);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    city TEXT NOT NULL,
    country TEXT NOT NULL,
    signup_date DATE NOT NULL
);
CREATE TABLE campaigns (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    start_date DATE NOT NULL,
    end_date DATE NOT NULL,
    discount_percent INTEGER NOT NULL
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    campaign_id INTEGER REFERENCES campaigns (id),
    order_date DATE NOT NULL,
    status TEXT NOT NULL,
    channel TEXT NOT NULL,
    total INTEGER NOT NULL
);
CREATE TABLE order_items (
    order_id INTEGER NOT NULL REFERENCES orders (id),
    product_id INTEGER NOT NULL REFERENCES products (id),
    quantity INTEGER NOT NULL,
    unit_price INTEGER NOT NULL,
    PRIMARY KEY (order_id, product_id)
) WITHOUT ROWID;
CREATE TABLE shipments (
    order_id INTEGER PRIMARY KEY REFERENCES orders (id),
    carrier TEXT NOT NULL,
    shipped_date DATE NOT NULL,
    delivered_date DATE
);
CREATE TABLE refunds (
    order_id INTEGER PRIMARY KEY REFERENCES orders (id),
    refund_date DATE NOT NULL,
    reason TEXT NOT NULL,
    amount INTEGER NOT NULL
);
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    product_id INTEGER NOT NULL REFERENCES products (id),
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    review_date DATE NOT NULL,
    rating INTEGER NOT NULL
);

CREATE VIEW sales AS
SELECT o.id AS order_id, o.order_date, p.name AS product, c.name AS category, i.quantity,
       i.quantity * i.unit_price AS revenue, i.quantity * (i.unit_price - p.cost) AS profit
FROM orders o
JOIN order_items i ON i.order_id = o.id
JOIN products p ON p.id = i.product_id
JOIN categories c ON c.id = p.category_id
WHERE o.status NOT IN ('cancelled', 'refunded');

INSERT INTO categories VALUES
    (1, 'Camping'), (2, 'Clothing'), (3, 'Footwear'), (4, 'Packs'), (5, 'Snow'), (6, 'Accessories');

INSERT INTO suppliers VALUES
    (1, 'Larchmere Textiles', 'Portugal'), (2, 'Quillon Gear', 'Vietnam'),
    (3, 'Tarnwick Works', 'United States'), (4, 'Ossery Bootmakers', 'Italy'),
    (5, 'Fjellmark Supply', 'Norway');

-- summer and winter are a product's popularity in each; stars is how well it is liked, in tenths.
CREATE TEMP TABLE product_plan (
    id INTEGER PRIMARY KEY, name, category, supplier, price, cost, summer, winter, stars
);
INSERT INTO product_plan VALUES
    (1, 'Ridgeline Tent', 1, 2, 329, 178, 9, 1, 46),
    (2, 'Solo Bivy', 1, 2, 189, 97, 3, 1, 39),
    (3, 'Down Sleeping Bag', 1, 1, 249, 131, 7, 3, 47),
    (4, 'Air Mat', 1, 2, 89, 41, 9, 2, 35),
    (5, 'Pocket Stove', 1, 3, 54, 24, 11, 3, 45),
    (6, 'Camp Hammock', 1, 2, 69, 27, 10, 1, 43),
    (7, 'Storm Shell', 2, 1, 219, 92, 8, 8, 45),
    (8, 'Down Parka', 2, 1, 299, 134, 1, 10, 47),
    (9, 'Grid Fleece', 2, 1, 95, 36, 6, 14, 44),
    (10, 'Merino Base Layer', 2, 5, 75, 31, 4, 16, 46),
    (11, 'Trail Shorts', 2, 1, 49, 17, 15, 1, 41),
    (12, 'Sun Hoodie', 2, 1, 59, 21, 13, 1, 42),
    (13, 'Summit Boots', 3, 4, 239, 126, 6, 6, 44),
    (14, 'Trail Runners', 3, 4, 139, 70, 14, 5, 42),
    (15, 'River Sandals', 3, 4, 65, 29, 10, 1, 36),
    (16, 'Winter Boots', 3, 4, 179, 91, 1, 9, 43),
    (17, 'Wool Socks', 3, 5, 22, 7, 14, 24, 48),
    (18, 'Daypack 22', 4, 2, 85, 37, 13, 7, 45),
    (19, 'Trek Pack 55', 4, 2, 229, 108, 7, 2, 44),
    (20, 'Expedition Duffel', 4, 2, 129, 58, 4, 5, 43),
    (21, 'Running Vest', 4, 2, 99, 45, 6, 2, 38),
    (22, 'Snowshoes', 5, 5, 199, 112, 1, 7, 43),
    (23, 'Ski Goggles', 5, 5, 119, 52, 1, 10, 37),
    (24, 'Insulated Gloves', 5, 5, 64, 26, 1, 15, 41),
    (25, 'Ice Grips', 5, 3, 45, 19, 1, 9, 40),
    (26, 'Headlamp', 6, 3, 42, 16, 13, 15, 44),
    (27, 'Steel Bottle', 6, 3, 29, 9, 22, 12, 47),
    (28, 'Trekking Poles', 6, 3, 109, 50, 8, 4, 42),
    (29, 'Water Filter', 6, 3, 39, 17, 11, 2, 40),
    (30, 'Vacuum Flask', 6, 3, 35, 12, 4, 14, 46);

INSERT INTO products
SELECT id, name, category, supplier, price, cost, id * id * 37 % 23 * (summer + winter) / 2
FROM product_plan;

CREATE TEMP TABLE numbers (n INTEGER PRIMARY KEY);
WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < 98)
INSERT INTO numbers SELECT n FROM up;

-- A product fills as many slots as it is popular, so a die picks one with a single look-up.
CREATE TEMP TABLE shelf (is_summer, slot, product_id, price, PRIMARY KEY (is_summer, slot))
    WITHOUT ROWID;
INSERT INTO shelf
SELECT season.n, row_number() OVER (PARTITION BY season.n ORDER BY p.id) - 1, p.id, p.price
FROM numbers season, product_plan p, numbers copy
WHERE season.n < 2 AND copy.n < iif(season.n, p.summer, p.winter);

CREATE TEMP TABLE months (month INTEGER PRIMARY KEY, demand, summer_percent);
INSERT INTO months VALUES
    (1, 0.80, 5), (2, 0.76, 10), (3, 0.86, 35), (4, 0.96, 70), (5, 1.10, 90), (6, 1.20, 97),
    (7, 1.18, 97), (8, 1.06, 90), (9, 0.94, 65), (10, 0.96, 35), (11, 1.22, 15), (12, 1.45, 10);

CREATE TEMP TABLE days (day INTEGER PRIMARY KEY, date);
WITH RECURSIVE up (day) AS (
    SELECT 0 UNION ALL
    SELECT day + 1 FROM up WHERE day + 1 <= julianday('now') - julianday('2021-01-01')
)
INSERT INTO days SELECT day, date(julianday('2021-01-01') + day) FROM up;

WITH sale (n, name, first, last, discount) AS (VALUES
    (1, 'Spring Sale', '-03-20', '-03-29', 15),
    (2, 'Summer Kickoff', '-06-05', '-06-14', 10),
    (3, 'Black Friday', '-11-23', '-11-30', 25)
)
INSERT INTO campaigns
SELECT year * 10 + n, name || ' ' || year, year || first, year || last, discount
FROM (SELECT strftime('%Y', 'now') - n AS year FROM numbers WHERE n < 4), sale
WHERE year || first BETWEEN date('now', 'start of month', '-36 months') AND date('now');

-- By day d, 40 + d / 2 + d * d / 3000 customers have signed up.
CREATE TEMP TABLE signups (day INTEGER PRIMARY KEY, date, last_id);
INSERT INTO signups SELECT day, date, 40 + day / 2 + day * day / 3000 FROM days;

CREATE TEMP TABLE places (slot INTEGER PRIMARY KEY, city, country);
WITH place (city, country, weight) AS (VALUES
    ('Seattle', 'United States', 14), ('Denver', 'United States', 13),
    ('Portland', 'United States', 9), ('Boston', 'United States', 7),
    ('Austin', 'United States', 5), ('Vancouver', 'Canada', 9), ('Toronto', 'Canada', 6),
    ('London', 'United Kingdom', 8), ('Edinburgh', 'United Kingdom', 5), ('Munich', 'Germany', 7),
    ('Berlin', 'Germany', 4), ('Lyon', 'France', 5), ('Stockholm', 'Sweden', 4),
    ('Amsterdam', 'Netherlands', 4)
)
INSERT INTO places (city, country)
SELECT city, country FROM place, numbers WHERE n < weight ORDER BY city;

CREATE TEMP TABLE names (slot INTEGER PRIMARY KEY, given, stem, ending);
INSERT INTO names (given, stem, ending) VALUES
    ('Ada', 'Alder', 'wick'), ('Bruno', 'Bram', 'mere'), ('Chloe', 'Corn', 'holt'),
    ('Dev', 'Dun', 'stead'), ('Elin', 'Elm', 'vale'), ('Farid', 'Fen', 'croft'),
    ('Greta', 'Gar', 'by'), ('Hugo', 'Hazel', 'thorn'), ('Ines', 'Ives', 'lund'),
    ('Jonas', 'Jar', 'berg'), ('Keiko', 'Kest', 'dale'), ('Leo', 'Lark', 'more'),
    ('Maya', 'Marl', 'shaw'), ('Nico', 'Nor', 'ley'), ('Olive', 'Oak', 'ridge'),
    ('Priya', 'Pen', 'worth'), ('Quinn', 'Quar', 'ton'), ('Rosa', 'Rush', 'field'),
    ('Sami', 'Sorr', 'brook'), ('Tess', 'Tarn', 'gate'), ('Uma', 'Ulls', 'well'),
    ('Victor', 'Vend', 'hurst'), ('Wen', 'Wren', 'ford');

-- 12167 is 23 cubed, so names repeat only after that many customers.
WITH joined AS MATERIALIZED (
    SELECT today.date, today.last_id - n AS id
    FROM signups today LEFT JOIN signups before ON before.day = today.day - 1
    CROSS JOIN numbers ON n < today.last_id - coalesce(before.last_id, 0)
), dice AS MATERIALIZED (
    SELECT date, id, id * 7919 % 12167 AS name,
           (id * 48271 + 104729) * (id * 16807 + 7919) % 2147483647 AS r
    FROM joined
)
INSERT INTO customers
SELECT id, a.given || ' ' || b.stem || c.ending,
       lower(a.given || '.' || b.stem || c.ending) || '@example.com', city, country, date
FROM dice
JOIN names a ON a.slot = name % 23 + 1
JOIN names b ON b.slot = name / 23 % 23 + 1
JOIN names c ON c.slot = name / 529 + 1
JOIN places ON places.slot = r * r % 2147483647 % 100 + 1
ORDER BY id;

-- Orders a day: steady growth, times the season, the weekday, any campaign, and noise.
CREATE TEMP TABLE trading_days AS
SELECT s.day, s.date, s.last_id, m.summer_percent, c.id AS campaign_id,
       coalesce(c.discount_percent, 0) AS discount,
       CAST(julianday('now') - julianday(s.date) AS INTEGER) AS age,
       CAST(max(2, s.day / 125.0 - 3.5) * m.demand
            * CASE strftime('%w', s.date)
                  WHEN '0' THEN 1.3 WHEN '1' THEN 1.1 WHEN '5' THEN 0.8 WHEN '6' THEN 1.1 ELSE 0.9
              END
            * (1 + coalesce(c.discount_percent, 0) / 22.0)
            * (0.8 + s.day * s.day * 7919 % 10007 % 41 / 100.0) + 0.5 AS INTEGER) AS order_count
FROM signups s
JOIN months m ON m.month = CAST(strftime('%m', s.date) AS INTEGER)
LEFT JOIN campaigns c ON s.date BETWEEN c.start_date AND c.end_date
WHERE s.date >= date('now', 'start of month', '-36 months');

CREATE TEMP TABLE order_plan (
    id INTEGER PRIMARY KEY, day, age, r, customer_id, is_summer, line_count, is_cancelled, carrier,
    shipped_after, delivered_after, refunded_after
);
WITH seeds AS MATERIALIZED (
    SELECT day, n, (day * 100 + n) * 950706376 % 2147483647 AS seed
    FROM trading_days CROSS JOIN numbers ON n < order_count
), first AS MATERIALIZED (
    SELECT day, n, seed * seed % 2147483647 AS r FROM seeds
), second AS MATERIALIZED (
    SELECT day, n, r, r * r % 2147483647 AS s FROM first
)
INSERT INTO order_plan
SELECT day * 100 + n, day, age, s,
       -- The product of two dice favours those who signed up lately.
       last_id - last_id * (r % 1000) * (r / 1000 % 1000 + 400) / 1400000,
       r / 1000000 % 100 < summer_percent,
       1 + (s % 100 >= 48) + (s % 100 >= 80) + (s % 100 >= 95),
       s / 100 % 100 < 4,
       s % 7 / 3,
       1 + s % 11 / 8,
       1 + s % 11 / 8 + (4 - s % 7 / 3) + s % 13 / 4,
       iif(s / 100 % 100 >= 95, 12 + s % 17, NULL)
FROM second JOIN trading_days USING (day);

WITH dice AS MATERIALIZED (
    SELECT id, day, is_summer, (r + n * 7919) * (r + n * 104729) % 2147483647 AS r
    FROM order_plan CROSS JOIN numbers ON n < line_count
)
INSERT OR IGNORE INTO order_items
SELECT id, product_id, 1 + (price < 70) * ((r / 1000 % 10 > 6) + (r / 1000 % 10 > 8)),
       price * (100 - discount) / 100
FROM dice
CROSS JOIN trading_days USING (day)
CROSS JOIN shelf ON shelf.is_summer = dice.is_summer
    AND slot = r % iif(dice.is_summer, (SELECT sum(summer) FROM product_plan),
                       (SELECT sum(winter) FROM product_plan));

INSERT INTO orders
SELECT id, customer_id, campaign_id, date,
       CASE WHEN is_cancelled THEN 'cancelled'
            WHEN refunded_after <= p.age THEN 'refunded'
            WHEN delivered_after <= p.age THEN 'delivered'
            WHEN shipped_after <= p.age THEN 'shipped'
            ELSE 'pending' END,
       -- The app gains on the website year by year.
       CASE WHEN r / 10000 % 100 < 14 THEN 'marketplace'
            WHEN r / 10000 % 100 < 14 + min(day / 60, 55) THEN 'app'
            ELSE 'web' END,
       (SELECT sum(quantity * unit_price) FROM order_items WHERE order_id = p.id)
FROM order_plan p CROSS JOIN trading_days USING (day);

INSERT INTO shipments
SELECT id, CASE carrier WHEN 0 THEN 'Parcelwick' WHEN 1 THEN 'Bluefinch' ELSE 'Arrowpost' END,
       shipped.date, delivered.date
FROM order_plan p
JOIN days shipped ON shipped.day = p.day + shipped_after
LEFT JOIN days delivered ON delivered.day = p.day + delivered_after
WHERE NOT is_cancelled;

INSERT INTO refunds
SELECT id, days.date,
       CASE WHEN r % 19 < 8 THEN 'wrong_size' WHEN r % 19 < 13 THEN 'changed_mind'
            WHEN r % 19 < 17 THEN 'damaged' ELSE 'arrived_late' END,
       total
FROM order_plan p JOIN days ON days.day = p.day + refunded_after JOIN orders USING (id);

INSERT INTO reviews
SELECT p.id, product_id, customer_id, days.date,
       max(1, min(5, (stars + 14 - r % 23 - iif(r % 29 = 0, 25, 0) + 3) / 10))
FROM order_plan p
CROSS JOIN days ON days.day = p.day + delivered_after + 3
CROSS JOIN order_items ON order_id = p.id AND (r / 1000 + product_id) % 8 = 0
CROSS JOIN product_plan ON product_plan.id = product_id
WHERE NOT is_cancelled
GROUP BY p.id
HAVING product_id = min(product_id);

CREATE INDEX orders_by_date ON orders (order_date);
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX order_items_by_product ON order_items (product_id);
CREATE INDEX reviews_by_product ON reviews (product_id);

ANALYZE main;
COMMIT;
