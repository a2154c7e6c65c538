#include "catalog/catalog.h"
#include "catalog/yaml.h"
#include "tests/unit/test.h"

static struct arena arena;

static int free_arena(void **state)
{
    (void)state;
    arena_free(&arena);
    return 0;
}

static const struct yaml_node *parse(const char *text)
{
    struct err err = { 0 };
    const struct yaml_node *root = yaml_parse(&arena, STR("f.yaml"), str_of(text), &err);

    if (!root)
        fail_msg("%s", err.message);
    return root;
}

static void assert_fails(struct str text, const char *message)
{
    struct err err = { 0 };

    assert_null(yaml_parse(&arena, STR("f.yaml"), text, &err));
    assert_str_has(str_of(err.message), message);
}

static void assert_span(const char *text, const struct yaml_node *node, const char *expected)
{
    assert_str(str_slice(str_of(text), node->start, node->end), expected);
}

TEST(scalars_stay_as_typed)
{
    const struct yaml_node *root = parse("---\na: no\nb: 007\nc: 1.10\nd:\ne: ~\nf: 'null'\n---\n");
    bool value = true;

    assert_str(yaml_get_str(root, "a"), "no");
    assert_str(yaml_get_str(root, "b"), "007");
    assert_str(yaml_get_str(root, "c"), "1.10");
    assert_true(yaml_is(yaml_get(root, "d"), YAML_NOTHING));
    assert_true(yaml_is(yaml_get(root, "e"), YAML_NOTHING));
    assert_str(yaml_get_str(root, "f"), "null");
    assert_true(yaml_to_bool(yaml_get(root, "a"), &value));
    assert_false(value);
    assert_false(yaml_to_bool(yaml_get(root, "b"), &value));
    assert_null(yaml_get(yaml_get(root, "a"), "x"));
}

TEST(an_empty_file_is_nothing)
{
    assert_int_equal(parse("")->kind, YAML_NOTHING);
    assert_int_equal(parse("\xEF\xBB\xBF# Later.\r\n")->kind, YAML_NOTHING);
}

TEST(spans_count_bytes_whatever_the_file_holds)
{
    const char *text = "\xEF\xBB\xBF"
                       "名前: \"été 😀\" # c\r\nlist:\r\n  - [a, b ]\r\n  - k: |\r\n"
                       "      two\r\n\r\n  # after\r\nlast: &x z\r\nagain: *x\r\n";
    const struct yaml_node *root = parse(text), *list = yaml_get(root, "list");

    assert_span(text, root->items[0].key, "名前");
    assert_span(text, &root->items[0], "\"été 😀\"");
    assert_span(text, &list->items[0], "[a, b ]");
    assert_span(text, &list->items[1], "k: |\r\n      two");
    assert_span(text, yaml_get(root, "last"), "&x z");
    assert_span(text, yaml_get(root, "again"), "*x");
    assert_int_equal(list->items[1].line, 4);
    assert_int_equal(list->items[1].column, 5);
}

