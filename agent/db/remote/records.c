#include "agent/db/remote/records.h"

#include <ctype.h>

#include "agent/db/remote/result.h"

enum {
    RECORD,
    /* How each cell starts as JSON, which tells numbers and booleans from text. */
    INITIALS,
    /* A JSON array, in the first row alone. */
    NAMES,
};

struct str remote_records_query(struct arena *arena, struct str sql, size_t limit)
{
    return arena_printf(
        arena,
        "SELECT ROW(q.*)::text AS record,"
        " (SELECT string_agg(left(value::text, 1), '') FROM json_each(row_to_json(q.*)))"
        " AS initials, CASE WHEN row_number() OVER () = 1 THEN"
        " (SELECT json_agg(name)::text FROM json_object_keys(row_to_json(q.*)) name) END AS names"
        " FROM (\n%.*s\n) q LIMIT %zu",
        STR_ARG(sql), limit);
}

/* Takes a field and the mark that ends it, and writes it at *room. NULL has no text at all. */
static bool take_field(struct str *rest, char end, char **room, const char **field)
{
    bool quoted = false;
    size_t at = 0;
    char *to = *room;

    for (; at < rest->len && (quoted || rest->ptr[at] != end); at++) {
        char c = rest->ptr[at];

        if (quoted && at + 1 < rest->len && (c == '\\' || (c == '"' && rest->ptr[at + 1] == '"')))
            *to++ = rest->ptr[++at];
        else if (c == '"')
            quoted = !quoted;
        else
            *to++ = c;
    }
    if (at == rest->len)
        return false;
    *to++ = '\0';
    *field = at ? *room : NULL;
    *room = to;
    *rest = str_from(*rest, at + 1);
    return true;
}

static int type_of(const char *field, char initial)
{
    struct str text = str_of(field);

    if (!field)
        return cJSON_NULL;
    if (initial == 't' && str_is(text, "t"))
        return cJSON_True;
    if (initial == 'f' && str_is(text, "f"))
        return cJSON_False;
    if (initial == '-' || isdigit((unsigned char)initial) ||
        str_in_list(" NaN Infinity -Infinity ", text))
        return cJSON_Raw;
    return cJSON_String;
}

static bool read_record(struct arena *arena, struct str record, struct str initials, cJSON *row)
{
    cJSON *cells = ARENA_NEW(arena, cJSON, initials.len);
    char *room = ARENA_NEW(arena, char, record.len);
    struct str rest = str_from(record, 1);

    *row = (cJSON){ .type = cJSON_Array, .child = cells };
    for (size_t i = 0; i < initials.len; i++) {
        bool is_last = i + 1 == initials.len;
        const char *field;

        if (!take_field(&rest, is_last ? ')' : ',', &room, &field))
            return false;
        cells[i] = (cJSON){ .next = is_last ? NULL : &cells[i + 1],
                            .type = type_of(field, initials.ptr[i]),
                            .valuestring = (char *)field };
    }
    return initials.len && !rest.len && str_starts(record, STR("("));
}

static bool read_records(struct arena *arena, const struct db_rows *rows,
                         struct remote_payload *plain, struct err *err)
{
    cJSON *list = ARENA_NEW(arena, cJSON, 1);
    cJSON **link = &list->child;
    size_t values = 0;

    list->type = cJSON_Array;
    plain->items = list;
    if (rows->row_count && !(plain->header = json_parse(arena, db_cell(rows, 0, NAMES), err)))
        return remote_payload_unreadable(err);
    for (size_t row = 0; row < rows->row_count; row++) {
        struct str initials = db_cell(rows, row, INITIALS);

        values += initials.len;
        if (values > JSON_MAX_VALUES)
            return err_set(err, ERR_TOO_LARGE, "the MCP server sent more than %zu values",
                           (size_t)JSON_MAX_VALUES);
        *link = ARENA_NEW(arena, cJSON, 1);
        if (!read_record(arena, db_cell(rows, row, RECORD), initials, *link)) {
            err_set(err, ERR_UNAVAILABLE, "the MCP server cut or changed a row");
            return err_hint(err, "Raise its limit on the size of a value, or select less.");
        }
        link = &(*link)->next;
    }
    return true;
}

bool remote_records_read(struct arena *arena, const struct remote_payload *records,
                         struct remote_payload *plain, struct err *err)
{
    const struct str columns[] = { STR("record"), STR("initials"), STR("names") };
    struct db_request request = { .limits = { SIZE_MAX, SIZE_MAX },
                                  .columns = columns,
                                  .column_count = ARRAY_LEN(columns) };
    struct db_rows *rows = remote_result_read(arena, records, &request, err);

    *plain = (struct remote_payload){ .is_cut = records->is_cut };
    bool ok = rows && read_records(arena, rows, plain, err);
    db_rows_unref(rows);
    return ok;
}
