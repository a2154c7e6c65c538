#include "agent/sql/mysql/spot_check.h"

#define MAX_NAMES 64

enum spot_column {
    SPOT_TABLE,
    SPOT_DIGEST,
};

static bool is_gathered(const struct my_spot_check *check, struct str name)
{
    for (size_t i = 0; i < check->name_count; i++)
        if (str_eq(check->names[i], name))
            return true;
    return false;
}

/* A WITH query's name counts, since a new table could take it. Where a view reads what cannot be
 * seen, the verdict rests on whether any table at all hides something. */
static bool gather(struct sql_job *job, const struct my_statement *statement, bool is_view,
                   struct my_spot_check *check)
{
    const struct my_live *live = job->schema->live;

    check->covers_functions |= statement->call_count > 0;
    for (size_t i = 0; i < statement->table_count; i++) {
        const struct my_mention *table = &statement->tables[i];
        bool is_own = my_live_owns(live, table->schema);

        if (is_view && !table->may_be_cte && !(is_own && my_live_find(live, table->name)))
            return false;
        if (!is_own || is_gathered(check, table->name))
            continue;
        if (check->name_count == MAX_NAMES || str_contains(table->name, STR("\\")))
            return false;
        *ARENA_PUSH(&job->arena, check->names, check->name_count) = table->name;
    }
    return true;
}

static bool gather_view(struct sql_job *job, const struct my_relation *view,
                        struct my_spot_check *check)
{
    struct my_statement body;
    struct err ignored;

    return view->definition.len &&
           my_statement_read(&job->arena, view->definition, &body, &ignored) &&
           gather(job, &body, true, check);
}

bool my_spot_check_write(struct sql_job *job, const struct my_statement *statement,
                         uint64_t since_ns, struct my_spot_check *check)
{
    const struct my_live *live = job->schema->live;
    bool is_due = false;

    *check = (struct my_spot_check){ 0 };
    if (!gather(job, statement, false, check))
        return false;
    /* The list grows as views are followed. */
    for (size_t i = 0; i < check->name_count; i++) {
        const struct my_relation *relation = my_live_find(live, check->names[i]);

        if (relation && relation->is_view && !gather_view(job, relation, check))
            return false;
        is_due |= !relation || relation->part.seen_at_ns < since_ns;
    }
    if (is_due || (check->covers_functions && live->functions_part.seen_at_ns < since_ns))
        my_live_write_digests(&job->look_up, check->names, check->name_count,
                              check->covers_functions);
    return true;
}

static bool confirm(struct my_part *part, struct str name, const struct db_rows *rows,
                    uint64_t at_ns)
{
    uint64_t digest = 0;

    for (size_t row = 0; row < rows->row_count; row++)
        if (str_eq(db_cell(rows, row, SPOT_TABLE), name))
            digest += my_live_digest(db_cell(rows, row, SPOT_DIGEST));
    if (digest != part->digest)
        return false;
    part->seen_at_ns = at_ns;
    return true;
}

bool my_spot_check_passes(struct sql_job *job, const struct my_spot_check *check,
                          const struct db_rows *rows, uint64_t at_ns)
{
    struct my_live *live = job->schema->live;

    for (size_t row = 0; row < rows->row_count; row++) {
        struct str name = db_cell(rows, row, SPOT_TABLE);

        if (name.len && !map_get(&live->by_name, name))
            return false;
    }
    for (size_t i = 0; i < check->name_count; i++) {
        struct my_relation *relation = my_live_find(live, check->names[i]);

        if (relation && !confirm(&relation->part, relation->name, rows, at_ns))
            return false;
    }
    return !check->covers_functions || confirm(&live->functions_part, STR(""), rows, at_ns);
}
