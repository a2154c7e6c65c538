/* findValues: how a value is really spelt. The database narrows a column's distinct values by the
 * runs of letters that they share with the text, and the nearest spellings are picked here. */
#include <utf8proc.h>

#include "agent/db/dialect.h"
#include "agent/tools/tool.h"
#include "base/json_write.h"
#include "base/nearest.h"
#include "base/utf8.h"
#include "catalog/lookup.h"
#include "catalog/unicode.h"

#define MAX_TEXT 200
#define MAX_RUNS 24
#define RUN_LENGTH 3
#define CANDIDATES 300
#define MAX_SHOWN 20
#define MAX_VALUE_BYTES 200

struct candidate {
    size_t row;
    size_t distance; /* SIZE_MAX if it is not close. */
};

static void add_test(struct buf *sql, enum db_engine engine, struct str part, unsigned weight)
{
    struct buf pattern = { 0 };

    buf_putc(&pattern, '%');
    for (size_t i = 0; i < part.len; i++) {
        if (strchr("%_!", part.ptr[i]))
            buf_putc(&pattern, '!');
        buf_putc(&pattern, part.ptr[i]);
    }
    buf_putc(&pattern, '%');
    buf_puts(sql, "CASE WHEN lower(value) LIKE lower(");
    dialect_write_string(sql, engine, buf_str(&pattern));
    buf_printf(sql, ") ESCAPE '!' THEN %u ELSE 0 END", weight);
    buf_free(&pattern);
}

/* A name that the catalog lacks goes through as it is, for the gateway to explain. */
static void write_query(struct buf *sql, const struct tool_context *context, struct str table_name,
                        struct str column_name, struct str text)
{
    const struct catalog_table *table =
        lookup_table(context->catalog, source_default_schema(context->source), table_name);
    const struct catalog_column *column =
        table ? catalog_find_column(table, lookup_unquoted(column_name)) : NULL;
    enum db_engine engine = db_engine(source_db(context->source));

    buf_puts(sql, "SELECT value, n FROM (SELECT CAST(t.");
    buf_add_quoted(sql, column ? column->name : lookup_unquoted(column_name), '"');
    buf_printf(sql, " AS %s) AS value, count(*) AS n FROM ", dialect_text_type(engine));
    if (table && table->schema.len && engine == DB_POSTGRES) {
        buf_add_quoted(sql, table->schema, '"');
        buf_putc(sql, '.');
    }
    buf_add_quoted(sql, table ? table->name : lookup_unquoted(table_name), '"');
    buf_puts(sql, " t GROUP BY 1) counted WHERE value IS NOT NULL ORDER BY ");
    add_test(sql, engine, text, MAX_RUNS);
    for (size_t runs = 0; runs < MAX_RUNS && utf8_count(text) >= RUN_LENGTH; runs++) {
        struct str after = text;

        for (int i = 0; i < RUN_LENGTH; i++)
            unicode_next(&after);
        buf_puts(sql, " + ");
        add_test(sql, engine, str_slice(text, 0, text.len - after.len), 1);
        unicode_next(&text);
    }
    buf_printf(sql, " DESC, length(value), n DESC, value LIMIT %d", CANDIDATES);
}

/* Without case or accents. For free(). */
static char *plain_letters(struct str text)
{
    utf8proc_uint8_t *plain = NULL;

    utf8proc_map((const utf8proc_uint8_t *)text.ptr, (utf8proc_ssize_t)text.len, &plain,
                 UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_STRIPMARK);
    return (char *)plain;
}

