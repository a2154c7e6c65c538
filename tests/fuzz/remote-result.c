/* What a remote MCP server returns. The first line of the input names the columns that the guard
 * expects, with commas between; the rest is the result of a tool, or else a list of tools. */
#include "agent/db/remote/records.h"
#include "agent/db/remote/result.h"
#include "agent/db/remote/structure.h"
#include "agent/db/remote/tools.h"
#include "base/utf8.h"
#include "tests/fuzz/fuzz.h"

static const struct db_limits roomy = { 100000, 64 * MIB }, tight = { 2, 24 };

static void check_rows(const struct db_rows *rows, const struct db_limits *limits)
{
    size_t bytes = 0;

    for (size_t i = 0; i < rows->row_count * rows->column_count; i++) {
        struct str cell = rows->cells[i];

        assert(cell.ptr ? strlen(cell.ptr) == cell.len && utf8_valid(cell) : !cell.len);
        bytes += cell.len;
    }
    assert(rows->row_count <= limits->max_rows && bytes <= limits->max_bytes);
}

/* Under tighter limits the rows are the same as far as they go, and say if that is not far. */
static void compare_rows(const struct db_rows *whole, const struct db_rows *part)
{
    assert(part->column_count == whole->column_count && part->row_count <= whole->row_count);
    assert(part->row_count == whole->row_count || part->cut != DB_WHOLE);
    for (size_t i = 0; i < part->row_count * part->column_count; i++)
        assert(str_eq(part->cells[i], whole->cells[i]) &&
               !part->cells[i].ptr == !whole->cells[i].ptr);
}

/* No row is lost, and no value of one. */
static void compare_with_items(const struct db_rows *rows, const cJSON *items)
{
    size_t row = 0;

    JSON_EACH(item, items) {
        size_t sent = 0, kept = 0;

        JSON_EACH(value, item)
            sent += !cJSON_IsNull(value);
        for (size_t column = 0; column < rows->column_count; column++)
            kept += db_cell(rows, row, column).ptr != NULL;
        assert(row++ < rows->row_count && kept == sent);
    }
    assert(row == rows->row_count);
}

static void read_as_rows(struct arena *arena, const struct remote_payload *payload,
                         struct str names)
{
    struct db_request request = { .limits = roomy };
    struct str *columns = NULL, name;
    struct err err = { 0 };

    while (str_next(&names, ',', &name))
        *ARENA_PUSH(arena, columns, request.column_count) = arena_copy(arena, name);
    request.columns = columns;

    struct db_rows *whole = remote_result_read(arena, payload, &request, &err);
    if (!whole) {
        assert(err.code != ERR_NONE && err.message[0]);
        return;
    }
    check_rows(whole, &roomy);
    assert((whole->cut != DB_WHOLE) == payload->is_cut);
    /* A list of the columns is never taken for the rows. */
    if (payload->items == payload->header)
        assert(whole->row_count == 0);
    else
        compare_with_items(whole, payload->items);

    request.limits = tight;
    struct db_rows *part = remote_result_read(arena, payload, &request, &err);
    if (part) {
        check_rows(part, &tight);
        compare_rows(whole, part);
    } else {
        assert(err.code == ERR_TOO_LARGE);
    }
    db_rows_unref(part);
    db_rows_unref(whole);
}

static void write_structure(remote_writer write, const struct remote_subject *subject)
{
    struct collector collector;
    struct err err;

    collector_start(&collector, &(struct db_request){ .limits = roomy });
    write(&collector, subject);

    struct db_rows *rows = collector_take(&collector, &err);
    check_rows(rows, &roomy);
    db_rows_unref(rows);
}

static void read_as_structure(struct arena *arena, const struct remote_payload *payload,
                              enum db_engine engine)
{
    static const remote_writer writers[] = { remote_write_columns, remote_write_indexes,
                                             remote_write_foreign_keys, remote_write_about };
    const struct remote_table table = { STR(""), STR("orders"), STR("") };
    struct remote_listing listing = { engine, STR("public") };
    struct remote_subject subject = { &listing, &table, 0, payload, arena };
    struct err err;

    for (size_t i = 0; i < ARRAY_LEN(writers); i++)
        write_structure(writers[i], &subject);
    if (remote_listing_add(&listing, payload->items, false, &err))
        remote_listing_sort(&listing);
    for (size_t i = 0; i < listing.count; i++) {
        subject.table = &listing.tables[i];

        const struct remote_table *found =
            remote_listing_find(&listing, subject.table->schema, subject.table->name);
        assert(!found || found == subject.table);
        write_structure(remote_write_table, &subject);
    }
    arena_free(&listing.arena);
}

/* Whatever the tools are called, a call to one is JSON, and its headers' names are words. */
static void read_as_tools(struct arena *arena, const cJSON *list, const char *query_tool)
{
    const struct str values[REMOTE_ROLE_COUNT] = { STR("SELECT '\"'"), STR("t"), STR("s") };
    struct remote_tool tools[REMOTE_JOB_COUNT];
    const cJSON **definitions = NULL;
    size_t count = 0;
    struct err err;

    JSON_EACH(tool, list)
        *ARENA_PUSH(arena, definitions, count) = tool;
    if (!remote_tools_choose(definitions, count,
                             &(struct db_remote_config){ .query_tool = query_tool }, tools, &err))
        return;
    for (size_t job = 0; job < REMOTE_JOB_COUNT; job++) {
        struct mcp_client_request call = remote_tool_call(arena, &tools[job], values, 1001);

        assert(json_parse(arena, arena_printf(arena, "{%s}", call.members.ptr), &err));
        for (size_t i = 0; i < call.header_count; i++)
            assert(!strpbrk(call.headers[i].name.ptr, "\r\n: "));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    struct remote_payload payload, plain;
    struct str names, text;
    struct err err = { 0 };

    str_cut(fuzz_input(data, size), '\n', &names, &text);

    const cJSON *result = exact_json_parse(&arena, text, &err);
    if (result && remote_payload_read(&arena, result, &payload, &err)) {
        read_as_rows(&arena, &payload, names);
        read_as_structure(&arena, &payload, size % 3);
        if (remote_records_read(&arena, &payload, &plain, &err))
            read_as_rows(&arena, &plain, names);
    } else {
        assert(err.code != ERR_NONE && err.message[0]);
    }
    read_as_tools(&arena, json_get(result, "tools"), names.len ? "run" : NULL);
    arena_free(&arena);
    return 0;
}
