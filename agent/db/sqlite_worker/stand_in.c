#include "agent/db/sqlite_worker/stand_in.h"

enum {
    INFO_NAME,
    INFO_IS_SEARCH,
    INFO_IS_ROWID,
    INFO_IS_GENERATED,
};

static const char info_sql[] =
    "SELECT c.name, c.hidden = 1, c.pk AND c.type LIKE 'integer' AND max(c.pk) OVER () = 1,"
    " c.hidden > 1 FROM pragma_table_xinfo(?1) c ORDER BY c.cid";

static bool load_columns(struct stand_in *table)
{
    struct arena *arena = &table->schema->arena;
    sqlite3_stmt *info;

    if (sqlite3_prepare_v2(table->schema->real, info_sql, -1, &info, NULL) != SQLITE_OK)
        return false;
    sqlite3_bind_text(info, 1, table->name, -1, SQLITE_STATIC);
    table->columns = NULL;
    table->column_count = 0;
    while (sqlite3_step(info) == SQLITE_ROW) {
        struct str name = str_of((const char *)sqlite3_column_text(info, INFO_NAME));
        size_t position = table->column_count;

        *ARENA_PUSH(arena, table->columns, table->column_count) = (struct stand_in_column){
            .name = arena_copy(arena, name).ptr,
            .position = position,
            .is_generated = sqlite3_column_int(info, INFO_IS_GENERATED),
            .is_search = sqlite3_column_int(info, INFO_IS_SEARCH),
            .is_rowid = sqlite3_column_int(info, INFO_IS_ROWID),
        };
    }
    return sqlite3_finalize(info) == SQLITE_OK && table->column_count;
}

/* A real column may have any one of these names. pragma_table_list would tell too, but it goes
 * through every table each time. */
static bool has_rowid(const struct stand_in *table)
{
    static const char *const names[] = { "rowid", "oid", "_rowid_" };

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (sqlite3_table_column_metadata(table->schema->real, "main", table->name, names[i], NULL,
                                          NULL, NULL, NULL, NULL) != SQLITE_OK)
            return false;
    return true;
}

static int declare(sqlite3 *mirror, const struct stand_in *table)
{
    sqlite3_str *text = sqlite3_str_new(mirror);

    for (size_t i = 0; i < table->column_count; i++)
        sqlite3_str_appendf(text, "%s\"%w\"%s", i ? ", " : "CREATE TABLE x(",
                            table->columns[i].name, table->columns[i].is_search ? " HIDDEN" : "");
    /* The name rowid must mean here what it means in the real table. The key that this needs is a
     * column of our own, since joins read the key unasked. */
    sqlite3_str_appendall(text,
                          has_rowid(table) ? ")" : ", \"\1\" HIDDEN PRIMARY KEY) WITHOUT ROWID");

    char *sql = sqlite3_str_finish(text);
    int status = sql ? sqlite3_declare_vtab(mirror, sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status;
}

static int on_connect(sqlite3 *mirror, void *ctx, int argc, const char *const *argv,
                      sqlite3_vtab **vtab, char **message)
{
    struct stand_in *table = ctx;
    struct arena *arena = &table->schema->arena;
    char handle[32];

    (void)argc;
    (void)argv;
    (void)message;
    if (!load_columns(table))
        return SQLITE_ERROR;
    *vtab = ARENA_NEW(arena, sqlite3_vtab, 1);
    sqlite3_snprintf(sizeof(handle), handle, "vtab:%p", (void *)*vtab);
    *map_at(arena, &table->schema->by_handle, arena_copy(arena, str_of(handle))) = table;
    return declare(mirror, table);
}

/* Takes on no constraint, so that the program itself reads every column that one mentions. */
static int on_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    (void)vtab;
    (void)info;
    return SQLITE_OK;
}

static int on_disconnect(sqlite3_vtab *vtab)
{
    (void)vtab;
    return SQLITE_OK;
}

void stand_in_add(struct stand_in_schema *schema, sqlite3 *mirror, struct str name, struct str sql,
                  enum stand_in_kind kind)
{
    /* With no xCreate, the module is a table under its own name. Nothing ever runs against it. */
    static const sqlite3_module module = {
        .xConnect = on_connect,
        .xBestIndex = on_best_index,
        .xDisconnect = on_disconnect,
    };
    struct stand_in *table = ARENA_NEW(&schema->arena, struct stand_in, 1);

    table->schema = schema;
    table->name = arena_copy(&schema->arena, name).ptr;
    table->sql = arena_copy(&schema->arena, sql).ptr;
    table->kind = kind;
    *map_at(&schema->arena, &schema->by_name, str_of(table->name)) = table;
    if (sqlite3_create_module(mirror, table->name, &module, table) != SQLITE_OK)
        abort();
}
