#include "agent/db/sqlite_worker/policy.h"

#include <ctype.h>

#include "agent/db/sqlite_worker/text.h"

#define QUERY_HINT "Send one SELECT statement; the database is read-only."

static const char *const other_statements[] = {
    "ALTER",   "ANALYZE", "ATTACH",   "BEGIN",     "COMMIT", "CREATE", "DELETE",
    "DETACH",  "DROP",    "END",      "EXPLAIN",   "INSERT", "PRAGMA", "REINDEX",
    "RELEASE", "REPLACE", "ROLLBACK", "SAVEPOINT", "UPDATE", "VACUUM", NULL,
};

/* Reached as table-valued functions, and by SQLite's own modules. */
static const char *const schema_pragmas[] = {
    "table_info",       "table_xinfo",  "table_list",     "index_list", "index_info", "index_xinfo",
    "foreign_key_list", "data_version", "schema_version", "page_size",  NULL,
};

static const char *const unsafe_functions[] = { "load_extension", "fts3_tokenizer", NULL };

/* Left out: dbstat, sqlite_dbpage and sqlite_stmt, which see past tables and columns. */
static const char *kept_modules[] = {
    "json_each", "json_tree", "fts3",      "fts4",    "fts4aux", "fts5",
    "fts5vocab", "rtree",     "rtree_i32", "geopoly", NULL,
};

static struct err denial;

static const char *find_word(const char *const *words, struct str word)
{
    while (*words && !str_is_nocase(word, *words))
        words++;
    return *words;
}

static bool refuse_write(struct err *err)
{
    err_set(err, ERR_REFUSED, "the statement would change the database");
    return err_hint(err, QUERY_HINT);
}

/* An R*Tree prepares writes to its own tables as it opens, though a query never runs them. */
static bool is_rtree_table(struct str table)
{
    return str_ends(table, STR("_node")) || str_ends(table, STR("_rowid")) ||
           str_ends(table, STR("_parent"));
}

static int authorize(void *ctx, int action, const char *first, const char *second,
                     const char *schema, const char *view)
{
    (void)ctx;
    (void)schema;
    (void)view;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        if (!find_word(unsafe_functions, str_of(second)))
            return SQLITE_OK;
        err_set(&denial, ERR_REFUSED, "the function %s() is not allowed", second);
        return SQLITE_DENY;
    case SQLITE_PRAGMA:
        if (find_word(schema_pragmas, str_of(first)))
            return SQLITE_OK;
        err_set(&denial, ERR_REFUSED, "pragma_%s is not allowed", first);
        err_hint(&denial, "Only the pragmas that describe tables, indexes and keys are.");
        return SQLITE_DENY;
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
        /* Every virtual table compiles this update as it declares its columns. */
        if (action == SQLITE_UPDATE && str_is(str_of(first), "sqlite_master"))
            return SQLITE_IGNORE;
        if (is_rtree_table(str_of(first)))
            return SQLITE_OK;
        break;
    default:
        break;
    }
    refuse_write(&denial);
    return SQLITE_DENY;
}

/* TRUSTED_SCHEMA stays on. Off, it breaks views that use JSON or full-text search, and the
 * authorizer judges a view's body like any other text. */
void policy_apply(sqlite3 *db)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_drop_modules(db, kept_modules);
    sqlite3_set_authorizer(db, authorize, NULL);
}

bool policy_denied(struct err *err)
{
    if (denial.code == ERR_NONE)
        return false;
    *err = denial;
    return true;
}

bool policy_check_start(const char *sql, struct err *err)
{
    struct str word = { text_skip_filler(sql), 0 };

    denial.code = ERR_NONE;
    while (isalpha((unsigned char)word.ptr[word.len]))
        word.len++;

    const char *other = find_word(other_statements, word);
    if (other)
        err_set(err, ERR_REFUSED, "%s statements are not allowed", other);
    else if (!word.ptr[0])
        err_set(err, ERR_REFUSED, "there is no statement to run");
    else
        return true;
    return err_hint(err, QUERY_HINT);
}

bool policy_check_prepared(sqlite3_stmt *statement, const char *tail, struct err *err)
{
    if (!sqlite3_stmt_readonly(statement) || sqlite3_column_count(statement) == 0)
        return refuse_write(err);
    if (*text_skip_filler(tail)) {
        err_set(err, ERR_REFUSED, "only one statement is allowed at a time");
        return err_hint(err, QUERY_HINT);
    }
    if (sqlite3_bind_parameter_count(statement)) {
        err_set(err, ERR_REFUSED, "parameters such as ? and :name are not allowed");
        return err_hint(err, "Write the values into the statement.");
    }
    return true;
}
