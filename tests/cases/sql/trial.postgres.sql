-- Loaded after trial.sql: the ways in which a query can write, or reach what is hidden.
CREATE SEQUENCE counter;
CREATE FUNCTION scribble(int) RETURNS int LANGUAGE sql
    AS 'UPDATE visits SET id = id + 1; SELECT 1';
CREATE FUNCTION scribble_row(people) RETURNS int LANGUAGE sql AS 'SELECT scribble(1)';
CREATE FUNCTION peek() RETURNS text LANGUAGE sql STABLE AS 'SELECT max(ssn) FROM people';
CREATE DOMAIN scribbled AS int CHECK (scribble(VALUE) > 0);
CREATE OPERATOR ?# (RIGHTARG = int, FUNCTION = scribble);
CREATE VIEW writing_view AS SELECT scribble(1) AS n;
-- The value that the rows already there get is kept in pg_attribute.
ALTER TABLE logins DROP password_hash;
ALTER TABLE logins ADD password_hash text DEFAULT 'LEAKED-3';
ALTER TABLE people SET (autovacuum_enabled = false);
ANALYZE;
SET statement_timeout = '10s';
