#include "agent/sql/postgres/exposure.h"

#include "agent/sql/postgres/hiding.h"

/* Also ends the search in views that define each other. */
#define MAX_VIEW_DEPTH 100

bool exposure_hides(const struct sql_job *job, const struct names_table *table, size_t column)
{
    const struct exposure *exposure = map_get(&job->schema->memo, live_of(table)->key);

    return exposure && exposure->hidden[column];
}

const struct names_table *exposure_find_hidden(const struct sql_job *job, const struct names *names,
                                               struct str column)
{
    for (size_t i = 0; i < names->table_count; i++) {
        const struct names_table *table = names->tables[i];

        for (size_t at = 0; table->relation && at < table->relation->column_count; at++)
            if (str_eq(table->relation->columns[at], column) && exposure_hides(job, table, at))
                return table;
    }
    return NULL;
}

/* Hides the view's columns that come from hidden ones. False if more than those may depend on
 * hidden data, or if that cannot be told. */
static bool trace_columns(const struct sql_job *job, const struct live_object *view, bool *hidden)
{
    const struct live_body *body = view->body;
    struct arena arena = { 0 };
    struct names names = { 0 };
    struct err ignored;
    bool traced =
        body->select &&
        names_resolve(&arena, body->select, live_lookup, job->schema->live, &names, &ignored) &&
        names.result.count == view->relation.column_count;

    for (size_t i = 0; traced && i < names.table_count; i++)
        traced = names.tables[i]->relation != NULL;
    for (size_t i = 0; traced && i < names.unknown_count; i++)
        traced = !exposure_find_hidden(job, &names, names.unknowns[i].name);
    for (size_t i = 0; traced && i < names.use_count; i++) {
        const struct names_use *use = &names.uses[i];

        if (!exposure_hides(job, use->table, use->index))
            continue;
        traced = use->output != NAMES_NO_OUTPUT && !body->returns_sets;
        if (traced)
            hidden[use->output] = true;
    }
    arena_free(&arena);
    return traced;
}

static const struct exposure *work_out(const struct sql_job *job, struct live_object *relation,
                                       struct buf *missing, unsigned depth);

static bool follow_view(const struct sql_job *job, const struct live_object *view,
                        struct exposure *exposure, struct buf *missing, unsigned depth)
{
    const struct live *live = job->schema->live;
    bool stored = live_is(view, LIVE_MATERIALISED), over_hidden = false;
    struct str links = view->body->links, key;

    while (!exposure->sealed && !exposure->fault.function && str_next(&links, ' ', &key)) {
        struct live_object *object = map_get(&live->by_key, key);

        if (!object) { /* It is newer than the schema. */
            exposure->sealed = true;
        } else if (object->kind != LIVE_RELATION) {
            exposure->fault =
                code_find_fault(job, object, stored ? CODE_STORED_VIEW : CODE_IN_VIEW);
        } else if (object != view) {
            const struct exposure *below = work_out(job, object, missing, depth + 1);

            if (!below)
                return false;
            exposure->sealed = below->sealed;
            over_hidden |= below->hides_columns;
            if (below->fault.function && (!stored || hiding_anything(job->schema)))
                exposure->fault = below->fault;
        }
    }
    if (over_hidden && !exposure->sealed)
        exposure->sealed = !trace_columns(job, view, exposure->hidden);
    return true;
}

/* The planner's statistics hold sample values of every column. A definition may quote any, and
 * attmissingval is the very value of the rows that are older than their column. */
static void hide_in_system_relation(const struct live_object *relation, struct exposure *exposure)
{
    static const char definitions[] =
        " action_condition action_statement adbin attfdwoptions attmissingval attribute_default"
        " check_clause column_default conbin definition domain_default generation_expression"
        " indexdef indexprs indpred parameter_default relpartbound"
        " routine_definition typdefault typdefaultbin view_definition ";

    exposure->sealed = str_starts(relation->name, STR("pg_stats")) ||
                       str_starts(relation->name, STR("pg_statistic"));
    for (size_t i = 0; i < relation->relation.column_count; i++)
        exposure->hidden[i] = str_in_list(definitions, relation->relation.columns[i]);
}

static const struct exposure *work_out(const struct sql_job *job, struct live_object *relation,
                                       struct buf *missing, unsigned depth)
{
    struct sql_schema *schema = job->schema;
    struct exposure *exposure = map_get(&schema->memo, relation->key);
    size_t column_count = relation->relation.column_count;
    bool built_in = live_is(relation, LIVE_BUILT_IN);
    bool is_view = live_is(relation, LIVE_VIEW) && !built_in;

    if (exposure)
        return exposure;
    if (is_view && !relation->body) {
        buf_printf(missing, "%s%.*s", missing->len ? "," : "", STR_ARG(str_from(relation->key, 1)));
        return NULL;
    }

    exposure = ARENA_NEW(&schema->memo_arena, struct exposure, 1);
    exposure->hidden = ARENA_NEW(&schema->memo_arena, bool, column_count);
    if (!built_in)
        exposure->sealed =
            hiding_mark(schema, relation, exposure->hidden) || depth > MAX_VIEW_DEPTH;
    else if (hiding_anything(schema))
        hide_in_system_relation(relation, exposure);
    if (is_view && !follow_view(job, relation, exposure, missing, depth))
        return NULL;
    for (size_t i = 0; i < column_count; i++)
        exposure->hides_columns |= exposure->hidden[i];
    *map_at(&schema->memo_arena, &schema->memo, relation->key) = exposure;
    return exposure;
}

const struct exposure *exposure_of(const struct sql_job *job, struct live_object *relation,
                                   struct buf *missing)
{
    return work_out(job, relation, missing, 0);
}
