#include "agent/db/remote/dialect.h"

#include <ctype.h>
#include <sqlite3.h>

#include "agent/db/mysql/words.h"

/* Those of PostgreSQL's reserved words that neither of the other engines reserves. */
#define POSTGRES_WORDS                                                                       \
    " analyse any array asymmetric authorization concurrently current_catalog current_role"  \
    " current_schema freeze ilike only overlaps placing session_user similar some symmetric" \
    " system_user tablesample user variadic verbose "

const struct remote_dialect remote_dialects[REMOTE_DIALECT_COUNT] = {
    [DB_POSTGRES] = { "postgres", "public",
                      "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', "
                      "1)"
                      " AS version, current_setting('TimeZone') AS time_zone,"
                      " coalesce(current_schema(), 'public')::text AS default_schema,"
                      " extract(timezone FROM now())::integer AS utc_offset" },
    [DB_SQLITE] = { "sqlite", "main",
                    "SELECT 'SQLite ' || sqlite_version() AS version, 'UTC' AS time_zone,"
                    " 'main' AS default_schema, 0 AS utc_offset" },
    [DB_MYSQL] = { "mysql", "",
                   "SELECT concat('MySQL ', @@version) AS version,"
                   " if(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone) AS time_zone,"
                   " coalesce(database(), '') AS default_schema,"
                   " timestampdiff(SECOND, utc_timestamp(), now()) AS utc_offset" },
};

bool remote_dialect_find(const char *name, enum db_engine *engine, struct err *err)
{
    struct str wanted = str_of(name);

    if (!name || str_is_nocase(wanted, "postgresql"))
        wanted = STR("postgres");
    else if (str_is_nocase(wanted, "mariadb"))
        wanted = STR("mysql");
    for (*engine = 0; *engine < REMOTE_DIALECT_COUNT; ++*engine) {
        if (str_is_nocase(wanted, remote_dialects[*engine].name))
            return true;
    }
    return err_set(err, ERR_INVALID,
                   "ASSAY_MCP_DIALECT must be postgres, sqlite or mysql, not \"%s\"", name);
}

struct str remote_dialect_spell(struct arena *arena, enum db_engine engine, struct str name)
{
    bool plain = name.len && !isdigit((unsigned char)name.ptr[0]) && !my_is_reserved(name) &&
                 !sqlite3_keyword_check(name.ptr, (int)name.len) &&
                 !str_in_list(POSTGRES_WORDS, name);
    struct buf quoted = { 0 };

    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = (unsigned char)name.ptr[i];

        plain &= c == '_' || (isalnum(c) && !(isupper(c) && engine == DB_POSTGRES));
    }
    if (plain)
        return name;
    buf_add_quoted(&quoted, name, engine == DB_MYSQL ? '`' : '"');
    name = arena_copy(arena, buf_str(&quoted));
    buf_free(&quoted);
    return name;
}
