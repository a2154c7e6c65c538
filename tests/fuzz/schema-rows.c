/* The rows with which a server answers introspection. The first byte chooses the engine. Form feeds
 * part the steps, line feeds the rows and | the cells, with a lone ~ for NULL. */
#include "agent/db/schema_reader.h"
#include "tests/fuzz/fuzz.h"

#define MOST_COLUMNS 16

/* As wide as the first row. */
static struct db_rows *read_rows(struct str text)
{
    struct db_rows *rows = db_rows_new();
    struct str line, cell;
    size_t count = 0;

    for (; str_next(&text, '\n', &line); rows->row_count++) {
        for (struct str rest = line; !rows->row_count && str_next(&rest, '|', &cell);)
            rows->column_count = min_size(rows->column_count + 1, MOST_COLUMNS);
        for (size_t i = 0; i < rows->column_count; i++) {
            str_cut(line, '|', &cell, &line);
            *ARENA_PUSH(&rows->arena, rows->cells, count) =
                str_is(cell, "~") ? (struct str){ 0 } : arena_copy(&rows->arena, cell);
        }
    }
    return rows;
}

static void assert_columns_of(const struct schema_table *table, struct schema_columns columns)
{
    assert(columns.count);
    for (size_t i = 0; i < columns.count; i++)
        assert(columns.items[i] >= table->columns &&
               columns.items[i] < table->columns + table->column_count);
}

/* Gives its number of columns. */
static size_t check_table(const struct schema *schema, const struct schema_table *table)
{
    assert(table->name.ptr && table->sql_name.ptr && table->kind <= SCHEMA_FOREIGN_TABLE);
    assert(table->row_estimate >= SCHEMA_UNKNOWN && table->pages >= SCHEMA_UNKNOWN);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct schema_column *column = &table->columns[i];

        assert(column->name.ptr && column->sql_name.ptr && column->class <= SCHEMA_UUID);
        assert(column->number == table->columns->number + i);
        assert(column->number < schema->column_count);
    }
    for (size_t i = 0; i < table->index_count; i++)
        assert_columns_of(table, table->indexes[i].columns);
    for (size_t i = 0; i < table->join_count; i++) {
        const struct schema_join *join = &table->joins[i];

        assert(join->from == table && join->from_columns.count == join->to_columns.count);
        assert_columns_of(table, join->from_columns);
        assert_columns_of(join->to, join->to_columns);
    }
    return table->column_count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct introspect_queries *const queries[] = {
        [DB_POSTGRES] = &introspect_postgres,
        [DB_SQLITE] = &introspect_sqlite,
        [DB_MYSQL] = &introspect_mysql,
    };
    struct str input = fuzz_input(data, size), text;
    struct schema *schema = NEW(struct schema);
    size_t column_count = 0;

    schema->engine = fuzz_choose(&input, ARRAY_LEN(queries));

    struct schema_reader reader = { schema, queries[schema->engine] };
    for (enum introspect_step step = 0;
         step < INTROSPECT_STEP_COUNT && str_next(&input, '\f', &text); step++) {
        struct db_rows *rows = read_rows(text);

        schema_read(&reader, step, rows);
        db_rows_unref(rows);
    }
    arena_free(&reader.scratch);
    for (size_t i = 0; i < schema->table_count; i++)
        column_count += check_table(schema, &schema->tables[i]);
    assert(column_count == schema->column_count);
    schema_free(schema);
    return 0;
}
