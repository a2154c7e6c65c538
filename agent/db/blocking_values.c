#include "agent/db/blocking_values.h"

#include <assert.h>
#include <ctype.h>

#include "base/utf8.h"

#define MAX_PARAMS 32
#define ESCAPE STR("\xF4\x8F\xBF\xBF")

enum {
    OID_INFERRED = 0,
    OID_BOOLEAN = 16,
    OID_BYTES = 17,
    OID_TEXT = 25,
};

/* With a NUL after it. */
static void add_escaped(struct buf *out, struct str text)
{
    size_t kept = 0;

    for (size_t i = 0; i < text.len;) {
        unsigned char byte = (unsigned char)text.ptr[i];
        size_t len = byte && byte < 0x80 ? 1 : 0;

        if (byte >= 0x80 && !str_starts(str_from(text, i), ESCAPE))
            len = utf8_char_len(str_from(text, i));
        if (len) {
            i += len;
            continue;
        }
        buf_add(out, str_slice(text, kept, i));
        buf_add(out, ESCAPE);
        buf_printf(out, "%02x", byte);
        kept = ++i;
    }
    buf_add(out, str_from(text, kept));
    buf_putc(out, '\0');
}

static unsigned char hex_byte(const char *digits)
{
    return (unsigned char)strtoul((char[]){ digits[0], digits[1], '\0' }, NULL, 16);
}

static struct str unescape(struct arena *arena, struct str text)
{
    char *out = arena_alloc(arena, text.len + 1);
    size_t len = 0;

    for (const char *at; (at = memmem(text.ptr, text.len, ESCAPE.ptr, ESCAPE.len));) {
        size_t before = (size_t)(at - text.ptr), after = before + ESCAPE.len + 2;

        if (after > text.len)
            break;
        memcpy(out + len, text.ptr, before);
        len += before;
        out[len++] = (char)hex_byte(at + ESCAPE.len);
        text = str_from(text, after);
    }
    memcpy(out + len, text.ptr, text.len);
    return (struct str){ out, len + text.len };
}

/* Bit N-1 is set if $N appears. */
static unsigned find_params(const char *sql)
{
    unsigned used = 0;

    for (const char *at = sql; (at = strchr(at, '$')); at++) {
        unsigned long number = isdigit((unsigned char)at[1]) ? strtoul(at + 1, NULL, 10) : 0;

        assert(number <= MAX_PARAMS);
        if (number)
            used |= 1U << (number - 1);
    }
    return used;
}

bool blocking_send(PGconn *conn, struct db_statement statement)
{
    unsigned used = statement.params ? find_params(statement.sql) : 0;
    int count = used ? MAX_PARAMS - __builtin_clz(used) : 0;
    Oid types[MAX_PARAMS] = { 0 };
    const char *values[MAX_PARAMS] = { 0 };
    int lengths[MAX_PARAMS] = { 0 }, is_binary[MAX_PARAMS] = { 0 };
    size_t starts[MAX_PARAMS] = { 0 };
    struct buf texts = { 0 };

    for (int i = 0; i < count; i++) {
        /* The type of one that is skipped cannot be inferred. */
        struct str value = used >> i & 1 ? statement.params[i] : STR("");

        is_binary[i] = (int)(statement.bytes >> i & 1);
        types[i] = is_binary[i] ? OID_BYTES : used >> i & 1 ? OID_INFERRED : OID_TEXT;
        lengths[i] = (int)value.len;
        starts[i] = texts.len;
        if (is_binary[i])
            buf_add(&texts, value);
        else
            add_escaped(&texts, value);
    }
    for (int i = 0; i < count; i++)
        values[i] = buf_str(&texts).ptr + starts[i];

    bool ok = PQsendQueryParams(conn, statement.sql, count, types, values, lengths, is_binary, 0);
    buf_free(&texts);
    return ok;
}

static struct str read_bytes(struct arena *arena, struct str text)
{
    size_t len = 0;
    unsigned char *bytes = PQunescapeBytea((const unsigned char *)text.ptr, &len);

    if (!bytes)
        abort();
    text = arena_copy(arena, (struct str){ (char *)bytes, len });
    PQfreemem(bytes);
    return text;
}

static struct str read_cell(struct arena *arena, const PGresult *result, int row, int column)
{
    struct str text = { PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column) };

    if (PQgetisnull(result, row, column))
        return (struct str){ 0 };
    if (PQftype(result, column) == OID_BOOLEAN)
        return str_is(text, "t") ? STR("1") : STR("0");
    return PQftype(result, column) == OID_BYTES ? read_bytes(arena, text) : unescape(arena, text);
}

struct db_rows *blocking_read_rows(const PGresult *result)
{
    struct db_rows *rows = db_rows_new();

    rows->row_count = (size_t)PQntuples(result);
    rows->column_count = (size_t)PQnfields(result);
    rows->cells = ARENA_NEW(&rows->arena, struct str, rows->row_count * rows->column_count);
    for (size_t i = 0; i < rows->row_count * rows->column_count; i++)
        rows->cells[i] = read_cell(&rows->arena, result, (int)(i / rows->column_count),
                                   (int)(i % rows->column_count));
    return rows;
}
