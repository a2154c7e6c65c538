/* time-grounding CATALOG SCHEMA FILE: reads a JSON array of queries, and prints for each the CPU
 * nanoseconds of one parse, of name resolution, and of the checks. Tables are as the catalog has
 * them. */
#include <stdio.h>
#include <time.h>

#include "agent/checks/grounding.h"
#include "agent/sql/postgres/statement.h"
#include "base/file.h"

#define REPEATS 100

struct table {
    struct names_relation relation;
    const struct facts_table *facts;
};

static struct {
    struct arena arena;
    struct catalog *catalog;
    struct catalog_naming naming;
    struct facts *facts;
    struct map tables;
} world;

static struct names_relation *look_up(void *ctx, struct str schema, struct str name)
{
    const struct catalog_table *entry =
        catalog_find_table(world.catalog, &world.naming, schema, name);

    (void)ctx;
    if (!entry)
        return NULL;

    void **slot = map_at(&world.arena, &world.tables, entry->path);
    if (!*slot) {
        struct table *table = *slot = ARENA_NEW(&world.arena, struct table, 1);
        struct catalog_texts columns = { 0 };

        for (size_t i = 0; i < entry->column_count; i++)
            *ARENA_PUSH(&world.arena, columns.items, columns.count) = entry->columns[i].name;
        *table = (struct table){ { columns.items, columns.count },
                                 facts_describe(world.facts, entry, columns, NULL, 0) };
    }
    return *slot;
}

static const struct facts_table *describe(void *ctx, const struct names_table *table)
{
    (void)ctx;
    return ((const struct table *)table->relation)->facts;
}

/* The nanoseconds since the last call. */
static double lap(void)
{
    static double last;
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);

    double before = last;
    last = (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
    return last - before;
}

static bool time_query(struct str sql, struct err *err)
{
    struct arena kept = { 0 }, scratch = { 0 };
    struct statement statement, again;
    struct names names, names_again;
    bool ok = statement_parse(&kept, sql, &statement, err) &&
              names_resolve(&kept, statement.select, look_up, NULL, &names, err);

    lap();
    for (int i = 0; ok && i < REPEATS; i++, arena_free(&scratch))
        ok = statement_parse(&scratch, sql, &again, err);
    printf("%.0f ", lap() / REPEATS);
    for (int i = 0; ok && i < REPEATS; i++, arena_free(&scratch))
        ok = names_resolve(&scratch, statement.select, look_up, NULL, &names_again, err);
    printf("%.0f ", lap() / REPEATS);
    /* An empty result sets off every check. */
    for (int i = 0; ok && i < REPEATS; i++, arena_free(&scratch))
        grounding_check(&scratch,
                        &(struct grounding_query){ sql, statement.select, &names, describe },
                        &(struct db_rows){ 0 });
    printf("%.0f\n", lap() / REPEATS);
    arena_free(&kept);
    return ok;
}

int main(int argc, char **argv)
{
    struct buf input = { 0 };
    struct err err = { .message = "usage: time-grounding CATALOG SCHEMA FILE" };
    const cJSON *queries = NULL;
    bool ok = argc == 4 && (world.catalog = catalog_load(argv[1], &err)) &&
              file_read(argv[3], MIB, &input, &err) &&
              (queries = json_parse(&world.arena, buf_str(&input), &err));

    if (ok) {
        world.naming.default_schema = str_of(argv[2]);
        world.facts = facts_new(&world.arena, world.catalog);
    }
    JSON_EACH(query, queries)
        ok = ok && time_query(json_str(query), &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    buf_free(&input);
    return !ok;
}
