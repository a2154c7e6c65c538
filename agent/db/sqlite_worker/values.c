#include "agent/db/sqlite_worker/values.h"

#include <float.h>
#include <math.h>

enum shape {
    SHAPE_BIT = 1 << 0, /* The integer 0 or 1. */
    SHAPE_INTEGER = 1 << 1,
    SHAPE_REAL = 1 << 2,
    SHAPE_DATE = 1 << 3,
    SHAPE_TEXT = 1 << 4,
    SHAPE_BLOB = 1 << 5,
    SHAPES_WHOLE = SHAPE_BIT | SHAPE_INTEGER,
    SHAPES_NUMBER = SHAPES_WHOLE | SHAPE_REAL,
    SHAPES_TEXT = SHAPE_DATE | SHAPE_TEXT,
};

/* Most stored reals are amounts with a few decimals, and printf is slow. False for any other. */
static bool write_amount(struct buf *out, double number)
{
    const int places = 4;
    const double scale = 1e4, size = fabs(number);
    char text[DBL_DIG + 2], *end = text + sizeof(text), *start = end;

    /* Within DBL_DIG digits, the text that reads back as the number is the one printf gives. */
    if (!(size > 0 && size < 1e10))
        return false;
    uint64_t units = (uint64_t)(size * scale + 0.5);
    if ((double)units / scale != size)
        return false;
    for (int place = 0; units || place <= places; place++, units /= 10) {
        if (place == places)
            *--start = '.';
        *--start = (char)('0' + units % 10);
    }
    while (end[-1] == '0' && end[-2] != '.')
        end--;
    if (number < 0)
        *--start = '-';
    buf_add(out, (struct str){ start, (size_t)(end - start) });
    return true;
}

/* SQLite's own text keeps only 15 digits. */
static void write_double(struct buf *out, double number)
{
    if (write_amount(out, number))
        return;
    if (isinf(number)) {
        buf_puts(out, number < 0 ? "-Infinity" : "Infinity");
        return;
    }
    for (int digits = isnormal(number) ? DBL_DIG : 1; digits <= DBL_DECIMAL_DIG; digits++) {
        out->len = 0;
        buf_printf(out, "%.*g", digits, number);
        if (strtod(buf_cstr(out), NULL) == number)
            break;
    }
    if (!strpbrk(buf_cstr(out), ".e"))
        buf_puts(out, ".0");
}

static void write_hex(struct buf *out, const unsigned char *bytes, size_t count)
{
    static const char digits[] = "0123456789abcdef";

    buf_puts(out, "\\x");
    for (size_t i = 0; i < count; i++) {
        buf_putc(out, digits[bytes[i] >> 4]);
        buf_putc(out, digits[bytes[i] & 0xF]);
    }
}

/* Moves past the pattern, in which 9 stands for any digit, if the text starts with it. */
static inline bool take(struct str *text, const char *pattern)
{
    size_t length = strlen(pattern);

    if (text->len < length)
        return false;
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i++) {
        char byte = text->ptr[i];

        if (pattern[i] == '9' ? byte < '0' || byte > '9' : byte != pattern[i])
            return false;
    }
    *text = (struct str){ text->ptr + length, text->len - length };
    return true;
}

/* A dash and two digits, from 1 to most. */
static inline bool take_part(struct str *text, int most)
{
    const char *part = text->ptr;

    if (!take(text, "-99"))
        return false;
    int number = (part[1] - '0') * 10 + (part[2] - '0');
    return number >= 1 && number <= most;
}

static bool is_iso_time(struct str text)
{
    if (!take(&text, "99:99"))
        return false;
    if (take(&text, ":99") && take(&text, ".9")) {
        while (take(&text, "9"))
            continue;
    }
    take(&text, " ");
    if (take(&text, "+99") || take(&text, "-99"))
        return text.len == 0 || ((take(&text, ":99") || take(&text, "99")) && text.len == 0);
    return text.len == 0 || str_is(text, "Z");
}

