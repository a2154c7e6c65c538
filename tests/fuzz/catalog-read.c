/* Files to model to snapshot, digest and search. The input is the files' texts, between form feeds.
 * Where it hides a column called zqname, or has the sampled value zqvalue, neither may get out. */
#include <ctype.h>

#include "catalog/files.h"
#include "catalog/search.h"
#include "catalog/yaml.h"
#include "tests/fuzz/fuzz.h"

#define NAME STR("zqname")
#define VALUE STR("zqvalue")

static const char *const paths[] = {
    "tables/a.yaml",      "views/b.yaml",   "relationships/joins.yaml",
    "enums/enums.yaml",   "queries/q.yaml", "glossary.md",
    "schema-overview.md", "extra.yaml",     "notes.txt",
};

/* What stands under these is kept whatever it spells. */
static const char data_keys[] =
    " type nullable unique primary primary_key hidden inferred cardinality relationship on_delete"
    " row_count_estimate description_draft enum_values sampled values common_values chartType ";

/* Whether a byte beside a word certainly ends it. A backslash may start an escaped letter. */
static bool parts_words(unsigned char c)
{
    return c < 0x80 && !isalnum(c) && c != '_' && c != '\\';
}

static size_t count_words(struct str text, struct str word)
{
    size_t count = 0;

    for (size_t at = 0; at + word.len <= text.len; at++) {
        size_t end = at + word.len;

        count += str_eq_nocase(str_slice(text, at, end), word) &&
                 (!at || parts_words(text.ptr[at - 1])) &&
                 (end == text.len || parts_words(text.ptr[end]));
    }
    return count;
}

/* Counts the word in the tree, with aliases expanded, or only under these keys. */
static size_t count_in_tree(const struct yaml_node *node, struct str word, const char *keys)
{
    bool counts = !keys || (node->key && str_in_list(keys, node->key->text));
    size_t count = counts ? count_words(node->text, word) : 0;

    if (!keys && node->key)
        count += count_words(node->key->text, word);
    YAML_EACH(item, node)
        count += count_in_tree(item, word, counts ? NULL : keys);
    return count;
}

static size_t count_under(const struct catalog *catalog, struct str word, const char *keys)
{
    struct arena arena = { 0 };
    struct err err;
    size_t count = 0, file_count;
    const struct catalog_file *files = catalog_files(catalog, &file_count);

    for (size_t i = 0; i < file_count; i++) {
        const struct yaml_node *root = catalog_is_yaml(files[i].path)
                                           ? yaml_parse(&arena, files[i].path, files[i].text, &err)
                                           : NULL;

        count += root ? count_in_tree(root, word, keys) : 0;
    }
    arena_free(&arena);
    return count;
}

/* A visible join shows that its table has such a column, even if no file lists it. */
static bool name_is_joined(const struct catalog *catalog)
{
    size_t count, found = 0;
    const struct catalog_relationship *joins = catalog_relationships(catalog, &count);

    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; !joins[i].hidden && k < joins[i].from_columns.count; k++)
            found += count_words(joins[i].from_columns.items[k], NAME) +
                     count_words(joins[i].to_columns.items[k], NAME);
    }
    return found > 0;
}

/* Nothing visible has the name, and no second schema gives it another meaning. */
static bool name_is_secret(const struct catalog *catalog)
{
    size_t count;
    const struct catalog_table *tables = catalog_tables(catalog, &count);
    bool hidden = false;

    for (const struct catalog_table *table = tables; table < tables + count; table++) {
        if (table->schema.len || count_words(table->name, NAME))
            return false;
        for (size_t i = 0; i < table->column_count; i++) {
            const struct catalog_column *column = &table->columns[i];

            if (!column->out_of_reach && count_words(column->name, NAME))
                return false;
            hidden |= column->out_of_reach && str_eq(column->name, NAME);
        }
    }
    return hidden && !name_is_joined(catalog) && !count_under(catalog, NAME, data_keys);
}

