/* Each query runs in a transaction of its own, so a row may speak of something that another query
 * did not see. Such rows are dropped, like those about things that the role cannot read. */
#include "agent/db/schema_reader.h"

#include <ctype.h>

static struct str keep(struct schema_reader *reader, struct str cell)
{
    return cell.len ? arena_copy(&reader->schema->arena, cell) : STR("");
}

static bool is_set(struct str flag)
{
    return str_is(flag, "1");
}

static int64_t number(struct str cell)
{
    uint64_t value;

    return str_to_u64(cell, &value) && value <= INT64_MAX ? (int64_t)value : SCHEMA_UNKNOWN;
}

/* 0 if it is none of them. */
static unsigned letter_index(const char *letters, struct str cell)
{
    const char *found = cell.len && cell.ptr[0] ? strchr(letters, cell.ptr[0]) : NULL;

    return found ? (unsigned)(found - letters) : 0;
}

/* Where the run of rows ends that have the same first cell as this one. */
static size_t end_of_run(const struct db_rows *rows, size_t start)
{
    size_t end = start + 1;

    while (end < rows->row_count && str_eq(db_cell(rows, end, 0), db_cell(rows, start, 0)))
        end++;
    return end;
}

static size_t end_of_key(const struct db_rows *rows, size_t start)
{
    size_t end = start + 1;

    while (end < rows->row_count && !is_set(db_cell(rows, end, KEY_IS_FIRST)))
        end++;
    return end;
}

static bool is_plain(struct str name)
{
    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = name.ptr[i];

        if (!isalpha(c) && c != '_' && c < 0x80 && !(i > 0 && isdigit(c)))
            return false;
    }
    return name.len > 0;
}

static struct str sql_name(struct schema_reader *reader, struct str name, struct str from_engine)
{
    if (from_engine.ptr)
        return str_eq(from_engine, name) ? name : keep(reader, from_engine);
    if (is_plain(name) && reader->queries->is_keyword && !reader->queries->is_keyword(name))
        return name;

    struct buf quoted = { 0 };
    buf_add_quoted(&quoted, name, '"');
    name = keep(reader, buf_str(&quoted));
    buf_free(&quoted);
    return name;
}

static void remember(struct schema_reader *reader, struct map *map, struct str id, void *thing)
{
    *map_at(&reader->scratch, map, arena_copy(&reader->scratch, id)) = thing;
}

static void read_enums(struct schema_reader *reader, const struct db_rows *rows)
{
    struct schema *schema = reader->schema;

    schema->enums = ARENA_NEW(&schema->arena, struct schema_enum, rows->row_count);
    for (size_t row = 0; row < rows->row_count;) {
        struct schema_enum *type = &schema->enums[schema->enum_count++];
        size_t end = end_of_run(rows, row);

        type->name = keep(reader, db_cell(rows, row, ENUM_NAME));
        type->comment = keep(reader, db_cell(rows, row, ENUM_COMMENT));
        type->values = ARENA_NEW(&schema->arena, struct str, end - row);
        remember(reader, &reader->enums, db_cell(rows, row, ENUM_ID), type);
        for (; row < end; row++)
            type->values[type->value_count++] = keep(reader, db_cell(rows, row, ENUM_VALUE));
    }
}

static void read_tables(struct schema_reader *reader, const struct db_rows *rows)
{
    struct schema *schema = reader->schema;

    schema->tables = ARENA_NEW(&schema->arena, struct schema_table, rows->row_count);
    schema->table_count = rows->row_count;
    if (rows->row_count)
        schema->default_schema = keep(reader, db_cell(rows, 0, TABLE_DEFAULT_SCHEMA));
    for (size_t row = 0; row < rows->row_count; row++) {
        struct str name = keep(reader, db_cell(rows, row, TABLE_NAME));

        schema->tables[row] = (struct schema_table){
            .schema = keep(reader, db_cell(rows, row, TABLE_SCHEMA)),
            .name = name,
            .sql_name = sql_name(reader, name, db_cell(rows, row, TABLE_SQL_NAME)),
            .comment = keep(reader, db_cell(rows, row, TABLE_COMMENT)),
            .definition = keep(reader, db_cell(rows, row, TABLE_DEFINITION)),
            .partition_key = keep(reader, db_cell(rows, row, TABLE_PARTITION_KEY)),
            .kind = letter_index("tvmf", db_cell(rows, row, TABLE_KIND)),
            .partition_count = number(db_cell(rows, row, TABLE_PARTITION_COUNT)),
            .row_estimate = number(db_cell(rows, row, TABLE_ROW_ESTIMATE)),
            .pages = number(db_cell(rows, row, TABLE_PAGES)),
            .row_security = is_set(db_cell(rows, row, TABLE_ROW_SECURITY)),
        };
        remember(reader, &reader->tables, db_cell(rows, row, TABLE_ID), &schema->tables[row]);
    }
}

static struct schema_column read_column(struct schema_reader *reader, const struct db_rows *rows,
                                        size_t row)
{
    struct str name = keep(reader, db_cell(rows, row, COLUMN_NAME));

    return (struct schema_column){
        .name = name,
        .sql_name = sql_name(reader, name, db_cell(rows, row, COLUMN_SQL_NAME)),
        .type = keep(reader, db_cell(rows, row, COLUMN_TYPE)),
        .base_type = keep(reader, db_cell(rows, row, COLUMN_BASE_TYPE)),
        .default_sql = keep(reader, db_cell(rows, row, COLUMN_DEFAULT)),
        .comment = keep(reader, db_cell(rows, row, COLUMN_COMMENT)),
        .enum_type = map_get(&reader->enums, db_cell(rows, row, COLUMN_ENUM_ID)),
        .class = letter_index("otindu", db_cell(rows, row, COLUMN_CLASS)),
        .nullable = is_set(db_cell(rows, row, COLUMN_NULLABLE)),
        .number = reader->schema->column_count++,
    };
}

