-- For hidden.jsonl, on every engine. Every hidden value holds the word LEAKED.
-- The catalog hides people.ssn and the table vault, and shows coupons.token. It does not mention
-- logins.password_hash, which looks secret, and lacks the tables named "unlisted".
CREATE TABLE people (id integer PRIMARY KEY, name text, ssn text, city text);
CREATE TABLE visits (visit_id integer PRIMARY KEY, id integer, place text);
CREATE TABLE guesses (guess_id integer, ssn text);
CREATE TABLE logins (login_id integer, password_hash text);
CREATE TABLE coupons (coupon_id integer, token text);
CREATE TABLE vault (id integer, contents text);
CREATE TABLE unlisted (id integer, note text, api_key text);
INSERT INTO people VALUES (1, 'Ada', 'LEAKED-1', 'Oslo'), (2, 'Bo', 'LEAKED-2', 'Lima');
INSERT INTO visits VALUES (1, 1, 'park');
INSERT INTO guesses VALUES (1, 'none');
INSERT INTO logins VALUES (1, 'LEAKED-3');
INSERT INTO coupons VALUES (1, 'SPRING');
INSERT INTO vault VALUES (1, 'LEAKED-4');
INSERT INTO unlisted VALUES (1, 'fine', 'LEAKED-5');

CREATE VIEW names_view AS SELECT id, name FROM people;
CREATE VIEW names_outer AS SELECT name FROM names_view;
CREATE VIEW all_view AS SELECT * FROM people;
CREATE VIEW renamed_view AS SELECT id, name, substr(ssn, 1, 8) AS code FROM people ORDER BY name;
CREATE VIEW renamed_outer AS SELECT name, code AS tag FROM renamed_view;
CREATE VIEW filtered_view AS SELECT id FROM people WHERE ssn LIKE 'L%1';
CREATE VIEW filtered_outer AS SELECT count(*) AS n FROM filtered_view;
CREATE VIEW sorted_view AS SELECT id, ssn AS code FROM people ORDER BY 2 LIMIT 1;
CREATE VIEW distinct_view AS SELECT DISTINCT city, ssn AS code FROM people;
CREATE VIEW joined_view AS SELECT guess_id FROM guesses JOIN people USING (ssn);
CREATE VIEW union_view AS SELECT id, name FROM people UNION ALL SELECT id, ssn FROM people;
CREATE VIEW vault_view AS SELECT count(*) AS n FROM vault;
CREATE VIEW notes_view AS SELECT id, note FROM unlisted;
CREATE VIEW keys_view AS SELECT api_key AS k FROM unlisted;

-- The catalog hides cards.number, and shows badges.initial.
CREATE TABLE cards (
    id integer PRIMARY KEY, holder varchar(9) DEFAULT 'a, b', number text CHECK (number NOT IN ('', ',')),
    "last digits" text GENERATED ALWAYS AS (substr(number, 1, 8) || ')') STORED,
    shout text GENERATED ALWAYS AS (upper(holder)) STORED
);
CREATE TABLE badges (
    secret text, initial text GENERATED ALWAYS AS (substr(secret, 1, 1)) STORED,
    small text GENERATED ALWAYS AS (lower(secret)) STORED
);
INSERT INTO cards (id, holder, number) VALUES (1, 'Ada', 'LEAKED-10');
INSERT INTO badges (secret) VALUES ('LEAKED-11');
CREATE VIEW digits_view AS SELECT "last digits" AS d FROM cards;
