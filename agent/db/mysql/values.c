#include "agent/db/mysql/values.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>

#include "agent/db/hex.h"

#define BINARY_CHARSET 63
#define NO_FIXED_SCALE 31

static const struct type {
    const char *name;
    enum db_kind kind;
    const char *binary_name; /* For types that hold either text or bytes. */
} types[UINT8_MAX + 1] = {
    [MYSQL_TYPE_TINY] = { "tinyint", DB_KIND_NUMBER },
    [MYSQL_TYPE_SHORT] = { "smallint", DB_KIND_NUMBER },
    [MYSQL_TYPE_INT24] = { "mediumint", DB_KIND_NUMBER },
    [MYSQL_TYPE_LONG] = { "int", DB_KIND_NUMBER },
    [MYSQL_TYPE_LONGLONG] = { "bigint", DB_KIND_NUMBER },
    [MYSQL_TYPE_NEWDECIMAL] = { "decimal", DB_KIND_NUMBER },
    [MYSQL_TYPE_FLOAT] = { "float", DB_KIND_NUMBER },
    [MYSQL_TYPE_DOUBLE] = { "double", DB_KIND_NUMBER },
    [MYSQL_TYPE_BIT] = { "bit", DB_KIND_NUMBER },
    [MYSQL_TYPE_YEAR] = { "year", DB_KIND_NUMBER },
    [MYSQL_TYPE_DATE] = { "date", DB_KIND_DATE },
    [MYSQL_TYPE_DATETIME] = { "datetime", DB_KIND_DATE },
    [MYSQL_TYPE_TIMESTAMP] = { "timestamp", DB_KIND_DATE },
    [MYSQL_TYPE_TIME] = { "time" },
    [MYSQL_TYPE_JSON] = { "json" },
    [MYSQL_TYPE_NULL] = { "null" },
    [MYSQL_TYPE_STRING] = { "char", DB_KIND_TEXT, "binary" },
    [MYSQL_TYPE_VAR_STRING] = { "varchar", DB_KIND_TEXT, "varbinary" },
    [MYSQL_TYPE_GEOMETRY] = { "geometry", DB_KIND_TEXT, "geometry" },
};

static const struct type *type_of(const MYSQL_FIELD *field)
{
    static const struct type other = { "text", DB_KIND_TEXT, "blob" };
    const struct type *type = &types[(uint8_t)field->type];

    return type->name ? type : &other;
}

static bool holds_bytes(const MYSQL_FIELD *field)
{
    return field->charsetnr == BINARY_CHARSET && type_of(field)->binary_name;
}

void my_read_columns(struct collector *collector, MYSQL_RES *result)
{
    struct db_rows *rows = collector->rows;
    const MYSQL_FIELD *fields = mysql_fetch_fields(result);

    rows->column_count = mysql_num_fields(result);
    rows->columns = ARENA_NEW(&rows->arena, struct db_column, rows->column_count);
    for (size_t i = 0; i < rows->column_count; i++) {
        const struct type *type = type_of(&fields[i]);

        rows->columns[i] = (struct db_column){
            arena_copy(&rows->arena, str_of(fields[i].name)),
            str_of(holds_bytes(&fields[i]) ? type->binary_name : type->name),
            type->kind,
        };
    }
}

/* Once for each result. */
static void warn(struct db_rows *rows, const MYSQL_FIELD *field, const char *words)
{
    for (size_t i = 0; i < rows->warning_count; i++) {
        if (str_ends(rows->warnings[i], str_of(words)))
            return;
    }
    *ARENA_PUSH(&rows->arena, rows->warnings, rows->warning_count) =
        arena_printf(&rows->arena, "\"%s\" %s", field->name, words);
}

/* Whether all six digits are in use, or so many come before the point that cents may be lost. */
static bool looks_rounded(struct str number)
{
    size_t digits = 0, whole_digits = 0;
    bool is_fraction = false;

    for (size_t i = 0; i < number.len; i++) {
        char c = number.ptr[i];

        if (c == 'e')
            return digits >= FLT_DIG || !str_starts(str_from(number, i), STR("e-"));
        is_fraction |= c == '.';
        if (isdigit((unsigned char)c) && (digits || c != '0')) {
            digits++;
            whole_digits += !is_fraction;
        }
    }
    return digits >= FLT_DIG || whole_digits + strlen("99") > FLT_DIG;
}

/* A table's BIT column comes as its bytes. A computed one comes as bytes or as digits, by the plan,
 * and nothing says which. Mostly only one reading fits its width. */
static void write_bits(struct buf *out, struct db_rows *rows, const MYSQL_FIELD *field,
                       struct str cell)
{
    uint64_t as_bytes = 0, as_digits;

    for (size_t i = 0; i < cell.len; i++)
        as_bytes = as_bytes << 8 | (unsigned char)cell.ptr[i];

    bool is_stored = field->org_table_length && !(field->flags & BINARY_FLAG);
    bool may_be_digits = str_to_u64(cell, &as_digits);
    bool may_be_bytes = cell.len == (field->length + 7) / 8 &&
                        (field->length >= 64 || as_bytes >> field->length == 0);
    if (!may_be_digits || (may_be_bytes && is_stored)) {
        buf_printf(out, "%" PRIu64, as_bytes);
        return;
    }
    buf_add(out, cell);
    if (may_be_bytes)
        warn(rows, field,
             "is a computed BIT value, which can be read in two ways and may be wrong here. Select "
             "CAST(… AS UNSIGNED) instead.");
}

static struct str spell(struct buf *scratch, struct db_rows *rows, const MYSQL_FIELD *field,
                        struct str cell)
{
    scratch->len = 0;
    if (field->type == MYSQL_TYPE_BIT) {
        write_bits(scratch, rows, field, cell);
        return buf_str(scratch);
    }
    if (holds_bytes(field)) {
        db_write_hex(scratch, cell);
        return buf_str(scratch);
    }
    if (field->type == MYSQL_TYPE_FLOAT && field->decimals >= NO_FIXED_SCALE && looks_rounded(cell))
        warn(rows, field,
             "is a FLOAT, which the server rounds to six digits as it sends it. Select "
             "CAST(… AS DOUBLE) for all that is stored.");
    /* ZEROFILL is a way of showing a number, and no part of it. */
    while (field->flags & ZEROFILL_FLAG && cell.len > 1 && cell.ptr[0] == '0' && cell.ptr[1] != '.')
        cell = str_from(cell, 1);
    return cell;
}

bool my_read_row(struct collector *collector, MYSQL_RES *result, MYSQL_ROW row)
{
    const MYSQL_FIELD *fields = mysql_fetch_fields(result);
    const unsigned long *lengths = mysql_fetch_lengths(result);
    size_t count = collector->rows->column_count, bytes = 0;
    struct buf scratch = { 0 };

    for (size_t i = 0; i < count; i++)
        bytes += row[i] && holds_bytes(&fields[i]) ? 2 + 2 * lengths[i] : lengths[i];
    if (!collector_admit(collector, bytes))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct str cell = { row[i], lengths[i] };

        collector_add(collector,
                      cell.ptr ? spell(&scratch, collector->rows, &fields[i], cell) : cell);
    }
    buf_free(&scratch);
    return true;
}
