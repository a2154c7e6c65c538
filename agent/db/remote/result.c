/* Rows that come as objects have been through a hash table, which may have merged columns of one
 * name, moved those named by a number to the front, or dropped NULLs. The columns that the guard
 * expects put that right, or show that it cannot be. */
#include "agent/db/remote/result.h"

#include <ctype.h>

#include "agent/db/collector.h"
#include "base/map.h"

#define UNNAMED "?column?"

struct layout {
    struct arena *arena;
    struct str *names;
    size_t count;
    struct map places; /* From a key to its entry in names. */
    bool has_nulls;
};

/* What the values of a column have been so far. */
enum {
    SEEN_NUMBER = 1,
    SEEN_DIGITS = 2, /* A number in a string, as drivers send those that a double would round. */
    SEEN_DATE = 4,
    SEEN_BOOLEAN = 8,
    SEEN_TEXT = 16,
};

static void index_names(struct layout *layout)
{
    layout->places = (struct map){ 0 };
    for (size_t i = 0; i < layout->count; i++)
        *map_at(layout->arena, &layout->places, layout->names[i]) = &layout->names[i];
}

static bool read_header(struct layout *layout, const cJSON *header)
{
    JSON_EACH(column, header) {
        struct str name = json_str(cJSON_IsObject(column) ? remote_member(column, "name") : column);

        if (!name.ptr)
            return false;
        *ARENA_PUSH(layout->arena, layout->names, layout->count) = name;
    }
    return layout->count <= REMOTE_MAX_COLUMNS;
}

static bool ask_for_aliases(struct err *err)
{
    return err_hint(err, "Give each column a name of its own with AS.");
}

static bool gather_keys(struct layout *layout, const cJSON *rows, struct err *err)
{
    JSON_EACH(row, rows) {
        if (!cJSON_IsObject(row))
            return remote_payload_unreadable(err);
        JSON_EACH(cell, row) {
            void **last_row = map_at(layout->arena, &layout->places, str_of(cell->string));

            if (*last_row == row) {
                err_set(err, ERR_SQL, "the MCP server sent two columns of the same name");
                return ask_for_aliases(err);
            }
            if (!*last_row)
                *ARENA_PUSH(layout->arena, layout->names, layout->count) = str_of(cell->string);
            *last_row = (void *)row;
            layout->has_nulls |= cJSON_IsNull(cell);
            if (layout->count > REMOTE_MAX_COLUMNS)
                return remote_payload_unreadable(err);
        }
    }
    return true;
}

static bool is_digits(struct str text)
{
    return text.len && strspn(text.ptr, "0123456789") == text.len;
}

/* Moves into ordered the keys that spell an expected name, or only the numbers among them. */
static size_t place_by_name(struct layout *layout, const struct db_request *request,
                            bool only_numbers, struct str *ordered)
{
    size_t placed = 0;

    for (size_t i = 0; i < request->column_count; i++) {
        struct str wanted = request->columns[i];

        for (size_t k = 0; k < layout->count && !ordered[i].ptr; k++) {
            struct str *key = &layout->names[k];

            if (key->ptr && str_eq_nocase(*key, wanted) && (!only_numbers || is_digits(wanted))) {
                ordered[i] = *key;
                *key = (struct str){ 0 };
                placed++;
            }
        }
    }
    return placed;
}

static bool expects_distinct_names(const struct db_request *request)
{
    for (size_t i = 0; i < request->column_count; i++) {
        for (size_t k = 0; k < i; k++) {
            if (str_eq_nocase(request->columns[i], request->columns[k]))
                return false;
        }
        if (!request->columns[i].len)
            return false;
    }
    return true;
}

/* The keys, each at the place of its name, if all have one. The rest were NULL in every row. */
static bool arrange_by_name(struct layout *layout, const struct db_request *request)
{
    struct layout trial = *layout;
    struct str *ordered = ARENA_NEW(layout->arena, struct str, request->column_count);

    if (!expects_distinct_names(request) ||
        (layout->count < request->column_count && layout->has_nulls))
        return false;
    trial.names = ARENA_NEW(layout->arena, struct str, layout->count);
    for (size_t i = 0; i < layout->count; i++)
        trial.names[i] = layout->names[i];
    if (place_by_name(&trial, request, false, ordered) != layout->count)
        return false;
    for (size_t i = 0; i < request->column_count; i++)
        ordered[i] = ordered[i].ptr ? ordered[i] : request->columns[i];
    layout->names = ordered;
    layout->count = request->column_count;
    return true;
}

static bool arrange(struct layout *layout, const struct db_request *request, struct err *err)
{
    if (!request->column_count || layout->count > request->column_count ||
        arrange_by_name(layout, request))
        return true;
    if (layout->count < request->column_count) {
        err_set(err, ERR_SQL,
                "the query has %zu columns, but the MCP server sent %zu: it merges columns that "
                "have the same name",
                request->column_count, layout->count);
        return ask_for_aliases(err);
    }

    struct str *ordered = ARENA_NEW(layout->arena, struct str, layout->count);
    place_by_name(layout, request, true, ordered);
    for (size_t i = 0, next = 0; i < layout->count; i++) {
        while (!ordered[i].ptr)
            ordered[i] = layout->names[next++];
    }
    layout->names = ordered;
    return true;
}

