#include "tests/unit/test.h"

#include "base/json.h"
#include "base/json_write.h"
#include "base/map.h"
#include "base/nearest.h"
#include "base/utf8.h"
#include "base/wire.h"

TEST(numbers_are_digits_only)
{
    uint64_t value = 0;

    assert_true(str_to_u64(STR("18446744073709551615"), &value));
    assert_true(value == UINT64_MAX);
    assert_false(str_to_u64(STR("18446744073709551616"), &value));
    assert_false(str_to_u64(STR(""), &value));
    assert_false(str_to_u64(STR("-1"), &value));
    assert_false(str_to_u64(STR("1 "), &value));
}

TEST(written_json_is_always_valid)
{
    struct buf out = { 0 };

    buf_putc(&out, '{');
    json_put_str(&out, "a", STR("q\"\\\n\0é\xFF"));
    json_put_int(&out, "b", -3);
    buf_putc(&out, '}');
    assert_str(buf_str(&out), "{\"a\":\"q\\\"\\\\\\n\\u0000é" UTF8_REPLACEMENT "\",\"b\":-3}");
    buf_free(&out);
}

TEST(json_is_escaped_at_every_place_and_length)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    static const char *const escapes[][2] = {
        { "", "" },
        { "\"", "\\\"" },
        { "\\", "\\\\" },
        { "\x1F", "\\u001f" },
        { "\x80", UTF8_REPLACEMENT },
    };
    struct arena arena = { 0 };
    struct buf out = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(escapes); i++) {
        for (int before = 0; before < 40; before++) {
            for (int after = 0; after < 40; after++) {
                struct str texts[2] = { arena_printf(&arena, "%.*s%s%.*s", before, letters,
                                                     escapes[i][0], after, letters) };

                out.len = 0;
                json_write_strs(&out, texts, 2);
                assert_str(buf_str(&out), arena_printf(&arena, "[\"%.*s%s%.*s\",null]", before,
                                                       letters, escapes[i][1], after, letters)
                                              .ptr);
            }
        }
    }
    buf_free(&out);
    arena_free(&arena);
}

TEST(parsed_json_loses_no_text)
{
    struct arena arena = { 0 };
    struct err err;
    const cJSON *root = json_parse(
        &arena, STR("{\"A\":1,\"a\":\"x\\u0000y\\ud800z\\ud83d\\ude00\\\\u0000\"} "), &err);

    assert_str(json_get_str(root, "a"), "x" UTF8_REPLACEMENT "y" UTF8_REPLACEMENT "z😀\\u0000");
    assert_int_equal(json_get_int(root, "A", 0), 1);
    assert_int_equal(json_get_int(root, "a", 7), 7);
    assert_null(json_parse(&arena, STR("{} x"), &err));
    assert_null(json_parse(&arena, STR("\"C:\\users\""), &err));
    assert_null(json_parse(&arena, STR("\"\xFF\""), &err));
    assert_null(json_parse(&arena, STR(""), &err));
    arena_free(&arena);
}

TEST(long_errors_end_in_an_ellipsis)
{
    struct buf text = { 0 };
    struct err err;

    for (int i = 0; i < 2000; i++)
        buf_puts(&text, "李");
    err_set(&err, ERR_SQL, "x%s", buf_cstr(&text));
    assert_true(utf8_valid(str_of(err.message)));
    assert_true(str_ends(str_of(err.message), STR("李…")));
    buf_free(&text);
}

TEST(arrays_and_maps_grow)
{
    struct arena arena = { 0 };
    struct map map = { 0 };
    struct str *keys = NULL;
    size_t count = 0;

    for (int i = 0; i < 5000; i++)
        *ARENA_PUSH(&arena, keys, count) = arena_printf(&arena, "key %d", i);
    for (size_t i = 0; i < count; i++)
        *map_at(&arena, &map, keys[i]) = &keys[i];
    assert_int_equal(map.count, 5000);
    assert_ptr_equal(map_get(&map, STR("key 4321")), &keys[4321]);
    assert_null(map_get(&map, STR("key 5000")));
    arena_free(&arena);
}

TEST(nearest_name_is_close_or_absent)
{
    struct nearest nearest = { .wanted = STR("naem") };

    assert_false(nearest_offer(&nearest, STR("country")));
    assert_true(nearest_offer(&nearest, STR("Name")));
    assert_false(nearest_offer(&nearest, STR("names")));
    assert_str(nearest.best, "Name");
}

TEST(short_messages_fail_the_reader)
{
    struct buf message = { 0 };

    wire_begin(&message);
    wire_put_str(&message, STR(""));
    wire_put_str(&message, (struct str){ 0 });
    wire_put_u32(&message, 99);
    struct wire_reader reader = { .rest = str_from(wire_end(&message), WIRE_HEADER_LEN) };
    assert_non_null(wire_get_str(&reader).ptr);
    assert_null(wire_get_str(&reader).ptr);
    assert_false(reader.failed);
    assert_int_equal(wire_get_str(&reader).len, 0);
    assert_true(reader.failed);
    buf_free(&message);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_digits_only),
        cmocka_unit_test(written_json_is_always_valid),
        cmocka_unit_test(json_is_escaped_at_every_place_and_length),
        cmocka_unit_test(parsed_json_loses_no_text),
        cmocka_unit_test(long_errors_end_in_an_ellipsis),
        cmocka_unit_test(arrays_and_maps_grow),
        cmocka_unit_test(nearest_name_is_close_or_absent),
        cmocka_unit_test(short_messages_fail_the_reader),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
