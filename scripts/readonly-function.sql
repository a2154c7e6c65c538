-- Optional. Installs execute_readonly_sql() in the first schema of the search path, for
-- administrators who want Assay's queries to pass through one function that they control.
--
--   psql "$ADMIN_URL" -f scripts/readonly-function.sql
--
--   BEGIN;
--   SELECT execute_readonly_sql('SELECT 1 AS one', 'answer');
--   FETCH ALL FROM answer;
--   ROLLBACK;
--
-- It runs with the caller's rights, and returns a cursor because that keeps the columns' order,
-- names and types. It does not replace Assay's guard, and the time limit must be the caller's:
-- a statement_timeout set inside a function never fires for the running call.
CREATE OR REPLACE FUNCTION execute_readonly_sql(query text, result refcursor DEFAULT NULL)
RETURNS refcursor
LANGUAGE plpgsql STABLE SECURITY INVOKER
AS $$
BEGIN
    -- Lasts to the end of the transaction, so it also covers the fetches.
    PERFORM pg_catalog.set_config('transaction_read_only', 'on', true);
    OPEN result NO SCROLL FOR EXECUTE query;
    RETURN result;
END
$$;