/* The column that was seen to hold the value, if the input has it for that one purpose; or NULL. */
static const struct catalog_column *holder_of_value(const struct catalog *catalog, struct str input,
                                                    bool *hidden)
{
    size_t count;
    const struct catalog_table *table = catalog_tables(catalog, &count);
    const char *first = memmem(input.ptr, input.len, VALUE.ptr, VALUE.len);

    if (!first || count_words(input, VALUE) != 1 ||
        str_contains(str_from(input, (size_t)(first - input.ptr) + 1), VALUE) ||
        count_under(catalog, VALUE,
                    " name schema type description hidden synonyms columns indexes foreign_keys"
                    " relationships question also_asked sql chart ") != 1)
        return NULL;
    for (const struct catalog_table *end = table + count; table < end; table++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const struct catalog_column *column = &table->columns[i];

            *hidden = table->hidden || column->out_of_reach;
            for (size_t k = 0; k < column->list_count; k++) {
                if (column->lists[k].sampled && column->lists[k].values.count &&
                    str_eq(column->lists[k].values.items[0], VALUE))
                    return column;
            }
        }
    }
    return NULL;
}

/* A gist splits and cuts words, so a longer one could pass for the name: only values count. */
static void write_gist(struct buf *shown, const struct catalog_table *table)
{
    struct buf gist = { 0 };

    search_write_gist(&gist, table);
    if (count_words(buf_str(&gist), VALUE))
        buf_printf(shown, "%s\n", VALUE.ptr);
    buf_free(&gist);
}

static void check_search(const struct catalog *catalog, struct str text, struct buf *shown)
{
    struct search_question question = { text };
    struct search_hit hits[4];
    size_t count = search_tables(catalog, question, hits, ARRAY_LEN(hits));

    for (size_t i = 0; i < count; i++) {
        assert(!hits[i].table->hidden);
        assert(hits[i].score >= 0 && hits[i].score <= (i ? hits[i - 1].score : 1));
        write_gist(shown, hits[i].table);
    }
    search_write_matches(shown, catalog, question, SEARCH_BRIEF_TOKENS);
    catalog_match_query(catalog, text);
}

/* Appends all that a model can be shown. */
static void write_shown(struct buf *shown, const struct catalog *catalog, struct str question)
{
    const struct snapshot *snapshot = catalog_snapshot(catalog);
    struct arena arena = { 0 };
    struct err err;

    for (size_t i = 0; i < snapshot_count(snapshot); i++) {
        struct catalog_file file = snapshot_file(snapshot, i);

        assert(!catalog_is_yaml(file.path) || yaml_parse(&arena, file.path, file.text, &err));
        buf_add(shown, file.text);
        buf_putc(shown, '\n');
    }
    buf_add(shown, catalog_digest(catalog));
    check_search(catalog, question, shown);
    arena_free(&arena);
}

static void assert_same_reach(const struct catalog *a, const struct catalog *b)
{
    size_t count, other_count;
    const struct catalog_table *tables = catalog_tables(a, &count);
    const struct catalog_table *others = catalog_tables(b, &other_count);

    assert(count == other_count);
    for (size_t i = 0; i < count; i++) {
        assert(tables[i].hidden == others[i].hidden);
        assert(tables[i].column_count == others[i].column_count);
        for (size_t k = 0; k < tables[i].column_count; k++)
            assert(tables[i].columns[k].out_of_reach == others[i].columns[k].out_of_reach);
    }
}

static void check(const struct catalog *catalog, struct str input)
{
    struct buf shown = { 0 }, shown_in_private = { 0 };
    struct str question = str_slice(input, 0, 200);
    struct err err;
    struct catalog *unsampled = catalog_without_samples(catalog, &err);
    bool holder_is_hidden;

    assert(unsampled);
    assert_same_reach(catalog, unsampled);
    write_shown(&shown, catalog, question);
    write_shown(&shown_in_private, unsampled, question);
    if (name_is_secret(catalog))
        assert(!count_words(buf_str(&shown), NAME) &&
               !count_words(buf_str(&shown_in_private), NAME));
    if (holder_of_value(catalog, input, &holder_is_hidden)) {
        assert(!holder_is_hidden || !count_words(buf_str(&shown), VALUE));
        assert(!count_words(buf_str(&shown_in_private), VALUE));
    }
    catalog_unref(unsampled);
    buf_free(&shown);
    buf_free(&shown_in_private);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct catalog_file files[ARRAY_LEN(paths)];
    struct str rest = fuzz_input(data, size), text;
    struct err err = { 0 };
    size_t count = 0;

    for (; count < ARRAY_LEN(paths) && str_next(&rest, '\f', &text); count++)
        files[count] = (struct catalog_file){ str_of(paths[count]), text };

    struct catalog *catalog = catalog_from_files(files, count, &err);
    if (catalog)
        check(catalog, fuzz_input(data, size));
    else
        assert(err.code == ERR_CATALOG && err.message[0]);
    catalog_unref(catalog);
    return 0;
}
