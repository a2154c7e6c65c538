/* Each query runs in a transaction of its own, so a row may speak of something that another query
 * did not see. Such rows are dropped, like those about things that the role cannot read. */
#include "agent/db/introspect.h"

#include <ctype.h>

#include "agent/db/introspect_queries.h"
#include "agent/db/remote/remote.h"

static const struct db_limits limits = {
    .max_rows = 2000000,
    .max_bytes = 512 * MIB,
    .timeout_ms = 120000,
};

struct introspect_op {
    uv_loop_t *loop;
    struct db *db;
    const struct introspect_queries *queries;
    enum introspect_step step;
    struct db_op *query; /* NULL while its rows are being read, on the thread pool. */
    struct db_rows *rows;
    uv_work_t reading;
    bool cancelled;
    struct schema *schema;
    struct arena scratch;
    struct map tables; /* By id. */
    struct map enums;  /* By id. */
    introspect_cb done;
    void *ctx;
};

static struct str keep(struct introspect_op *op, struct str cell)
{
    return cell.len ? arena_copy(&op->schema->arena, cell) : STR("");
}

static bool is_set(struct str flag)
{
    return str_is(flag, "1");
}

static int64_t number(struct str cell)
{
    uint64_t value;

    return str_to_u64(cell, &value) ? (int64_t)value : SCHEMA_UNKNOWN;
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

static struct str sql_name(struct introspect_op *op, struct str name, struct str from_engine)
{
    if (from_engine.ptr || !op->queries->is_keyword)
        return str_eq(from_engine, name) ? name : keep(op, from_engine);
    if (is_plain(name) && !op->queries->is_keyword(name))
        return name;

    struct buf quoted = { 0 };
    buf_add_quoted(&quoted, name, '"');
    name = keep(op, buf_str(&quoted));
    buf_free(&quoted);
    return name;
}

static void remember(struct introspect_op *op, struct map *map, struct str id, void *thing)
{
    *map_at(&op->scratch, map, arena_copy(&op->scratch, id)) = thing;
}

static void read_enums(struct introspect_op *op, const struct db_rows *rows)
{
    struct schema *schema = op->schema;

    schema->enums = ARENA_NEW(&schema->arena, struct schema_enum, rows->row_count);
    for (size_t row = 0; row < rows->row_count;) {
        struct schema_enum *type = &schema->enums[schema->enum_count++];
        size_t end = end_of_run(rows, row);

        type->name = keep(op, db_cell(rows, row, ENUM_NAME));
        type->comment = keep(op, db_cell(rows, row, ENUM_COMMENT));
        type->values = ARENA_NEW(&schema->arena, struct str, end - row);
        remember(op, &op->enums, db_cell(rows, row, ENUM_ID), type);
        for (; row < end; row++)
            type->values[type->value_count++] = keep(op, db_cell(rows, row, ENUM_VALUE));
    }
}

static void read_tables(struct introspect_op *op, const struct db_rows *rows)
{
    struct schema *schema = op->schema;

    schema->tables = ARENA_NEW(&schema->arena, struct schema_table, rows->row_count);
    schema->table_count = rows->row_count;
    if (rows->row_count)
        schema->default_schema = keep(op, db_cell(rows, 0, TABLE_DEFAULT_SCHEMA));
    for (size_t row = 0; row < rows->row_count; row++) {
        struct str name = keep(op, db_cell(rows, row, TABLE_NAME));

        schema->tables[row] = (struct schema_table){
            .schema = keep(op, db_cell(rows, row, TABLE_SCHEMA)),
            .name = name,
            .sql_name = sql_name(op, name, db_cell(rows, row, TABLE_SQL_NAME)),
            .comment = keep(op, db_cell(rows, row, TABLE_COMMENT)),
            .definition = keep(op, db_cell(rows, row, TABLE_DEFINITION)),
            .partition_key = keep(op, db_cell(rows, row, TABLE_PARTITION_KEY)),
            .kind = letter_index("tvmf", db_cell(rows, row, TABLE_KIND)),
            .partition_count = number(db_cell(rows, row, TABLE_PARTITION_COUNT)),
            .row_estimate = number(db_cell(rows, row, TABLE_ROW_ESTIMATE)),
            .pages = number(db_cell(rows, row, TABLE_PAGES)),
            .row_security = is_set(db_cell(rows, row, TABLE_ROW_SECURITY)),
        };
        remember(op, &op->tables, db_cell(rows, row, TABLE_ID), &schema->tables[row]);
    }
}

static struct schema_column read_column(struct introspect_op *op, const struct db_rows *rows,
                                        size_t row)
{
    struct str name = keep(op, db_cell(rows, row, COLUMN_NAME));

    return (struct schema_column){
        .name = name,
        .sql_name = sql_name(op, name, db_cell(rows, row, COLUMN_SQL_NAME)),
        .type = keep(op, db_cell(rows, row, COLUMN_TYPE)),
        .base_type = keep(op, db_cell(rows, row, COLUMN_BASE_TYPE)),
        .default_sql = keep(op, db_cell(rows, row, COLUMN_DEFAULT)),
        .comment = keep(op, db_cell(rows, row, COLUMN_COMMENT)),
        .enum_type = map_get(&op->enums, db_cell(rows, row, COLUMN_ENUM_ID)),
        .class = letter_index("otindu", db_cell(rows, row, COLUMN_CLASS)),
        .nullable = is_set(db_cell(rows, row, COLUMN_NULLABLE)),
        .number = op->schema->column_count++,
    };
}

static void read_columns(struct introspect_op *op, const struct db_rows *rows)
{
    for (size_t start = 0, end; start < rows->row_count; start = end) {
        struct schema_table *table = map_get(&op->tables, db_cell(rows, start, COLUMN_TABLE_ID));

        end = end_of_run(rows, start);
        if (!table || table->columns)
            continue;
        table->columns = ARENA_NEW(&op->schema->arena, struct schema_column, end - start);
        for (size_t row = start; row < end; row++)
            table->columns[table->column_count++] = read_column(op, rows, row);
    }
}

/* The columns named in one cell of each of the rows; none unless the table has them all. */
static struct schema_columns find_columns(struct introspect_op *op,
                                          const struct schema_table *table,
                                          const struct db_rows *rows, size_t start, size_t end,
                                          size_t cell)
{
    struct schema_columns found = {
        .items = ARENA_NEW(&op->schema->arena, const struct schema_column *, end - start),
    };

    for (size_t row = start; table && row < end; row++) {
        const struct schema_column *column =
            schema_find_column(op->schema, table, db_cell(rows, row, cell));

        if (!column)
            return (struct schema_columns){ 0 };
        found.items[found.count++] = column;
    }
    return found;
}

static void read_indexes(struct introspect_op *op, const struct db_rows *rows)
{
    for (size_t start = 0, end; start < rows->row_count; start = end) {
        struct schema_table *table = map_get(&op->tables, db_cell(rows, start, KEY_TABLE_ID));

        end = end_of_key(rows, start);
        struct schema_columns columns = find_columns(op, table, rows, start, end, KEY_COLUMN);
        if (!columns.count)
            continue;
        *ARENA_PUSH(&op->schema->arena, table->indexes, table->index_count) = (struct schema_index){
            .name = keep(op, db_cell(rows, start, KEY_NAME)),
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

static void read_foreign_keys(struct introspect_op *op, const struct db_rows *rows)
{
    for (size_t start = 0, end; start < rows->row_count; start = end) {
        struct schema_table *from = map_get(&op->tables, db_cell(rows, start, KEY_TABLE_ID));
        const struct schema_table *to =
            map_get(&op->tables, db_cell(rows, start, FOREIGN_KEY_TARGET_ID));

        end = end_of_key(rows, start);
        if (!from || !to)
            continue;
        struct schema_join join = {
            .name = keep(op, db_cell(rows, start, KEY_NAME)),
            .from = from,
            .to = to,
            .from_columns = find_columns(op, from, rows, start, end, KEY_COLUMN),
            .to_columns = find_columns(op, to, rows, start, end, FOREIGN_KEY_TARGET_COLUMN),
        };
        const struct schema_index *primary = schema_primary_key(to);
        if (!db_cell(rows, start, FOREIGN_KEY_TARGET_COLUMN).ptr && primary)
            join.to_columns = primary->columns;
        if (join.from_columns.count && join.from_columns.count == join.to_columns.count &&
            !has_join(from, &join))
            *ARENA_PUSH(&op->schema->arena, from->joins, from->join_count) = join;
    }
}

static void read_functions(struct introspect_op *op, const struct db_rows *rows)
{
    struct schema *schema = op->schema;

    schema->functions = ARENA_NEW(&schema->arena, struct schema_function, rows->row_count);
    schema->function_count = rows->row_count;
    for (size_t row = 0; row < rows->row_count; row++) {
        schema->functions[row] = (struct schema_function){
            .sql_name = keep(op, db_cell(rows, row, FUNCTION_SQL_NAME)),
            .arguments = keep(op, db_cell(rows, row, FUNCTION_ARGUMENTS)),
            .result = keep(op, db_cell(rows, row, FUNCTION_RESULT)),
            .comment = keep(op, db_cell(rows, row, FUNCTION_COMMENT)),
            .is_volatile = is_set(db_cell(rows, row, FUNCTION_VOLATILE)),
        };
    }
}

static void (*const readers[INTROSPECT_STEP_COUNT])(struct introspect_op *,
                                                    const struct db_rows *) = {
    [INTROSPECT_ENUMS] = read_enums,
    [INTROSPECT_TABLES] = read_tables,
    [INTROSPECT_COLUMNS] = read_columns,
    [INTROSPECT_INDEXES] = read_indexes,
    [INTROSPECT_FOREIGN_KEYS] = read_foreign_keys,
    [INTROSPECT_FUNCTIONS] = read_functions,
};

static void finish(struct introspect_op *op, const struct err *err)
{
    arena_free(&op->scratch);
    if (err)
        schema_free(op->schema);
    op->done(op->ctx, err ? NULL : op->schema, err);
    free(op);
}

static void on_rows(void *ctx, struct db_rows *rows, const struct err *err);

/* Passes over the steps that the engine has no query for. */
static bool find_step(struct introspect_op *op)
{
    while (op->step < INTROSPECT_STEP_COUNT && !op->queries->sql[op->step])
        op->step++;
    return op->step < INTROSPECT_STEP_COUNT;
}

static void run_step(struct introspect_op *op)
{
    struct db_request request = { .sql = str_of(op->queries->sql[op->step]), .limits = limits };
    op->query = db_query(op->db, &request, on_rows, op);
}

static void read_rows(uv_work_t *reading)
{
    struct introspect_op *op = reading->data;

    readers[op->step++](op, op->rows);
}

static void on_read(uv_work_t *reading, int status)
{
    struct introspect_op *op = reading->data;
    struct err err;

    (void)status;
    db_rows_unref(op->rows);
    if (op->cancelled) {
        err_set(&err, ERR_CANCELLED, "cancelled");
        finish(op, &err);
    } else if (find_step(op)) {
        run_step(op);
    } else {
        finish(op, NULL);
    }
}

static void on_rows(void *ctx, struct db_rows *rows, const struct err *err)
{
    struct introspect_op *op = ctx;
    struct err own;

    op->query = NULL;
    if (err) {
        finish(op, err);
    } else if (rows->cut != DB_WHOLE) {
        err_set(&own, ERR_TOO_LARGE, "the database has more than %zu columns or %zu MiB of schema",
                limits.max_rows, limits.max_bytes / MIB);
        err_hint(&own, "Connect with a role that can read only the schemas you need.");
        finish(op, &own);
    } else {
        op->rows = db_rows_ref(rows);
        uv_queue_work(op->loop, &op->reading, read_rows, on_read);
    }
}

struct introspect_op *introspect(uv_loop_t *loop, struct db *db, introspect_cb done, void *ctx)
{
    static const struct introspect_queries *const queries[] = {
        [DB_POSTGRES] = &introspect_postgres,
        [DB_SQLITE] = &introspect_sqlite,
        [DB_MYSQL] = &introspect_mysql,
    };
    struct introspect_op *op = NEW(struct introspect_op);

    op->loop = loop;
    op->db = db;
    op->reading.data = op;
    op->queries = db_is_remote(db) ? &introspect_remote : queries[db_engine(db)];
    op->schema = NEW(struct schema);
    op->schema->engine = db_engine(db);
    op->schema->database = db_file(db) ? STR("main") : keep(op, str_of(db_name(db)));
    op->done = done;
    op->ctx = ctx;
    find_step(op);
    run_step(op);
    return op;
}

void introspect_cancel(struct introspect_op *op)
{
    op->cancelled = true;
    if (op->query)
        db_cancel(op->query);
}