static void read_columns(struct schema_reader *reader, const struct db_rows *rows)
{
    for (size_t start = 0, end; start < rows->row_count; start = end) {
        struct schema_table *table =
            map_get(&reader->tables, db_cell(rows, start, COLUMN_TABLE_ID));

        end = end_of_run(rows, start);
        if (!table || table->columns)
            continue;
        table->columns = ARENA_NEW(&reader->schema->arena, struct schema_column, end - start);
        for (size_t row = start; row < end; row++)
            table->columns[table->column_count++] = read_column(reader, rows, row);
    }
}

/* The columns named in one cell of each of the rows; none unless the table has them all. */
static struct schema_columns find_columns(struct schema_reader *reader,
                                          const struct schema_table *table,
                                          const struct db_rows *rows, size_t start, size_t end,
                                          size_t cell)
{
    struct schema_columns found = {
        .items = ARENA_NEW(&reader->schema->arena, const struct schema_column *, end - start),
    };

    for (size_t row = start; table && row < end; row++) {
        const struct schema_column *column =
            schema_find_column(reader->schema, table, db_cell(rows, row, cell));

        if (!column)
            return (struct schema_columns){ 0 };
        found.items[found.count++] = column;
    }
    return found;
}

static void read_indexes(struct schema_reader *reader, const struct db_rows *rows)
{
    for (size_t start = 0, end; start < rows->row_count; start = end) {
        struct schema_table *table = map_get(&reader->tables, db_cell(rows, start, KEY_TABLE_ID));

        end = end_of_key(rows, start);
        struct schema_columns columns = find_columns(reader, table, rows, start, end, KEY_COLUMN);
        if (!columns.count)
            continue;
        *ARENA_PUSH(&reader->schema->arena, table->indexes, table->index_count) =
            (struct schema_index){
                .name = keep(reader, db_cell(rows, start, KEY_NAME)),
                .columns = columns,
                .unique = is_set(db_cell(rows, start, INDEX_UNIQUE)),
                .primary = is_set(db_cell(rows, start, INDEX_PRIMARY)),
            };
        if (is_set(db_cell(rows, start, INDEX_SORTS_ALL_ROWS)))
            table->columns[columns.items[0] - table->columns].leads_index = true;
    }
}

static bool has_join(const struct schema_table *table, const struct schema_join *join)
{
    for (size_t i = 0; i < table->join_count; i++) {
        if (schema_same_join(&table->joins[i], join))
            return true;
    }
    return false;
}

static void read_foreign_keys(struct schema_reader *reader, const struct db_rows *rows)
{
    for (size_t start = 0, end; start < rows->row_count; start = end) {
        struct schema_table *from = map_get(&reader->tables, db_cell(rows, start, KEY_TABLE_ID));
        const struct schema_table *to =
            map_get(&reader->tables, db_cell(rows, start, FOREIGN_KEY_TARGET_ID));

        end = end_of_key(rows, start);
        if (!from || !to)
            continue;
        struct schema_join join = {
            .name = keep(reader, db_cell(rows, start, KEY_NAME)),
            .from = from,
            .to = to,
            .from_columns = find_columns(reader, from, rows, start, end, KEY_COLUMN),
            .to_columns = find_columns(reader, to, rows, start, end, FOREIGN_KEY_TARGET_COLUMN),
        };
        const struct schema_index *primary = schema_primary_key(to);
        if (!db_cell(rows, start, FOREIGN_KEY_TARGET_COLUMN).ptr && primary)
            join.to_columns = primary->columns;
        if (join.from_columns.count && join.from_columns.count == join.to_columns.count &&
            !has_join(from, &join))
            *ARENA_PUSH(&reader->schema->arena, from->joins, from->join_count) = join;
    }
}

static void read_functions(struct schema_reader *reader, const struct db_rows *rows)
{
    struct schema *schema = reader->schema;

    schema->functions = ARENA_NEW(&schema->arena, struct schema_function, rows->row_count);
    schema->function_count = rows->row_count;
    for (size_t row = 0; row < rows->row_count; row++) {
        schema->functions[row] = (struct schema_function){
            .sql_name = keep(reader, db_cell(rows, row, FUNCTION_SQL_NAME)),
            .arguments = keep(reader, db_cell(rows, row, FUNCTION_ARGUMENTS)),
            .result = keep(reader, db_cell(rows, row, FUNCTION_RESULT)),
            .comment = keep(reader, db_cell(rows, row, FUNCTION_COMMENT)),
            .is_volatile = is_set(db_cell(rows, row, FUNCTION_VOLATILE)),
        };
    }
}

void schema_read(struct schema_reader *reader, enum introspect_step step,
                 const struct db_rows *rows)
{
    static void (*const readers[INTROSPECT_STEP_COUNT])(struct schema_reader *,
                                                        const struct db_rows *) = {
        [INTROSPECT_ENUMS] = read_enums,
        [INTROSPECT_TABLES] = read_tables,
        [INTROSPECT_COLUMNS] = read_columns,
        [INTROSPECT_INDEXES] = read_indexes,
        [INTROSPECT_FOREIGN_KEYS] = read_foreign_keys,
        [INTROSPECT_FUNCTIONS] = read_functions,
    };

    readers[step](reader, rows);
}
