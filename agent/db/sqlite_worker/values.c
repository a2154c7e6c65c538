#include "agent/db/sqlite_worker/values.h"

#include <float.h>
#include <math.h>

#include "agent/db/hex.h"
#include "base/wire.h"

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
    if (text.len == 0)
        return true;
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

struct value {
    struct str text; /* A NULL ptr, with a shape, if it was not worth writing or memory ran out. */
    unsigned shape;  /* 0 for NULL. */
};

static struct str blob_text(sqlite3_value *cell, size_t room, struct buf *scratch)
{
    size_t count = (size_t)sqlite3_value_bytes(cell);
    const char *bytes = count <= room / 2 ? sqlite3_value_blob(cell) : NULL;

    if (count && !bytes)
        return (struct str){ 0 };
    scratch->len = 0;
    db_write_hex(scratch, (struct str){ bytes, count });
    return buf_str(scratch);
}

static struct value read_value(sqlite3_value *cell, unsigned seen, size_t room, struct buf *scratch)
{
    struct str text;

    switch (sqlite3_value_type(cell)) {
    case SQLITE_TEXT:
        text = engine_text(cell);
        /* After other text, a date changes nothing. */
        return (struct value){ text, !(seen & SHAPE_TEXT) && is_iso_date(text) ? SHAPE_DATE
                                                                               : SHAPE_TEXT };
    case SQLITE_INTEGER:
        text = engine_text(cell);
        return (struct value){ text,
                               str_is(text, "0") || str_is(text, "1") ? SHAPE_BIT : SHAPE_INTEGER };
    case SQLITE_FLOAT:
        scratch->len = 0;
        write_double(scratch, sqlite3_value_double(cell));
        return (struct value){ buf_str(scratch), SHAPE_REAL };
    case SQLITE_BLOB:
        return (struct value){ blob_text(cell, room, scratch), SHAPE_BLOB };
    default:
        return (struct value){ 0 };
    }
}

bool values_add_row(struct buf *message, sqlite3_stmt *statement, int column_count,
                    struct value_shapes *shapes, size_t *room, struct buf *scratch)
{
    size_t row_start = message->len, left = *room;

    for (int i = 0; i < column_count; i++) {
        /* An unprotected value, which is safe in a process of one thread. */
        struct value value =
            read_value(sqlite3_column_value(statement, i), shapes[i].kept, left, scratch);

        if (value.text.len > left || (value.shape && !value.text.ptr)) {
            message->len = row_start;
            return false;
        }
        wire_put_terminated(message, value.text);
        left -= value.text.len;
        shapes[i].last = value.shape;
    }
    for (int i = 0; i < column_count; i++)
        shapes[i].kept |= shapes[i].last;
    *room = left;
    return true;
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
