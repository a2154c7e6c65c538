#include "agent/curate/edit.h"
#include "agent/curate/edit_check.h"
#include "tests/unit/test.h"

struct change {
    enum edit_result (*apply)(struct edit *, const struct yaml_node *, struct str);
    int column; /* The item of `columns` to change; -1 for the root. */
    const char *entries;
    enum edit_result result;
};

#define ROOT (-1)
#define SET(column, entries) ((struct change){ edit_set, column, entries, EDIT_DONE })
#define ADD(column, entries) ((struct change){ edit_add, column, entries, EDIT_DONE })
#define EXPECT(before, after, ...) expect(before, after, (struct change[]){ __VA_ARGS__, { 0 } })

static void expect_exactly(struct str before, struct str after, const struct change *changes)
{
    struct arena arena = { 0 };
    struct buf out = { 0 };
    struct err err = { 0 };
    struct edit *edit = edit_open(&arena, STR("t.yaml"), before, &err);

    assert_string_equal(err.message, "");
    for (; changes->apply; changes++) {
        const struct yaml_node *map = edit_root(edit);

        if (changes->column != ROOT)
            map = &yaml_get(map, "columns")->items[changes->column];
        assert_int_equal(changes->apply(edit, map, str_of(changes->entries)), changes->result);
    }
    if (!edit_write(edit, &out, &err))
        fail_msg("%s", err.message);
    assert_str(buf_str(&out), after.ptr);
    buf_free(&out);
    arena_free(&arena);
}

static struct str as_windows_saves_it(struct arena *arena, struct str text)
{
    struct str saved = STR("\xEF\xBB\xBF"), line;

    while (str_cut(text, '\n', &line, &text))
        saved = arena_printf(arena, "%s%.*s\r\n", saved.ptr, STR_ARG(line));
    return arena_printf(arena, "%s%.*s", saved.ptr, STR_ARG(line));
}

/* Also with CRLF and a byte-order mark. */
static void expect(const char *before, const char *after, const struct change *changes)
{
    struct arena arena = { 0 };

    expect_exactly(str_of(before), str_of(after), changes);
    if (strchr(before, '\n'))
        expect_exactly(as_windows_saves_it(&arena, str_of(before)),
                       as_windows_saves_it(&arena, str_of(after)), changes);
    arena_free(&arena);
}

static void expect_untouched(const char *text, struct change change, enum edit_result result)
{
    change.result = result;
    EXPECT(text, text, change);
}

TEST(replaces_a_value_and_nothing_around_it)
{
    EXPECT("---\n# été\ncolumns:\n- name: é\n  type:   'int'  # why\n",
           "---\n# été\ncolumns:\n- name: é\n  type:   numeric(4,2)  # why\n",
           SET(0, "type: numeric(4,2)"));
    EXPECT("a:\nb: 1\n", "a: x\nb: 1\n", SET(ROOT, "a: x"));
    EXPECT("a:\n- 1\n- 2\nb: 1\n", "a: [3]\nb: 1\n", SET(ROOT, "a: [3]"));
    EXPECT("a: |\n  # text\nb: 1\n", "a: x\nb: 1\n", SET(ROOT, "a: x"));
}

TEST(a_block_value_is_indented_and_swallows_no_comment)
{
    EXPECT("columns:\n    - a: old\n      b: 1\n",
           "columns:\n    - a: |-\n        x\n\n         y\n      b: 1\n",
           SET(0, "a: |-\n  x\n\n   y\n"));
    EXPECT("a: old # mine\n", "a: \"x\\ny\" # mine\n", SET(ROOT, "a: |-\n  x\n  y\n"));
}

TEST(appends_in_the_style_of_the_list)
{
    const char *item = "columns:\n  - name: c\n    type: numeric(4,2)\n    hidden: true\n";

    EXPECT("columns:\n- name: a\n\n- name: b\n  # of b\n\n# of the rest\nrest: 1\n",
           "columns:\n- name: a\n\n- name: b\n  # of b\n\n- name: c\n  type: numeric(4,2)\n"
           "  hidden: true\n\n# of the rest\nrest: 1\n",
           ADD(ROOT, item));
    EXPECT("columns: [{name: a}, ] # end\n",
           "columns: [{name: a}, {name: c, type: \"numeric(4,2)\", hidden: true}, ] # end\n",
           ADD(ROOT, item));
    EXPECT("columns: []\n", item, ADD(ROOT, item));
    EXPECT("columns:\n", item, ADD(ROOT, item));
    EXPECT("a: {}\ncolumns: [{}]\n", "a: {}\ncolumns: [{x: 1, z: 2}]\n", SET(0, "x: 1\nz: 2"));
}

TEST(additions_at_one_place_nest_properly)
{
    EXPECT("columns:\n- name: a\n  description: |\n    text",
           "columns:\n- name: a\n  description: |\n    text\n  type: int\n- name: b\nlast: 1\n",
           SET(ROOT, "last: 1"), ADD(ROOT, "columns:\n  - name: b"), SET(0, "type: int"));
}

TEST(fills_an_empty_file)
{
    EXPECT("", "a: 1\n", ADD(ROOT, "a: 1"));
    EXPECT("---\n# to do", "---\n# to do\na: 1\n", ADD(ROOT, "a: 1"));
}

