-- Loaded after fixture.sql, for postgres.jsonl. Objects named "unlisted" are not in the catalog.
CREATE TABLE unlisted (id int, note text);
CREATE TABLE sales.orders (id int, region text);
CREATE TABLE "Orders" (id int, "unitPrice" int, unitprice int);
CREATE TABLE pg_settings (id int);
CREATE TABLE readings (id int, taken date) PARTITION BY RANGE (taken);
CREATE TABLE readings_2024 PARTITION OF readings FOR VALUES FROM ('2024-01-01') TO ('2025-01-01')
  PARTITION BY RANGE (taken);
CREATE TABLE readings_2024_h1 PARTITION OF readings_2024 DEFAULT;

CREATE VIEW over_unlisted AS SELECT * FROM unlisted;
CREATE VIEW tenant_view AS SELECT current_setting('app.tenant', true) AS tenant, random() AS r;
CREATE VIEW operator_view AS SELECT 1 <#> 2 AS x;
CREATE VIEW aggregate_view AS SELECT grab_all(id) FROM products;
CREATE VIEW window_view AS SELECT grab_all(id) OVER () FROM products;
CREATE VIEW domain_view AS SELECT id::claimed_int FROM products;
CREATE VIEW xml_view AS SELECT table_to_xml('locking_view', true, true, '');
CREATE VIEW subquery_view AS SELECT id FROM products WHERE EXISTS (SELECT FROM locking_view_outer);
CREATE MATERIALIZED VIEW stored_view AS SELECT nextval('ticket_seq') AS n;
CREATE VIEW loop_a AS SELECT 1 AS x;
CREATE VIEW loop_b AS SELECT x FROM loop_a;
CREATE OR REPLACE VIEW loop_a AS SELECT x FROM loop_b;

CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN nested_claim AS claimed_int;
CREATE DOMAIN locking_int AS bigint CHECK (pg_try_advisory_lock(VALUE));
CREATE TYPE claim_pair AS (a claimed_int, b int);
CREATE TYPE claim_range AS RANGE (SUBTYPE = claimed_int);
CREATE FUNCTION takes_claim(claimed_int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 1';
CREATE FUNCTION grab_final(int) RETURNS boolean LANGUAGE sql AS 'SELECT public.grab($1)';
CREATE AGGREGATE sum_then_grab(int) (SFUNC = int4pl, STYPE = int, FINALFUNC = grab_final);
CREATE AGGREGATE plain_sum(int) (SFUNC = int4pl, STYPE = int);
CREATE OPERATOR sales.<#> (LEFTARG = int, RIGHTARG = int, FUNCTION = int4lt);
CREATE OPERATOR !# (RIGHTARG = bigint, FUNCTION = pg_try_advisory_lock);
CREATE FUNCTION with_default(int, int DEFAULT 1) RETURNS boolean LANGUAGE sql AS 'SELECT public.grab($1)';
CREATE FUNCTION vetted(int) RETURNS int LANGUAGE sql VOLATILE AS 'SELECT $1';
CREATE FUNCTION sales.vetted_too() RETURNS int LANGUAGE sql VOLATILE AS 'SELECT 2';
CREATE FUNCTION vetted_too() RETURNS int LANGUAGE sql VOLATILE AS 'SELECT 3';
CREATE VIEW vetted_view AS SELECT vetted(1);
CREATE EXTENSION citext;
CREATE EXTENSION pgcrypto;
