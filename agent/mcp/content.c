#include "agent/mcp/content.h"

/* Our own JSON is valid UTF-8 with no control character, so only two bytes need escaping. Rows
 * have one every few bytes, which this takes without a branch. */
static void write_json_as_string(struct buf *out, struct str json)
{
    char *start = buf_reserve(out, 2 * json.len + 2), *to = start;

    *to++ = '"';
    for (size_t i = 0; i < json.len; i++) {
        char byte = json.ptr[i];

        *to = '\\';
        to += (byte == '"') | (byte == '\\');
        *to++ = byte;
    }
    *to++ = '"';
    out->len += (size_t)(to - start);
}

static void begin_text(struct buf *out)
{
    json_put_raw(out, "content", STR("[{\"type\":\"text\",\"text\":"));
}

void mcp_put_content(struct mcp_request *request, struct str structured, struct str text)
{
    begin_text(&request->out);
    if (text.len)
        json_write_str(&request->out, text);
    else
        write_json_as_string(&request->out, structured);
    buf_puts(&request->out, "}]");
    if (structured.len)
        json_put_raw(&request->out, "structuredContent", structured);
}

void mcp_put_failure(struct mcp_request *request, struct str text)
{
    begin_text(&request->out);
    json_write_str(&request->out, text);
    buf_puts(&request->out, "}],\"isError\":true");
}

void mcp_fail_call(struct mcp_request *request, const struct err *err)
{
    struct buf text = { 0 };

    if (err->quotes_rows && request->caller->agent->is_private)
        buf_puts(&text, "The database failed while running a query. Its message may quote data, "
                        "which is private.");
    else
        err_write_text(&text, err);
    mcp_put_failure(request, buf_str(&text));
    buf_free(&text);
    mcp_succeed(request);
}

void mcp_write_private_result(struct buf *out, const struct sql_result *result, unsigned number)
{
    const struct db_rows *rows = result->rows;

    buf_printf(out, "{\"id\":\"r%u\",\"private\":true", number);
    json_put_str(out, "sql", result->sql);
    /* Names alone, since SQLite takes a column's type from its values. */
    json_put_raw(out, "columns", STR("["));
    for (size_t i = 0; i < rows->column_count; i++) {
        json_comma(out);
        buf_putc(out, '{');
        json_put_str(out, "name", rows->columns[i].name);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
    json_put_int(out, "rowCount", (int64_t)rows->row_count);
    json_put_bool(out, "truncated", rows->cut != DB_WHOLE);
    sql_result_put_warnings(out, result, true);
    buf_putc(out, '}');
}