TEST(merges_maps_and_keeps_what_is_there)
{
    EXPECT("a:\n    b:\n        c: mine\n        d:\n            - 1\n",
           "a:\n    b:\n        c: mine\n        d:\n            - 1\n            - 2\n    e:\n"
           "      f: 3\n",
           ADD(ROOT, "a:\n  b:\n    c: theirs\n    d: [2]\n  e:\n    f: 3\n"));
    expect_untouched("a: mine\n", ADD(ROOT, "a: theirs"), EDIT_SAME);
    expect_untouched("a:\n  y: '2'\n  x: [1]\n", SET(ROOT, "a: {x: [1], y: 2}"), EDIT_SAME);
}

TEST(overrides_what_is_inherited_and_leaves_what_is_shared)
{
    const char *shared = "columns:\n- &money {type: int}\n- <<: *money\n  name: b\n"
                         "- {type: &t int, values: &v [1]}\n- {values: *v}\n- *money\n";

    EXPECT("base: &m {type: int}\ncolumns:\n- <<: *m\n  name: b\n",
           "base: &m {type: int}\ncolumns:\n- <<: *m\n  name: b\n  type: text\n",
           SET(0, "type: text"));
    expect_untouched(shared, SET(0, "type: text"), EDIT_REFUSED);
    expect_untouched(shared, SET(2, "type: text"), EDIT_REFUSED);
    expect_untouched(shared, ADD(2, "values: [2]"), EDIT_REFUSED);
    expect_untouched(shared, ADD(3, "values: [2]"), EDIT_REFUSED);
    expect_untouched(shared, SET(4, "name: e"), EDIT_REFUSED);
}

TEST(drops_no_comment)
{
    expect_untouched("a:\n  - 1 # mine\n  - 2\n", SET(ROOT, "a: [3]"), EDIT_REFUSED);
    expect_untouched("a: | # mine\n  text\n", SET(ROOT, "a: x"), EDIT_REFUSED);
    expect_untouched("a: | # mine\n", SET(ROOT, "a: x"), EDIT_REFUSED);
    expect_untouched("a: text\n", ADD(ROOT, "a: [3]"), EDIT_REFUSED);
}

TEST(new_text_takes_in_nothing_from_below)
{
    const char *block = "a: |-\n  x\n  y\n";

    EXPECT("a: old\n\n    # mine\nb: 1\n", "a: \"x\\ny\"\n\n    # mine\nb: 1\n", SET(ROOT, block));
    EXPECT("b: 1\n     \n\n    # mine\n", "b: 1\n     \n\n    # mine\na: |-\n  x\n  y\n",
           SET(ROOT, block));
}

TEST(a_lone_carriage_return_ends_a_line)
{
    EXPECT("columns:\r- name: a\r- name: b\r", "columns:\r- name: a\r  hidden: true\r- name: b\r",
           SET(0, "hidden: true"));
}

TEST(a_change_is_made_whole_or_not_at_all)
{
    expect_untouched("a: 1\nb: &b 2\n", SET(ROOT, "a: 3\nb: 4\nc: 5"), EDIT_REFUSED);
    expect_untouched("a: [&x 1]\nb: *x\n", SET(ROOT, "a: [2]"), EDIT_REFUSED);
    expect_untouched("columns: &c [{a: 1}]\nb: *c\n", SET(0, "a: 2"), EDIT_REFUSED);
    expect_untouched("columns: [name: a]\n", SET(0, "type: b"), EDIT_REFUSED);
}

TEST(a_text_that_would_mean_something_else_is_found_out)
{
    static const char *const wrong[] = {
        "[{a: 1}, {b: 2, c: 3}]", "[{a: 1, c: 4}, {b: 2}]", "[{a: 0, c: 3}, {b: 2}]",
        "[{c: 3}, {b: 2}]",       "[{a: 1, c: 3}]",
    };
    struct arena arena = { 0 };
    struct err err = { 0 };
    const struct yaml_node *before = yaml_parse(&arena, STR(""), STR("[a: 1, b: 2]"), &err);
    const struct yaml_node *after = yaml_parse(&arena, STR(""), STR("[{c: 3, a: 1}, b: 2]"), &err);
    struct edit_change change = { before->items, after->items->items, .adds = true };

    assert_true(edit_check(before, after, &change, 1));
    for (size_t i = 0; i < ARRAY_LEN(wrong); i++)
        assert_false(
            edit_check(before, yaml_parse(&arena, STR(""), str_of(wrong[i]), &err), &change, 1));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replaces_a_value_and_nothing_around_it),
        cmocka_unit_test(a_block_value_is_indented_and_swallows_no_comment),
        cmocka_unit_test(appends_in_the_style_of_the_list),
        cmocka_unit_test(additions_at_one_place_nest_properly),
        cmocka_unit_test(fills_an_empty_file),
        cmocka_unit_test(merges_maps_and_keeps_what_is_there),
        cmocka_unit_test(overrides_what_is_inherited_and_leaves_what_is_shared),
        cmocka_unit_test(drops_no_comment),
        cmocka_unit_test(new_text_takes_in_nothing_from_below),
        cmocka_unit_test(a_lone_carriage_return_ends_a_line),
        cmocka_unit_test(a_change_is_made_whole_or_not_at_all),
        cmocka_unit_test(a_text_that_would_mean_something_else_is_found_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
