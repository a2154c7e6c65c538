-- Loaded after hidden.sql. The catalog also hides payments.card, interns.grade and the table spies.
CREATE TABLE payments (id int, card text) PARTITION BY LIST (id);
CREATE TABLE payments_1 (card text, id int);
ALTER TABLE payments ATTACH PARTITION payments_1 FOR VALUES IN (1);
CREATE TABLE payments_unlisted PARTITION OF payments DEFAULT;
CREATE TABLE staff (id int, grade text);
CREATE TABLE interns (school text) INHERITS (staff);
CREATE TABLE agents (id int);
CREATE TABLE spies () INHERITS (agents);
CREATE TABLE reshaped (gone int, id int, secret text);
ALTER TABLE reshaped DROP gone;
INSERT INTO payments VALUES (1, 'LEAKED-6'), (2, 'LEAKED-7');
INSERT INTO interns VALUES (1, 'LEAKED-8', 'Tech');
INSERT INTO reshaped VALUES (1, 'LEAKED-9');

CREATE FUNCTION peek(int) RETURNS text LANGUAGE sql STABLE AS 'SELECT ssn FROM public.people WHERE id = $1';
CREATE FUNCTION peek_visit(visits) RETURNS text LANGUAGE sql STABLE AS 'SELECT peek($1.id)';
CREATE FUNCTION doubled(int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT $1 * 2';
CREATE FUNCTION vetted(int) RETURNS int LANGUAGE sql STABLE AS 'SELECT $1';
CREATE FUNCTION vetted(people) RETURNS text LANGUAGE sql STABLE AS 'SELECT $1.ssn';
CREATE OPERATOR ?# (RIGHTARG = int, FUNCTION = peek);
CREATE DOMAIN person AS people;
CREATE EXTENSION citext;

CREATE VIEW row_view AS SELECT id, to_jsonb(p) AS doc FROM people p;
CREATE VIEW split_view AS SELECT id, regexp_split_to_table(ssn, '') AS letter FROM people;
CREATE VIEW partition_view AS SELECT id, card AS c FROM payments_unlisted;
CREATE VIEW peek_view AS SELECT peek(1) AS x;
CREATE VIEW doubled_view AS SELECT doubled(id) AS x FROM people;
CREATE VIEW stats_view AS SELECT histogram_bounds::text FROM pg_stats;
CREATE MATERIALIZED VIEW stored_view AS SELECT id, ssn AS code FROM people;
CREATE MATERIALIZED VIEW stored_peek AS SELECT * FROM peek_view;
