#include "agent/sql/mysql/live.h"

#include "agent/db/sqlite_tokens.h"

enum load_column {
    LOAD_KIND,
    LOAD_TABLE,
    LOAD_NAME,
    LOAD_DETAIL,
    LOAD_DIGEST,
};

// clang-format off
/* The system views' columns have collations that a UNION cannot mix. */
#define TEXT(expression) " CONVERT(" expression " USING utf8mb4) "
#define TABLE TEXT("table_name")
#define OWN " WHERE table_schema = database()"

#define COLUMNS " FROM information_schema.columns" OWN
#define VIEWS " FROM information_schema.views" OWN
#define FUNCTIONS \
    " FROM information_schema.routines" \
    " WHERE routine_schema = database() AND routine_type = 'FUNCTION'"

/* The server keeps no version of its schema, so these digest all that a verdict rests on. */
#define COLUMN_DIGEST \
    "crc32(concat_ws('|'," TABLE "," TEXT("column_name") ", ordinal_position," \
    TEXT("column_key") "," TEXT("generation_expression") "))"
#define VIEW_DIGEST "crc32(concat_ws('|'," TABLE "," TEXT("view_definition") "))"
#define FUNCTION_DIGEST "crc32(routine_name)"

static const char check_sql[] =
    "SELECT '', concat_ws(' ',"
    " (SELECT sum(" COLUMN_DIGEST ")" COLUMNS "),"
    " (SELECT sum(" VIEW_DIGEST ")" VIEWS "),"
    " (SELECT sum(" FUNCTION_DIGEST ")" FUNCTIONS "))";

const char my_live_load_sql[] =
    "SELECT 'd', ''," TEXT("database()") "," TEXT("@@lower_case_table_names") ", 0, 0 AS position"
    " UNION ALL SELECT 'c'," TABLE "," TEXT("column_name") "," TEXT("generation_expression") ","
        COLUMN_DIGEST ", ordinal_position" COLUMNS
    " UNION ALL SELECT 'v'," TABLE ", ''," TEXT("view_definition") "," VIEW_DIGEST ", 0" VIEWS
    " UNION ALL SELECT 'f', ''," TEXT("routine_name") ", ''," FUNCTION_DIGEST ", 0" FUNCTIONS
    " UNION ALL SELECT 'k'," TEXT("CAST(table_name AS BINARY)") ", '',"
        TEXT("group_concat(json_quote(column_name))") ", 0, 0"
        " FROM information_schema.statistics" OWN " AND non_unique = 0"
        " GROUP BY 2, index_name HAVING count(*) = count(column_name)"
    " ORDER BY position";
// clang-format on

void my_live_write_check(struct buf *sql, struct str last_mark)
{
    (void)last_mark;
    buf_puts(sql, check_sql);
}

/* MariaDB opens only the one table whose name is given with =. */
void my_live_write_digests(struct buf *sql, const struct str *tables, size_t count,
                           bool with_functions)
{
    buf_puts(sql, with_functions ? "SELECT '', " FUNCTION_DIGEST FUNCTIONS : "SELECT '', 0");
    for (size_t i = 0; i < count; i++) {
        buf_puts(sql, " UNION ALL SELECT" TABLE "," COLUMN_DIGEST COLUMNS " AND table_name = ");
        buf_add_quoted(sql, tables[i], '\'');
        buf_puts(sql, " UNION ALL SELECT" TABLE "," VIEW_DIGEST VIEWS " AND table_name = ");
        buf_add_quoted(sql, tables[i], '\'');
    }
}

uint64_t my_live_digest(struct str cell)
{
    uint64_t digest;

    return str_to_u64(cell, &digest) ? digest : 0;
}

static struct my_relation *relation_named(struct arena *arena, struct my_live *live,
                                          struct str name)
{
    void **slot = map_at(arena, &live->by_name, name);

    if (!*slot) {
        struct my_relation *relation = *slot = ARENA_NEW(arena, struct my_relation, 1);

        *relation = (struct my_relation){ .name = name, .next = live->relations };
        live->relations = relation;
    }
    return *slot;
}

static void add_row(struct arena *arena, struct my_relation *relation, char kind, struct str name,
                    struct str detail)
{
    size_t count = relation->columns.count;
    struct str keys = relation->keys;

    if (kind == 'c') {
        *ARENA_PUSH(arena, relation->formulas, count) = detail;
        *ARENA_PUSH(arena, relation->columns.items, relation->columns.count) = name;
    } else if (kind == 'v') {
        relation->is_view = true;
        relation->definition = detail;
    } else {
        relation->keys = arena_printf(arena, "[[%.*s]%s%s", STR_ARG(detail), keys.len ? "," : "]",
                                      keys.len ? keys.ptr + 1 : "");
    }
}

void *my_live_build(struct arena *arena, const struct db_rows *rows)
{
    struct my_live *live = ARENA_NEW(arena, struct my_live, 1);

    for (size_t row = 0; row < rows->row_count; row++) {
        struct str letter = db_cell(rows, row, LOAD_KIND);
        char kind = (letter.len ? letter.ptr : "")[0];
        struct str name = db_cell(rows, row, LOAD_NAME), detail = db_cell(rows, row, LOAD_DETAIL);
        uint64_t digest = my_live_digest(db_cell(rows, row, LOAD_DIGEST));

        if (kind == 'd') {
            live->database = name;
            live->folds_names = !str_is(detail, "0");
        } else if (kind == 'f') {
            *map_at(arena, &live->functions, tokens_fold(arena, name)) = live;
            live->functions_part.digest += digest;
        } else {
            struct my_relation *relation =
                relation_named(arena, live, db_cell(rows, row, LOAD_TABLE));

            add_row(arena, relation, kind, name, detail);
            relation->part.digest += digest;
        }
    }
    return live;
}

bool my_live_owns(const struct my_live *live, struct str schema)
{
    return !schema.len || (live->folds_names ? str_eq_nocase : str_eq)(schema, live->database);
}

struct my_relation *my_live_find(const struct my_live *live, struct str name)
{
    struct my_relation *found = map_get(&live->by_name, name);

    if (found || !live->folds_names)
        return found;
    for (found = live->relations; found && !str_eq_nocase(found->name, name);)
        found = found->next;
    return found;
}