static bool is_iso_date(struct str text)
{
    if (!take(&text, "9999") || !take_part(&text, 12))
        return false;
    if (text.len && !take_part(&text, 31))
        return false;
    return text.len == 0 || ((take(&text, " ") || take(&text, "T")) && is_iso_time(text));
}

static struct str engine_text(sqlite3_value *cell)
{
    const char *text = (const char *)sqlite3_value_text(cell);

    return (struct str){ text, (size_t)sqlite3_value_bytes(cell) };
}

bool value_read(sqlite3_stmt *statement, int column, size_t room, struct buf *scratch,
                struct value *value)
{
    /* Unprotected, which is safe in a process of one thread. */
    sqlite3_value *cell = sqlite3_column_value(statement, column);
    int type = sqlite3_value_type(cell);

    *value = (struct value){ 0 };
    scratch->len = 0;
    if (type == SQLITE_INTEGER || type == SQLITE_TEXT) {
        value->text = engine_text(cell);
        if (type == SQLITE_TEXT)
            value->shape = is_iso_date(value->text) ? SHAPE_DATE : SHAPE_TEXT;
        else if (str_is(value->text, "0") || str_is(value->text, "1"))
            value->shape = SHAPE_BIT;
        else
            value->shape = SHAPE_INTEGER;
    } else if (type == SQLITE_FLOAT) {
        write_double(scratch, sqlite3_value_double(cell));
        *value = (struct value){ buf_str(scratch), SHAPE_REAL };
    } else if (type == SQLITE_BLOB) {
        size_t count = (size_t)sqlite3_column_bytes(statement, column);
        const unsigned char *bytes =
            count <= room / 2 ? sqlite3_column_blob(statement, column) : NULL;

        if (count && !bytes)
            return false;
        write_hex(scratch, bytes, count);
        *value = (struct value){ buf_str(scratch), SHAPE_BLOB };
    }
    /* The engine gives no text when it runs out of memory for it. */
    return type == SQLITE_NULL || (value->text.ptr && value->text.len <= room);
}

static bool only(unsigned shapes, unsigned allowed)
{
    return shapes && (shapes & ~allowed) == 0;
}

const char *value_type_name(const char *declared, unsigned shapes)
{
    if (declared && declared[0])
        return declared;
    if (only(shapes, SHAPES_WHOLE))
        return "INTEGER";
    if (only(shapes, SHAPES_NUMBER))
        return "REAL";
    if (only(shapes, SHAPES_TEXT))
        return "TEXT";
    return only(shapes, SHAPE_BLOB) ? "BLOB" : "ANY";
}

static enum db_kind declared_kind(const char *declared)
{
    static const struct {
        const char *part;
        enum db_kind kind;
    } kinds[] = {
        { "bool", DB_KIND_BOOLEAN }, { "date", DB_KIND_DATE },   { "timestamp", DB_KIND_DATE },
        { "int", DB_KIND_NUMBER },   { "real", DB_KIND_NUMBER }, { "floa", DB_KIND_NUMBER },
        { "doub", DB_KIND_NUMBER },  { "num", DB_KIND_NUMBER },  { "dec", DB_KIND_NUMBER },
    };

    for (size_t i = 0; declared && i < ARRAY_LEN(kinds); i++) {
        if (strcasestr(declared, kinds[i].part))
            return kinds[i].kind;
    }
    return DB_KIND_TEXT;
}

/* Any column may hold anything, so the values decide, where there are some. */
enum db_kind value_kind(const char *declared, unsigned shapes)
{
    enum db_kind kind = declared_kind(declared);

    if (!shapes || (kind == DB_KIND_BOOLEAN && only(shapes, SHAPE_BIT)))
        return kind;
    if (only(shapes, SHAPES_NUMBER))
        return DB_KIND_NUMBER;
    return only(shapes, SHAPE_DATE) ? DB_KIND_DATE : DB_KIND_TEXT;
}