static bool lay_out(struct layout *layout, const struct remote_payload *payload,
                    const struct db_request *request, struct err *err)
{
    const cJSON *first = json_first(payload->items);

    if (cJSON_IsObject(first) && !gather_keys(layout, payload->items, err))
        return false;
    /* Only its keys tell a lone row from some other message. */
    if (payload->is_lone)
        return (layout->count && layout->count == request->column_count &&
                arrange_by_name(layout, request)) ||
               remote_payload_unreadable(err);
    if (cJSON_IsObject(first))
        return arrange(layout, request, err);
    if (!read_header(layout, payload->header) || (first && !layout->count))
        return remote_payload_unreadable(err);
    for (size_t i = 0; !json_first(payload->header) && i < request->column_count; i++)
        *ARENA_PUSH(layout->arena, layout->names, layout->count) =
            request->columns[i].len ? request->columns[i] : STR(UNNAMED);
    return true;
}

static bool looks_like_date(struct str text)
{
    static const char shape[] = "0000-00-00";

    for (size_t i = 0; i < strlen(shape); i++) {
        if (i == text.len || (isdigit((unsigned char)text.ptr[i]) ? '0' : text.ptr[i]) != shape[i])
            return false;
    }
    return strspn(text.ptr, "0123456789-+:.TZ ") == text.len;
}

/* A leading zero marks a code rather than an amount. */
static bool looks_like_number(struct str text)
{
    struct str whole, fraction;
    bool has_point = str_cut(str_from(text, str_starts(text, STR("-"))), '.', &whole, &fraction);

    return is_digits(whole) && (whole.len == 1 || whole.ptr[0] != '0') &&
           (!has_point || is_digits(fraction));
}

static struct str read_cell(struct arena *arena, const cJSON *value, unsigned *seen)
{
    struct str text = exact_json_text(value);
    struct buf json = { 0 };

    if (cJSON_IsNull(value))
        return text;
    if (cJSON_IsBool(value)) {
        *seen |= SEEN_BOOLEAN;
        return cJSON_IsTrue(value) ? STR("true") : STR("false");
    }
    if (text.ptr) {
        *seen |= cJSON_IsRaw(value)        ? SEEN_NUMBER
                 : looks_like_number(text) ? SEEN_DIGITS
                 : looks_like_date(text)   ? SEEN_DATE
                                           : SEEN_TEXT;
        return text;
    }
    *seen |= SEEN_TEXT;
    json_write_node(&json, value);
    text = arena_copy(arena, buf_str(&json));
    buf_free(&json);
    return text;
}

static bool read_row(const struct layout *layout, const cJSON *row, struct str *cells,
                     unsigned *seen)
{
    size_t at = 0;

    memset(cells, 0, layout->count * sizeof(*cells));
    if (!cJSON_IsObject(row) && (size_t)cJSON_GetArraySize(row) != layout->count)
        return false;
    JSON_EACH(value, row) {
        const struct str *name = cJSON_IsObject(row)
                                     ? map_get(&layout->places, str_of(value->string))
                                     : &layout->names[at++];

        if (!name)
            return false;
        cells[name - layout->names] = read_cell(layout->arena, value, &seen[name - layout->names]);
    }
    return true;
}

static enum db_kind kind_of(unsigned seen)
{
    if (seen && !(seen & ~(SEEN_NUMBER | SEEN_DIGITS)))
        return DB_KIND_NUMBER;
    return seen == SEEN_DATE ? DB_KIND_DATE : seen == SEEN_BOOLEAN ? DB_KIND_BOOLEAN : DB_KIND_TEXT;
}

static bool collect(struct collector *collector, const struct layout *layout, const cJSON *items)
{
    struct db_rows *rows = collector->rows;
    struct str *cells = ARENA_NEW(layout->arena, struct str, layout->count + 1);
    unsigned *seen = ARENA_NEW(layout->arena, unsigned, layout->count + 1);

    JSON_EACH(row, items) {
        size_t bytes = 0;

        if (!layout->count || rows->row_count * layout->count > JSON_MAX_VALUES ||
            !read_row(layout, row, cells, seen))
            return false;
        for (size_t i = 0; i < layout->count; i++)
            bytes += cells[i].len;
        if (!collector_admit(collector, bytes))
            break;
        for (size_t i = 0; i < layout->count; i++)
            collector_add(collector, cells[i]);
    }
    rows->column_count = layout->count;
    rows->columns = ARENA_NEW(&rows->arena, struct db_column, layout->count);
    for (size_t i = 0; i < layout->count; i++)
        rows->columns[i] = (struct db_column){ arena_copy(&rows->arena, layout->names[i]), STR(""),
                                               kind_of(seen[i]) };
    return true;
}

struct db_rows *remote_result_read(struct arena *scratch, const struct remote_payload *payload,
                                   const struct db_request *request, struct err *err)
{
    struct layout layout = { scratch };
    struct remote_payload empty = { .header = payload->header, .is_cut = payload->is_cut };
    struct collector collector;

    if (remote_payload_has_null_rows(payload))
        payload = &empty;
    /* That is a description of the columns, with the rows under some name that is not known. */
    if (payload->items == payload->header) {
        remote_payload_unreadable(err);
        return NULL;
    }
    if (!lay_out(&layout, payload, request, err))
        return NULL;
    index_names(&layout);
    collector_start(&collector, request);
    if (!collect(&collector, &layout, payload->items)) {
        collector_discard(&collector);
        remote_payload_unreadable(err);
        return NULL;
    }
    if (payload->is_cut && collector.rows->cut == DB_WHOLE)
        collector.rows->cut = DB_CUT_AT_ROWS;
    return collector_take(&collector, err);
}
