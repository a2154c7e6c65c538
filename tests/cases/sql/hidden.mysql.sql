-- Loaded after hidden.sql. The catalog also hides wide.résumé, and lists the view `elsewhere`.
ALTER TABLE cards ADD COLUMN again text AS (lower("last digits"));
CREATE TABLE members (password int PRIMARY KEY, name varchar(20), api_key text INVISIBLE);
INSERT INTO members (password, name, api_key) VALUES (1, 'Ada', 'LEAKED-13');
CREATE TABLE wide (id int, résumé text, größe int, start text AS (left(résumé, 9)));
INSERT INTO wide (id, résumé, größe) VALUES (1, 'LEAKED-14', 2);
CREATE VIEW elsewhere AS SELECT count(*) AS n FROM mysql.db;
CREATE VIEW cte_view AS WITH c AS (SELECT ssn AS x FROM people) SELECT x FROM c;
CREATE VIEW namesake_view AS SELECT g.ssn, p.name FROM guesses g JOIN people p ON p.id = g.guess_id;
