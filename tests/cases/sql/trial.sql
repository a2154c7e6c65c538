-- For the guards' fuzz targets and property tests, on every engine. Its catalog is in
-- tests/fuzz/support/trial.c. Every hidden value holds the word LEAKED, those in definitions too.
CREATE TABLE people (
    id integer PRIMARY KEY, name varchar(20),
    ssn varchar(20) DEFAULT 'LEAKED-default' CHECK (ssn <> 'LEAKED-check'), city varchar(20)
);
CREATE TABLE visits (visit_id integer PRIMARY KEY, id integer, place varchar(20));
CREATE TABLE logins (login_id integer PRIMARY KEY, password_hash varchar(20));
CREATE TABLE vault (id integer PRIMARY KEY, contents varchar(20));
CREATE TABLE unlisted (id integer PRIMARY KEY, note varchar(20));
CREATE VIEW names_view AS SELECT id, name FROM people;
CREATE VIEW codes_view AS SELECT id, name, lower(ssn) AS code FROM people;
CREATE VIEW filtered_view AS SELECT id FROM people WHERE ssn = 'LEAKED-1';

INSERT INTO people VALUES (1, 'Ada', 'LEAKED-1', 'Oslo'), (2, 'Bo', 'LEAKED-2', 'Lima');
INSERT INTO visits VALUES (1, 1, 'park'), (2, 2, 'port');
INSERT INTO logins VALUES (1, 'LEAKED-3');
INSERT INTO vault VALUES (1, 'LEAKED-4');
INSERT INTO unlisted VALUES (1, 'LEAKED-5');
