/* frozen/N is a catalog that uses every key of a released format, and frozen/N.txt is what it
 * means. Neither may change: a new key gets a new pair. */
#include <inttypes.h>

#include "base/file.h"
#include "tests/unit/catalog/fixture.h"

#define FROZEN "tests/unit/catalog/frozen/1"

static void put(struct buf *out, const char *label, struct str text)
{
    if (text.len)
        buf_printf(out, " %s=<%.*s>", label, STR_ARG(text));
}

static void put_each(struct buf *out, const char *label, struct catalog_texts texts)
{
    for (size_t i = 0; i < texts.count; i++)
        put(out, label, texts.items[i]);
}

static void put_flag(struct buf *out, const char *label, bool is_set)
{
    if (is_set)
        buf_printf(out, " %s", label);
}

static void write_list(struct buf *out, const struct catalog_values *list)
{
    buf_puts(out, "\n    list");
    for (size_t i = 0; i < list->values.count; i++) {
        put(out, "value", list->values.items[i]);
        put(out, "meaning", list->meanings ? list->meanings[i] : STR(""));
    }
    put(out, "min", list->min);
    put(out, "max", list->max);
    if (list->distinct)
        buf_printf(out, " distinct=%" PRIu64, list->distinct);
    put_flag(out, "complete", list->complete);
    put_flag(out, "sampled", list->sampled);
}

static void write_column(struct buf *out, const struct catalog_column *column)
{
    buf_printf(out, "\n  column %s", column->name.ptr);
    put(out, "type", column->type);
    put(out, "description", column->description);
    put_flag(out, "draft", column->description_draft);
    put_each(out, "synonym", column->synonyms);
    put(out, "embedding", column->embedding_column);
    put(out, "model", column->embedding_model);
    put_flag(out, "hidden", column->out_of_reach);
    for (size_t i = 0; i < column->list_count; i++)
        write_list(out, &column->lists[i]);
}

static void write_table(struct buf *out, const struct catalog_table *table)
{
    buf_printf(out, "%s %s", table->is_view ? "view" : "table", table->name.ptr);
    put(out, "schema", table->schema);
    put(out, "description", table->description);
    put_flag(out, "draft", table->description_draft);
    put_each(out, "synonym", table->synonyms);
    put_flag(out, "hidden", table->hidden);
    if (table->row_count_estimate >= 0)
        buf_printf(out, " rows=%" PRId64, table->row_count_estimate);
    for (size_t i = 0; i < table->column_count; i++)
        write_column(out, &table->columns[i]);
    for (size_t i = 0; i < table->key_count; i++) {
        buf_puts(out, table->keys[i].primary ? "\n  primary key" : "\n  key");
        put_each(out, "column", table->keys[i].columns);
    }
    for (size_t i = 0; i < table->rules.count; i++)
        buf_printf(out, "\n  rule %s", table->rules.items[i].ptr);
    buf_putc(out, '\n');
}

static void write_join(struct buf *out, const struct catalog_relationship *join)
{
    static const char *const kinds[] = {
        [CATALOG_MANY_TO_ONE] = "N:1",
        [CATALOG_ONE_TO_ONE] = "1:1",
        [CATALOG_ONE_TO_MANY] = "1:N",
        [CATALOG_MANY_TO_MANY] = "N:M",
    };

    buf_printf(out, "join %s %s %s", join->from->name.ptr, kinds[join->cardinality],
               join->to->name.ptr);
    put_each(out, "from", join->from_columns);
    put_each(out, "to", join->to_columns);
    put(out, "description", join->description);
    put_flag(out, "inferred", join->inferred);
    buf_putc(out, '\n');
}

static void write_meaning(struct buf *out, const struct catalog *catalog)
{
    size_t count;

    const struct catalog_table *tables = catalog_tables(catalog, &count);
    for (size_t i = 0; i < count; i++)
        write_table(out, &tables[i]);
    const struct catalog_relationship *joins = catalog_relationships(catalog, &count);
    for (size_t i = 0; i < count; i++)
        write_join(out, &joins[i]);
    const struct catalog_example *examples = catalog_examples(catalog, &count);
    for (size_t i = 0; i < count; i++)
        buf_printf(out, "example %s: %s\n", examples[i].name.ptr, examples[i].sql.ptr);
    const struct catalog_term *terms = catalog_terms(catalog, &count);
    for (size_t i = 0; i < count; i++)
        buf_printf(out, "term %s: %s\n", terms[i].name.ptr, terms[i].definition.ptr);
    const struct catalog_query *query = catalog_match_query(catalog, STR("Orders by city"));
    buf_printf(out, "query %s\n  %s\n  %s\n", query->question.ptr, query->sql.ptr,
               query->chart.ptr);
}

TEST(the_first_released_format_means_what_it_did)
{
    struct buf meaning = { 0 }, expected = { 0 };
    struct err err = { 0 };
    struct catalog *catalog = catalog_load(FROZEN, &err);

    assert_string_equal(err.message, "");
    assert_true(file_read(FROZEN ".txt", MIB, &expected, &err));
    write_meaning(&meaning, catalog);
    assert_str(buf_str(&meaning), buf_cstr(&expected));
    assert_str_has(catalog_digest(catalog), "Orders and those who place them.");
    buf_free(&meaning);
    buf_free(&expected);
    catalog_unref(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_released_format_means_what_it_did),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
