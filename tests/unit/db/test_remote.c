/* The shapes in which MCP servers send rows, and the bounds on them. */
#include "agent/db/remote/listing.h"
#include "agent/db/remote/remote.h"
#include "agent/db/remote/result.h"
#include "agent/db/remote/tools.h"
#include "base/json_write.h"
#include "tests/unit/db/remote_rig.h"
#include "tests/unit/db/rig.h"

static const cJSON *parse(const char *json)
{
    struct err err;
    const cJSON *value = exact_json_parse(&rig.arena, str_of(json), &err);

    assert_non_null(value);
    return value;
}

/* Reads the text as a tool's only block. Gives the rows as rig_run does, or the error's message. */
static const char *read_block(const char *expected_columns, const char *text)
{
    struct db_request *request = rig_request("");
    struct str names = str_of(expected_columns), *columns = NULL, name;
    struct remote_payload payload;
    struct buf result = { 0 };
    struct err err;

    while (str_next(&names, ',', &name))
        *ARENA_PUSH(&rig.arena, columns, request->column_count) = name;
    request->columns = columns;
    buf_puts(&result, "{\"content\":[{\"text\":");
    json_write_str(&result, str_of(text));
    buf_puts(&result, "}]}");

    db_rows_unref(rig.rows);
    rig.rows = remote_payload_read(&rig.arena, parse(buf_cstr(&result)), &payload, &err)
                   ? remote_result_read(&rig.arena, &payload, request, &err)
                   : NULL;
    buf_free(&result);
    return rig.rows ? rig_cells() : rig_printf("%s", err.message);
}

static void assert_unreadable(const char *expected_columns, const char *text)
{
    assert_str_has(str_of(read_block(expected_columns, text)), "cannot read");
}

/* Items with commas between, each of them its number between two texts. */
static const char *list(size_t count, const char *before, const char *after)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < count; i++)
        buf_printf(&text, "%s%s%zu%s", i ? "," : "", before, i, after);

    const char *kept = rig_printf("%s", buf_cstr(&text));
    buf_free(&text);
    return kept;
}

TEST(a_description_of_the_columns_is_not_taken_for_rows)
{
    const char *columns = "\"columns\":[{\"name\":\"a\",\"type\":\"int\"},{\"name\":\"b\"}]";

    assert_string_equal(read_block("a,b", rig_printf("{%s,\"rows\":null}", columns)), "");
    assert_string_equal(rig_columns(), "a::text,b::text");
    assert_unreadable("a,b", rig_printf("{%s,\"tuples\":[[1,2]]}", columns));
}

TEST(a_lone_row_is_known_by_its_keys)
{
    assert_string_equal(read_block("n,data", "{\"data\":\"x\",\"n\":5}"), "5|x");
    assert_unreadable("n", "{\"status\":\"ok\"}");
    assert_unreadable("n,m", "{\"n\":5}");
    assert_unreadable("", "{}");
}

TEST(a_repeated_key_loses_no_value)
{
    assert_str_has(str_of(read_block("", "[{\"n\":1,\"n\":2}]")), "same name");
}

TEST(rows_must_fit_their_header)
{
    assert_string_equal(read_block("", "{\"columns\":[\"a\",\"b\"],\"rows\":[[1,null]]}"),
                        "1|NULL");
    assert_unreadable("", "{\"columns\":[\"a\",\"b\"],\"rows\":[[1]]}");
    assert_unreadable("", "{\"columns\":[\"a\"],\"rows\":[[1,2]]}");
    assert_unreadable("", "{\"columns\":[\"a\"],\"rows\":[[1],{\"b\":2}]}");
    assert_unreadable("", "{\"columns\":[7],\"rows\":[[1]]}");
    assert_unreadable("", "[{\"a\":1},[2]]");
    assert_unreadable("", "[[1]]");
}

TEST(width_and_wrapping_are_bounded)
{
    read_block("", rig_printf("[{%s}]", list(REMOTE_MAX_COLUMNS, "\"c", "\":1")));
    assert_int_equal(rig.rows->column_count, REMOTE_MAX_COLUMNS);
    assert_unreadable("", rig_printf("[{%s}]", list(REMOTE_MAX_COLUMNS + 1, "\"c", "\":1")));
    assert_unreadable("", rig_printf("{\"columns\":[%s],\"rows\":[]}",
                                     list(REMOTE_MAX_COLUMNS + 1, "\"c", "\"")));
    /* Each row has a key of its own, so a small reply would spread into a vast table. */
    assert_unreadable("", rig_printf("[%s]", list(REMOTE_MAX_COLUMNS, "{\"c", "\":1}")));
    assert_unreadable("", "{\"data\":{\"data\":{\"data\":{\"data\":{\"data\":{\"data\":[]}}}}}}");
}

TEST(a_listing_is_bounded)
{
    const cJSON *many = parse(rig_printf("[%s]", list(10000, "\"t", "\"")));
    const cJSON *wordy = parse(rig_printf("[{\"name\":\"t\",\"comment\":\"%*s\"}]", 1000000, ""));
    struct remote_listing listing = { DB_SQLITE };
    size_t pages = 0;
    struct err err;

    while (remote_listing_add(&listing, many, false, &err))
        pages++;
    assert_int_equal(pages, 2);
    arena_free(&listing.arena);
    for (listing = (struct remote_listing){ DB_SQLITE }, pages = 0;
         remote_listing_add(&listing, wordy, false, &err);)
        pages++;
    assert_int_equal(pages, 33);
    assert_int_equal(err.code, ERR_TOO_LARGE);
    arena_free(&listing.arena);
}

TEST(a_tools_own_maximum_is_a_cut)
{
    const cJSON *limit = parse("{\"limit\":{\"maximum\":2.0}}")->child;
    struct remote_tool tool = { STR("query"), { [REMOTE_LIMIT] = limit } };

    assert_str(remote_tool_call(&rig.arena, &tool, (struct str[REMOTE_ROLE_COUNT]){ 0 }, 9).members,
               "\"arguments\":{\"limit\":2}");
    assert_true(remote_tool_may_have_cut(&tool, 9, parse("[1,2]")));
    assert_false(remote_tool_may_have_cut(&tool, 9, parse("[1]")));
    tool.parameters[REMOTE_CURSOR] = limit;
    assert_false(remote_tool_may_have_cut(&tool, 9, parse("[1,2]")));
}

TEST(tables_are_found_after_the_server_is_asked_anew)
{
    const char *about = REMOTE_ASK_ABOUT "[{\"name\":\"orders\"}]";

    rig_open((struct db_config){ rig.url, .remote.dialect = "sqlite" });

    const char *columns = rig_query(about);
    assert_str_has(str_of(columns), "orders");
    rig_describe(DB_DESCRIBE_VERSION);
    assert_string_equal(rig_query(about), columns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_description_of_the_columns_is_not_taken_for_rows),
        cmocka_unit_test(a_lone_row_is_known_by_its_keys),
        cmocka_unit_test(a_repeated_key_loses_no_value),
        cmocka_unit_test(rows_must_fit_their_header),
        cmocka_unit_test(width_and_wrapping_are_bounded),
        cmocka_unit_test(a_listing_is_bounded),
        cmocka_unit_test(a_tools_own_maximum_is_a_cut),
        cmocka_unit_test(tables_are_found_after_the_server_is_asked_anew),
    };

    /* What sets it also puts Node on the PATH. */
    if (!getenv("ASSAY_TEST_POSTGRES"))
        return TEST_SKIPPED;
    return cmocka_run_group_tests(tests, remote_rig_set_up, remote_rig_tear_down);
}
