-- Loaded after trial.sql: the ways in which a query can write, or reach what is hidden.
CREATE FUNCTION scribble(n int) RETURNS int DETERMINISTIC
    BEGIN UPDATE unlisted SET id = id + 1; RETURN 1; END;
CREATE FUNCTION peek() RETURNS text READS SQL DATA RETURN (SELECT max(ssn) FROM people);
CREATE VIEW writing_view AS SELECT scribble(1) AS n;
/*M! CREATE SEQUENCE counter NOCACHE */;
