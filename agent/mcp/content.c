#include "agent/mcp/content.h"

#include "agent/tools/preview.h"

typedef unsigned char byte_lanes __attribute__((vector_size(16)));

#define BLOCK sizeof(byte_lanes)

/* A bit for each quote or backslash in a block, the first byte's being the lowest. */
static uint64_t find_escapes(const char *block)
{
    const byte_lanes bits = { 1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128 };
    const uint64_t sum_of_bytes = 0x0101010101010101;
    byte_lanes lanes;
    uint64_t halves[2];

    memcpy(&lanes, block, sizeof(lanes));
    lanes = (byte_lanes)((lanes == '"') | (lanes == '\\')) & bits;
    memcpy(halves, &lanes, sizeof(halves));
    return halves[0] * sum_of_bytes >> 56 | halves[1] * sum_of_bytes >> 56 << 8;
}

/* Our own JSON is valid UTF-8 with no control character, so only two bytes need escaping, but rows
 * have one every few bytes. Each run between them is copied as a whole block, whose excess the next
 * overwrites. */
static void write_json_as_string(struct buf *out, struct str json)
{
    size_t at = 0;

    buf_putc(out, '"');
    char *start = buf_reserve(out, 2 * json.len + BLOCK), *to = start;
    for (; at + 2 * BLOCK <= json.len; at += BLOCK) {
        const char *block = json.ptr + at;
        size_t shift = 0;

        memcpy(to, block, BLOCK);
        for (uint64_t found = find_escapes(block); found; found &= found - 1) {
            size_t offset = (size_t)__builtin_ctzll(found);

            to[offset + shift++] = '\\';
            memcpy(to + offset + shift, block + offset, BLOCK);
        }
        to += BLOCK + shift;
    }
    out->len += (size_t)(to - start);
    for (; at < json.len; at++) {
        if (json.ptr[at] == '"' || json.ptr[at] == '\\')
            buf_putc(out, '\\');
        buf_putc(out, json.ptr[at]);
    }
    buf_putc(out, '"');
}

static void begin_text(struct buf *out)
{
    json_put_raw(out, "content", STR("[{\"type\":\"text\",\"text\":"));
}

void mcp_put_content(struct mcp_request *request, struct str structured, struct str text)
{
    /* Once, since growing would copy all that is there. */
    buf_reserve(&request->out, 3 * structured.len + KIB);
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
    json_put_text(out, "rowsFound", preview_rough_count(rows));
    json_put_bool(out, "truncated", rows->cut != DB_WHOLE);
    sql_result_put_warnings(out, result, true);
    buf_putc(out, '}');
}