static size_t distance_to(struct str wanted, struct str value)
{
    char *plain = plain_letters(value);
    struct str offered = str_of(plain), rest = offered, word;
    struct nearest whole = { .wanted = wanted }, part = whole;
    size_t distance = SIZE_MAX;

    while (str_next(&rest, ' ', &word))
        nearest_offer(&part, word);
    if (str_contains(offered, wanted))
        distance = offered.len > wanted.len;
    else if (nearest_offer(&whole, offered) || part.best.len)
        distance = 1 + min_size(whole.best.len ? whole.distance : offered.len,
                                part.best.len ? part.distance + 1 : offered.len);
    free(plain);
    return distance;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;

    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* Sorts the rows, nearest first, and returns how many are close. */
static size_t rank(struct candidate *ranked, const struct db_rows *rows, struct str text)
{
    char *wanted = plain_letters(text);
    size_t close = 0;

    for (size_t row = 0; row < rows->row_count; row++) {
        ranked[row] = (struct candidate){ row, distance_to(str_of(wanted), db_cell(rows, row, 0)) };
        close += ranked[row].distance != SIZE_MAX;
    }
    qsort(ranked, rows->row_count, sizeof(*ranked), compare_candidates);
    free(wanted);
    return close;
}

static void report(struct tool_call *call, const struct db_rows *rows)
{
    struct candidate ranked[CANDIDATES];
    size_t close = rank(ranked, rows, str_trim(json_get_str(call->input, "text")));
    size_t found = close ? close : rows->row_count, shown = min_size(found, MAX_SHOWN);
    bool saw_all = rows->row_count < CANDIDATES && rows->cut == DB_WHOLE;
    struct buf *text = &call->for_model, value = { 0 };

    buf_puts(text, close   ? "The nearest values:\n"
                   : found ? "No value is close to that. Some that the column holds:\n"
                           : "The column holds no values.\n");
    buf_puts(&call->output, "{\"values\":[");
    for (size_t i = 0; i < shown; i++, value.len = 0) {
        struct str count = db_cell(rows, ranked[i].row, 1);

        utf8_add_shortened(&value, db_cell(rows, ranked[i].row, 0), MAX_VALUE_BYTES);
        buf_add_quoted(text, buf_str(&value), '\'');
        buf_printf(text, " (%s row%s)\n", count.ptr, str_is(count, "1") ? "" : "s");
        json_comma(&call->output);
        buf_putc(&call->output, '{');
        json_put_str(&call->output, "value", buf_str(&value));
        json_put_str(&call->output, "rows", count);
        buf_putc(&call->output, '}');
    }
    buf_putc(&call->output, ']');
    json_put_bool(&call->output, "close", close > 0);
    json_put_bool(&call->output, "truncated", shown < found);
    buf_putc(&call->output, '}');
    if (shown < found)
        buf_printf(text, "[%zu of %s%zu. Give more of the text to narrow them down.]\n", shown,
                   saw_all ? "" : "at least ", found);
    buf_free(&value);
}

/* A remote source may answer anything. */
static bool is_as_asked(const struct db_rows *rows)
{
    bool ok = rows->row_count == 0 || (rows->column_count == 2 && rows->row_count <= CANDIDATES);

    for (size_t row = 0; ok && row < rows->row_count; row++)
        ok = db_cell(rows, row, 0).ptr && db_cell(rows, row, 1).ptr;
    return ok;
}

static void on_result(void *ctx, struct sql_result *result, const struct err *err)
{
    struct err shown;

    if (err) {
        /* The position is in a statement that the model did not write. */
        shown = *err;
        shown.position = 0;
    } else if (is_as_asked(result->rows)) {
        report(ctx, result->rows);
        tool_finish(ctx, NULL);
        return;
    } else {
        err_set(&shown, ERR_SQL, "the source did not answer with values and their counts");
        err_hint(&shown, "Look for the value with " TOOL_SQL ".");
    }
    tool_finish(ctx, &shown);
}

static void start(struct tool_call *call)
{
    struct tool_context *context = call->context;
    struct str table, column, text;
    struct buf sql = { 0 };
    struct err err;

    if (!tool_text_argument(call, "table", &table) ||
        !tool_text_argument(call, "column", &column) || !tool_text_argument(call, "text", &text))
        return;
    if (text.len > MAX_TEXT) {
        err_set(&err, ERR_TOO_LARGE, "the text is longer than the limit of %d bytes", MAX_TEXT);
        tool_finish(call, &err);
        return;
    }
    write_query(&sql, context, str_trim(table), column, str_trim(text));
    tool_query(call, buf_str(&sql), on_result);
    buf_free(&sql);
}

const struct tool tool_values = {
    .name = "findValues",
    .description = "Finds how a value is really spelt in a column. Use it before you filter on a "
                   "value that the catalog does not list.",
    .withheld_by = TOOLS_PRIVATE | TOOLS_APPROVED | TOOLS_PLAIN,
    .schema = TOOL_SCHEMA("\"table\":{\"type\":\"string\"},\"column\":{\"type\":\"string\"},"
                          "\"text\":{\"type\":\"string\"}",
                          "\"table\",\"column\",\"text\""),
    .start = start,
    .cancel = tool_cancel_sql,
};
