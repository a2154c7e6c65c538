#include "agent/sql/mysql/exposure.h"

#include <ctype.h>

#include "agent/db/sqlite_tokens.h"
#include "agent/sql/rules.h"

struct catalog_naming my_naming(const struct my_live *live)
{
    return (struct catalog_naming){ live->database, true };
}

/* A file that is spelt in another case serves, unless it is that of another table. */
static const struct catalog_table *find_entry(const struct sql_job *job, struct str name)
{
    const struct my_live *live = job->schema->live;
    struct catalog_naming naming = my_naming(live);
    const struct catalog_table *entry =
        catalog_find_table(job->catalog, &naming, live->database, name);

    if (!entry || str_eq(entry->name, name) || !map_get(&live->by_name, entry->name))
        return entry;
    naming.ignore_case = false;
    return catalog_find_table(job->catalog, &naming, live->database, name);
}

/* MySQL garbles the quotes and the letters of a formula as it shows it, so it is only searched, and
 * an unusual name is taken to be there. */
static bool formula_names(struct str formula, struct str column)
{
    for (size_t i = 0; i < column.len; i++)
        if (!isascii((unsigned char)column.ptr[i]) || strchr("`\"'\\", column.ptr[i]))
            return true;
    for (const char *at = formula.ptr; (at = strcasestr(at + 1, column.ptr));)
        if (strchr("`\"", at[-1]) && at[column.len] == at[-1])
            return true;
    return false;
}

static bool copies_hidden(const struct my_exposure *exposure, size_t column)
{
    const struct my_relation *live = exposure->live;

    for (size_t i = 0; live->formulas[column].len && i < live->columns.count; i++)
        if (exposure->hides[i] && formula_names(live->formulas[column], live->columns.items[i]))
            return !rules_show_on_purpose(exposure->entry, live->columns.items[column]);
    return false;
}

/* In order, since a formula can use only the generated columns before it. */
static void hide_columns(struct my_exposure *exposure)
{
    struct catalog_texts columns = exposure->live->columns;

    for (size_t i = 0; i < columns.count; i++) {
        exposure->hides[i] = catalog_hides_column(exposure->entry, columns.items[i]);
        exposure->hides_any |= exposure->hides[i];
    }
    for (size_t i = 0; exposure->hides_any && i < columns.count; i++)
        exposure->hides[i] |= copies_hidden(exposure, i);
}

struct my_exposure *my_exposure_of(const struct sql_job *job, const struct my_relation *relation)
{
    struct arena *arena = &job->schema->memo_arena;
    size_t count = relation->columns.count;

    sql_schema_pair(job->schema, job->catalog);

    void **memo = map_at(arena, &job->schema->memo, relation->name);
    if (*memo)
        return *memo;

    struct my_exposure *exposure = *memo = ARENA_NEW(arena, struct my_exposure, 1);
    *exposure = (struct my_exposure){
        .relation = { ARENA_NEW(arena, struct str, count), count },
        .live = relation,
        .entry = find_entry(job, relation->name),
        .hides = ARENA_NEW(arena, bool, count),
    };
    for (size_t i = 0; i < count; i++)
        exposure->relation.columns[i] = tokens_fold(arena, relation->columns.items[i]);
    hide_columns(exposure);
    return exposure;
}

/* The catalog's word counts too, for tables that only a view's owner can see. */
bool my_hides_anything(const struct sql_job *job)
{
    const struct my_live *live = job->schema->live;

    if (rules_hide_anything(job->catalog))
        return true;
    for (const struct my_relation *relation = live->relations; relation; relation = relation->next)
        if (my_exposure_of(job, relation)->hides_any)
            return true;
    return false;
}
