/* The editor and the cutter. The input is two choices, a value to write, a form feed and a file. */
#include "agent/curate/edit.h"
#include "agent/curate/emit.h"
#include "base/utf8.h"
#include "catalog/hide/cutter.h"
#include "tests/fuzz/fuzz.h"

#define NEW_KEY "zqkey"
#define MOST_MAPS 64

enum operation {
    SET_NEW,
    SET_FIRST,
    SET_AFTER_FIRST,
    SET_PART,
    ADD_TO_FIRST,
    DROP_FIRST,
    OPERATION_COUNT,
};

struct maps {
    const struct yaml_node *items[MOST_MAPS];
    size_t count;
};

static void find_maps(struct maps *maps, const struct yaml_node *node)
{
    if (node->kind == YAML_MAP && node->count && maps->count < MOST_MAPS)
        maps->items[maps->count++] = node;
    YAML_EACH(item, node)
        find_maps(maps, item);
}

static size_t count_hashes(struct str text)
{
    size_t count = 0;

    for (size_t i = 0; i < text.len; i++)
        count += text.ptr[i] == '#';
    return count;
}

static size_t count_hashes_in_tree(const struct yaml_node *node)
{
    size_t count = count_hashes(node->text) + (node->key ? count_hashes(node->key->text) : 0);

    YAML_EACH(item, node)
        count += count_hashes_in_tree(item);
    return count;
}

/* Appends each key and scalar that is written in the node, but for those within one. */
static void list_texts(struct buf *out, const struct yaml_node *node, const struct yaml_node *but)
{
    if (node == but || node->merged)
        return;
    if (node->key)
        buf_add(out, node->key->text);
    buf_add(out, str_trim(node->text));
    YAML_EACH(item, node->alias ? NULL : node)
        list_texts(out, item, but);
}

static bool is_subsequence(struct str part, struct str whole)
{
    size_t found = 0;

    for (size_t i = 0; i < whole.len && found < part.len; i++)
        found += whole.ptr[i] == part.ptr[found];
    return found == part.len;
}

static bool has_text(const struct yaml_node *node, struct str text)
{
    bool found = node->kind == YAML_SCALAR && str_eq(node->text, text);

    YAML_EACH(item, node)
        found = found || has_text(item, text);
    return found;
}

static bool is_short(const struct yaml_node *item)
{
    return item->key->text.len < 4;
}

static enum edit_result apply(struct edit *edit, enum operation operation,
                              const struct yaml_node *map, struct str value)
{
    const struct yaml_node *first = map->items;
    struct buf entry = { 0 };
    enum edit_result result;

    if (operation == SET_NEW || operation == SET_AFTER_FIRST) {
        emit_entry(&entry, NEW_KEY, value);
        result = edit_set_after(edit, map, operation == SET_NEW ? NULL : first, buf_str(&entry));
    } else if (operation == SET_FIRST) {
        emit_scalar(&entry, first->key->text);
        emit_entry(&entry, "", value);
        result = edit_set(edit, map, buf_str(&entry));
    } else {
        emit_scalar(&entry, first->key->text);
        buf_puts(&entry, ":\n");
        emit_entry(&entry, first->kind == YAML_LIST ? "  - " NEW_KEY : "  " NEW_KEY, value);
        result = operation == SET_PART ? edit_set_part(edit, map, buf_str(&entry), is_short)
                                       : edit_add(edit, map, buf_str(&entry));
    }
    buf_free(&entry);
    return result;
}

/* The replaced node may be NULL. */
static void assert_kept(struct str before, const struct yaml_node *old_root, struct str after,
                        const struct yaml_node *root, const struct yaml_node *replaced)
{
    struct buf kept = { 0 }, all = { 0 };

    list_texts(&kept, old_root, replaced);
    list_texts(&all, root, NULL);
    assert(is_subsequence(buf_str(&kept), buf_str(&all)));
    /* Without escapes and aliases, a # that is in no scalar is in a comment. */
    if (!yaml_document_of(old_root)->has_marks && !str_contains(before, STR("\\")))
        assert(count_hashes(after) - count_hashes_in_tree(root) ==
               count_hashes(before) - count_hashes_in_tree(old_root));
    buf_free(&kept);
    buf_free(&all);
}

static void check_edit(struct arena *arena, struct edit *edit, enum operation operation,
                       const struct yaml_node *map, struct str value)
{
    struct str before = edit_original(edit);
    const struct yaml_node *first = map->items;
    bool replaces = operation == SET_FIRST || operation == SET_PART ||
                    (operation == ADD_TO_FIRST && !first->count);
    enum edit_result result = apply(edit, operation, map, value);
    struct buf out = { 0 };
    struct err err = { 0 };

    assert(edit_has_changes(edit) == (result == EDIT_DONE));
    if (!edit_write(edit, &out, &err)) {
        assert(result == EDIT_DONE && err.code == ERR_CATALOG);
    } else if (result != EDIT_DONE) {
        assert(str_eq(buf_str(&out), before));
    } else {
        const struct yaml_node *root = yaml_parse(arena, STR("f"), buf_str(&out), &err);

        assert(root && has_text(root, value));
        assert(replaces || is_subsequence(before, buf_str(&out)));
        assert_kept(before, edit_root(edit), buf_str(&out), root, replaces ? first : NULL);
    }
    buf_free(&out);
}

static void check_cut(struct arena *arena, const struct edit *edit, unsigned choice)
{
    struct cutter cutter = cutter_start(edit_root(edit), edit_original(edit));
    struct buf out = { 0 }, expected = { 0 }, left = { 0 };
    struct maps maps = { 0 };
    struct err err;
    bool has_marks = cutter.has_marks;

    find_maps(&maps, cutter.root);

    const struct yaml_node *map = maps.items[choice % maps.count];
    list_texts(&expected, cutter.root, map->items);
    cutter_drop(&cutter, map, map->items);
    cutter_finish(&cutter, &out);

    const struct yaml_node *root = yaml_parse(arena, STR("f"), buf_str(&out), &err);
    assert(root && !yaml_document_of(root)->has_marks);
    list_texts(&left, root, NULL);
    assert(has_marks || str_eq(buf_str(&left), buf_str(&expected)));
    buf_free(&out);
    buf_free(&expected);
    buf_free(&left);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = fuzz_input(data, size), value, text;
    enum operation operation = fuzz_choose(&input, OPERATION_COUNT);
    unsigned choice = fuzz_choose(&input, MOST_MAPS);
    struct arena arena = { 0 };
    struct maps maps = { 0 };
    struct err err;

    str_cut(input, '\f', &value, &text);

    struct edit *edit = edit_open(&arena, STR("f"), text, &err);
    if (edit && value.len && utf8_valid(value) && !str_contains(text, STR(NEW_KEY)))
        find_maps(&maps, edit_root(edit));
    if (maps.count && operation == DROP_FIRST)
        check_cut(&arena, edit, choice);
    else if (maps.count)
        check_edit(&arena, edit, operation, maps.items[choice % maps.count], value);
    arena_free(&arena);
    return 0;
}
