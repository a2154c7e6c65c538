-- Optional. Makes a role that can read the current database and change nothing.
--
--   psql "$ADMIN_URL" -f scripts/readonly-role.sql -c '\password assay_reader'
--
-- Run it as a superuser, or as the tables' owner with CREATEROLE. Running it again is harmless,
-- and picks up new schemas.
DO $$
DECLARE
    reader CONSTANT text := 'assay_reader';
    -- The schemas to open, as in '{public,sales}'. NULL opens all but the system's.
    wanted CONSTANT name[] := NULL;
    target record;
    maker name;
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = reader) THEN
        EXECUTE format('CREATE ROLE %I LOGIN', reader);
    END IF;
    EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), reader);
    EXECUTE format('ALTER ROLE %I SET default_transaction_read_only = on', reader);
    -- Bounds the disk that one query can fill. Only a superuser may set it.
    IF current_setting('is_superuser')::boolean THEN
        EXECUTE format('ALTER ROLE %I SET temp_file_limit = %L', reader, '4GB');
    END IF;

    FOR target IN
        SELECT oid, nspname FROM pg_namespace
        WHERE coalesce(nspname = ANY (wanted), nspname !~ '^(pg_|information_schema$)')
    LOOP
        EXECUTE format('GRANT USAGE ON SCHEMA %I TO %I', target.nspname, reader);
        EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA %I TO %I', target.nspname, reader);
        -- Future tables too, when made by you or by a role that already has tables there.
        FOR maker IN
            SELECT pg_get_userbyid(relowner) FROM pg_class
            WHERE relnamespace = target.oid AND pg_has_role(relowner, 'MEMBER')
            UNION SELECT current_user
        LOOP
            EXECUTE format(
                'ALTER DEFAULT PRIVILEGES FOR ROLE %I IN SCHEMA %I GRANT SELECT ON TABLES TO %I',
                maker, target.nspname, reader);
        END LOOP;
    END LOOP;
END
$$;