TEST(merge_keys_fill_in_what_is_not_written)
{
    const struct yaml_node *map = yaml_get(
        parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  <<: [*a, *b]\n  x: 3\n"), "c");

    assert_int_equal(map->count, 3);
    assert_str(yaml_get_str(map, "x"), "3");
    assert_str(yaml_get_str(map, "y"), "1");
    assert_true(yaml_get(map, "z")->merged);
}

TEST(mistakes_name_their_line_and_cause)
{
    assert_fails(STR("a:\n\tb: 1\n"), "f.yaml:2:1: a tab is used");
    assert_fails(STR("a:\n  b: 1\n\tc: 1\n"), "f.yaml:3:1: a tab is used");
    assert_fails(STR("a: 1\nb: 2\na: 3\n"),
                 "f.yaml:3:1: duplicate key \"a\", first used on line 1");
    assert_fails(STR("a: 1\nb: caf\xE9\n\n\n"), "f.yaml:2:");
    assert_fails(STR("\xFF\xFE"
                     "a\0:\0"),
                 "not UTF-8");
    assert_fails(STR("a: 1\n---\nb: 2\n"), "f.yaml:3:1: a second document");
    assert_fails(STR("a: &a [*a]\n"), "*a has no finished &a");
    assert_fails(STR("a: {{ doc('x') }}\n"), "a key must be text");
    assert_fails(STR("<<: text\n"), "<< takes a map");
    assert_fails(STR("a: b: c\n"), "f.yaml:1:5:");
}

TEST(a_duplicate_is_found_among_many_keys)
{
    struct buf text = { 0 };

    for (int i = 0; i < 100; i++)
        buf_printf(&text, "k%d: v\n", i);
    assert_int_equal(parse(buf_cstr(&text))->count, 100);
    buf_puts(&text, "k3: v\n");
    assert_fails(buf_str(&text), "f.yaml:101:1: duplicate key \"k3\", first used on line 4");
    buf_free(&text);
}

TEST(limits_hold)
{
    struct buf text = { 0 };

    for (int i = 0; i < 80000; i++)
        buf_putc(&text, '[');
    assert_fails(buf_str(&text), "nested more than 64");

    text.len = 0;
    buf_puts(&text, "a0: &a0 [x, x]\n");
    for (int i = 1; i < 40; i++)
        buf_printf(&text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_fails(buf_str(&text), "aliases expand");

    text.len = 0;
    buf_puts(&text, "a0: &a0 [x]\n");
    for (int i = 1; i < 100; i++)
        buf_printf(&text, "a%d: &a%d [*a%d]\n", i, i, i - 1);
    assert_fails(buf_str(&text), "nested more than 64");

    memset(buf_reserve(&text, YAML_MAX_BYTES), ' ', YAML_MAX_BYTES);
    text.len += YAML_MAX_BYTES;
    assert_fails(buf_str(&text), "limit of 16 MiB");
    buf_free(&text);
}

TEST(what_pasting_leaves_is_named)
{
    struct err err = { 0 };

    assert_fails(STR("```yaml\na: 1\n```\n"), "f.yaml:1:1: this is a Markdown fence");
    assert_null(yaml_parse(&arena, STR("f.yaml"), STR("a:\u00A0x\nb: 1\n"), &err));
    assert_str_has(str_of(err.hint), "no-break spaces");
}

TEST(a_quoted_merge_key_is_a_key)
{
    assert_str(yaml_get_str(parse("\"<<\": a"), "<<"), "a");
}

TEST(many_small_files_share_one_limit_on_aliases)
{
    struct catalog_file files[64];
    struct buf text = { 0 };
    struct err err = { 0 };

    buf_printf(&text, "- &a %0*d\n", 100000, 0);
    for (int i = 0; i < 30; i++)
        buf_puts(&text, "- *a\n");
    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        files[i] = (struct catalog_file){ arena_printf(&arena, "%zu.yaml", i), buf_str(&text) };
    assert_null(catalog_from_files(files, ARRAY_LEN(files), &err));
    assert_str_has(str_of(err.message), "the catalog's aliases expand to more than the limit");
    buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_stay_as_typed),
        cmocka_unit_test(an_empty_file_is_nothing),
        cmocka_unit_test(spans_count_bytes_whatever_the_file_holds),
        cmocka_unit_test(merge_keys_fill_in_what_is_not_written),
        cmocka_unit_test(mistakes_name_their_line_and_cause),
        cmocka_unit_test(a_duplicate_is_found_among_many_keys),
        cmocka_unit_test(limits_hold),
        cmocka_unit_test(what_pasting_leaves_is_named),
        cmocka_unit_test(a_quoted_merge_key_is_a_key),
        cmocka_unit_test(many_small_files_share_one_limit_on_aliases),
    };

    return cmocka_run_group_tests(tests, NULL, free_arena);
}
