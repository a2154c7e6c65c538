#include "agent/db/rows.h"

struct db_rows *db_rows_new(void)
{
    return db_rows_ref(NEW(struct db_rows));
}

struct db_rows *db_rows_ref(struct db_rows *rows)
{
    rows->references++;
    return rows;
}

void db_rows_unref(struct db_rows *rows)
{
    if (rows && --rows->references == 0) {
        arena_free(&rows->arena);
        free(rows->cell_storage);
        free(rows);
    }
}

struct str db_named_cell(const struct db_rows *rows, size_t row, const char *column)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        if (str_is(rows->columns[i].name, column))
            return db_cell(rows, row, i);
    }
    return STR("");
}

const char *db_kind_name(enum db_kind kind)
{
    static const char *const names[] = {
        [DB_KIND_TEXT] = "text",
        [DB_KIND_NUMBER] = "number",
        [DB_KIND_DATE] = "date",
        [DB_KIND_BOOLEAN] = "boolean",
    };

    return names[kind];
}

enum db_kind db_kind_named(struct str name)
{
    enum db_kind kind = DB_KIND_BOOLEAN;

    while (kind != DB_KIND_TEXT && !str_is(name, db_kind_name(kind)))
        kind--;
    return kind;
}
