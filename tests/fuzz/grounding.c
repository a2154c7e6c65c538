/* Name resolution and the grounding checks, on whatever PostgreSQL's grammar reads. */
#include "agent/checks/grounding.h"

#include "agent/sql/postgres/statement.h"
#include "base/utf8.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/trial.h"

static const char *const files[][2] = {
    { "tables/customers.yaml",
      "name: customers\ncolumns: [{name: id}, {name: name}, {name: ssn, hidden: true},"
      " {name: country, type: text, sampled: {values: [France, Chile], complete: true}}]" },
    { "tables/orders.yaml",
      "name: orders\ncolumns: [{name: id}, {name: customer_id}, {name: total}, {name: note},"
      " {name: status, type: text, enum_values: [paid, shipped]},"
      " {name: placed, type: date, sampled: {min: '2024-01-05', max: '2024-02-06'}}]" },
    { "tables/items.yaml",
      "name: items\ncolumns: [{name: order_id}, {name: qty}, {name: starts}, {name: ends}]" },
    { "relationships/joins.yaml",
      "relationships:\n"
      "- {from_table: orders, from_column: customer_id, to_table: customers, to_column: id}\n"
      "- {from_table: orders, from_column: note, to_table: customers, to_column: ssn}\n"
      "- {from_table: items, from_column: order_id, to_table: orders, to_column: id}\n" },
};

struct table {
    struct names_relation relation;
    const struct facts_table *facts;
};

static struct arena lasting;
static struct catalog *catalog;
static struct map tables;

static void describe_catalog(void)
{
    struct catalog_file sources[ARRAY_LEN(files)];
    struct err err;
    size_t count;

    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        sources[i] = (struct catalog_file){ str_of(files[i][0]), str_of(files[i][1]) };
    catalog = catalog_from_files(sources, ARRAY_LEN(sources), &err);
    assert(catalog);

    struct facts *facts = facts_new(&lasting, catalog);
    const struct catalog_table *entries = catalog_tables(catalog, &count);
    for (const struct catalog_table *entry = entries; entry < entries + count; entry++) {
        struct table *table = ARENA_NEW(&lasting, struct table, 1);
        struct catalog_texts columns = { 0 };

        for (size_t i = 0; i < entry->column_count; i++)
            *ARENA_PUSH(&lasting, columns.items, columns.count) = entry->columns[i].name;
        *table = (struct table){ { columns.items, columns.count },
                                 facts_describe(facts, entry, columns, NULL, 0) };
        *map_at(&lasting, &tables, entry->name) = table;
    }
}

static struct names_relation *look_up(void *ctx, struct str schema, struct str name)
{
    (void)ctx, (void)schema;
    return map_get(&tables, name);
}

static const struct facts_table *describe(void *ctx, const struct names_table *table)
{
    (void)ctx;
    return CONTAINER_OF(table->relation, struct table, relation)->facts;
}

/* A guard would refuse a query that reads the hidden column. */
static bool reads_hidden(const struct names *names)
{
    for (const struct names_use *use = names->uses; use && use < names->uses + names->use_count;
         use++) {
        assert(use->index < use->table->relation->column_count);
        if (str_is(use->table->relation->columns[use->index], "ssn"))
            return true;
    }
    return false;
}

static void check(struct arena *arena, const struct grounding_query *query, const char *result)
{
    struct db_rows *rows = result ? trial_rows(query->names->result.count, result) : NULL;
    struct grounding_warnings found = grounding_check(arena, query, rows);
    struct grounding_warnings again = grounding_check(arena, query, rows);

    assert(found.count == again.count);
    for (size_t i = 0; i < found.count; i++) {
        struct str message = found.items[i].message;

        assert(str_eq(message, again.items[i].message) && message.len && utf8_valid(message));
        assert(str_in_list(" fan_out unknown_join unknown_value empty_result not_checked ",
                           str_of(found.items[i].code)));
        assert(rows || !str_is(str_of(found.items[i].code), "empty_result"));
        assert(!strstr(message.ptr, "ssn") || strcasestr(query->text.ptr, "ssn") ||
               strpbrk(query->text.ptr, "&\\"));
    }
    db_rows_unref(rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const results[] = { NULL, "", "|\n", "0|0\n", "1|2\n3|4\n" };
    struct arena arena = { 0 };
    struct str text = arena_copy(&arena, fuzz_input(data, size));
    struct statement statement;
    struct names names;
    struct err err;

    if (!catalog)
        describe_catalog();
    if (utf8_valid(text) && statement_parse(&arena, text, &statement, &err) &&
        names_resolve(&arena, statement.select, look_up, NULL, &names, &err) &&
        !reads_hidden(&names))
        for (size_t i = 0; i < ARRAY_LEN(results); i++)
            check(&arena, &(struct grounding_query){ text, statement.select, &names, describe },
                  results[i]);
    arena_free(&arena);
    return 0;
}
