/* Compares relationships. One that a person wrote needs only its columns to exist; one that says
 * `declared: true` needs its foreign key too. */
#include "agent/curate/drift_parts.h"
#include "agent/curate/paths.h"
#include "agent/curate/render.h"

struct join_list {
    const struct schema_join **items;
    size_t count;
};

struct joins {
    struct drift *drift;
    struct join_list *listed; /* For each live table, the catalog's relationships that touch it. */
    struct map declared;      /* By line of the open file. */
};

static const char *describe(struct drift *drift, const struct schema_join *join)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < join->from_columns.count; i++)
        buf_printf(&text, "%s%s.%s = %s.%s", i ? " and " : "", drift_table_name(drift, join->from),
                   join->from_columns.items[i]->name.ptr, drift_table_name(drift, join->to),
                   join->to_columns.items[i]->name.ptr);
    const char *kept = arena_copy(&drift->file_arena, buf_str(&text)).ptr;
    buf_free(&text);
    return kept;
}

static bool resolve_end(struct drift *drift, struct catalog_place place,
                        const struct catalog_table *entry, struct catalog_texts names,
                        const struct schema_table **table, struct schema_columns *columns)
{
    struct report *report = drift->report;
    size_t count;

    *table = drift->live[entry - catalog_tables(drift->catalog, &count)];
    if (!*table) {
        report_add(report, &report->findings, place, "the joined table %.*s " DRIFT_ABSENT,
                   STR_ARG(entry->name));
        return false;
    }
    columns->items = ARENA_NEW(&drift->arena, const struct schema_column *, names.count);
    for (size_t i = 0; i < names.count; i++) {
        columns->items[i] = schema_find_column(drift->survey->schema, *table, names.items[i]);
        if (!columns->items[i]) {
            report_add(report, &report->findings, place, "the joined column %s.%.*s " DRIFT_ABSENT,
                       drift_table_name(drift, *table), STR_ARG(names.items[i]));
            return false;
        }
    }
    columns->count = names.count;
    return true;
}

static struct join_list *listed_for(const struct joins *joins, const struct schema_table *table)
{
    return &joins->listed[table - joins->drift->survey->schema->tables];
}

static bool has_foreign_key(const struct schema_join *join)
{
    for (size_t i = 0; i < join->from->join_count; i++) {
        if (!join->from->joins[i].inferred && schema_same_join(&join->from->joins[i], join))
            return true;
    }
    return false;
}

static struct str line_key(struct drift *drift, unsigned line)
{
    return arena_printf(&drift->file_arena, "%u", line);
}

static void check_listed(struct joins *joins, const struct catalog_relationship *written)
{
    struct drift *drift = joins->drift;
    struct schema_join *join = ARENA_NEW(&drift->arena, struct schema_join, 1);

    if (!resolve_end(drift, written->place, written->from, written->from_columns, &join->from,
                     &join->from_columns) ||
        !resolve_end(drift, written->place, written->to, written->to_columns, &join->to,
                     &join->to_columns))
        return;

    struct join_list *ends[] = { listed_for(joins, join->from), listed_for(joins, join->to) };
    for (size_t i = 0; i < ARRAY_LEN(ends); i++)
        *ARENA_PUSH(&drift->arena, ends[i]->items, ends[i]->count) = join;
    if (str_eq(written->place.path, drift->path) &&
        map_get(&joins->declared, line_key(drift, written->place.line)) && !has_foreign_key(join))
        drift_finding(drift, written->place.line, "the foreign key %s is no longer declared",
                      describe(drift, join));
}

static bool is_listed(const struct joins *joins, const struct schema_join *join)
{
    const struct join_list *listed = listed_for(joins, join->from);

    for (size_t i = 0; i < listed->count; i++) {
        if (schema_same_join(listed->items[i], join))
            return true;
    }
    return false;
}

static bool joins_new_column(const struct drift *drift, const struct schema_join *join)
{
    const struct survey *survey = drift->survey;

    return !drift_column_entry(survey, drift_entry(survey, drift->catalog, join->from),
                               join->from_columns.items[0]) ||
           !drift_column_entry(survey, drift_entry(survey, drift->catalog, join->to),
                               join->to_columns.items[0]);
}

/* A guess is offered once, with its columns, so that a wrong one stays deleted. */
static bool is_missing(const struct joins *joins, const struct schema_join *join)
{
    return survey_shows_join(joins->drift->survey, join) && !is_listed(joins, join) &&
           (!join->inferred || (joins->drift->mend && joins_new_column(joins->drift, join)));
}

static void add_missing(struct joins *joins)
{
    struct drift *drift = joins->drift;
    const struct schema *schema = drift->survey->schema;
    struct join_list missing = { 0 };

    for (size_t i = 0; i < schema->table_count; i++) {
        for (size_t k = 0; k < schema->tables[i].join_count; k++) {
            const struct schema_join *join = &schema->tables[i].joins[k];

            if (!is_missing(joins, join))
                continue;
            buf_puts(&drift->remedy, missing.count ? "" : "relationships:\n");
            render_join(&drift->remedy, drift->survey, join);
            *ARENA_PUSH(&drift->arena, missing.items, missing.count) = join;
        }
    }
    bool added = drift_add(drift, edit_root(drift->edit)) == EDIT_DONE;
    for (size_t i = 0; i < missing.count; i++) {
        const struct schema_join *join = missing.items[i];

        if (added)
            drift_change(drift, "added the %s %s", join->inferred ? "inferred join" : "join",
                         describe(drift, join));
        else if (!join->inferred)
            drift_finding(drift, 1, "the foreign key %s is in the database but not listed",
                          describe(drift, join));
    }
}

bool drift_joins(struct drift *drift, struct err *err)
{
    struct joins joins = {
        .drift = drift,
        .listed = ARENA_NEW(&drift->arena, struct join_list, drift->survey->schema->table_count),
    };
    size_t count;
    const struct catalog_relationship *written = catalog_relationships(drift->catalog, &count);

    if (!drift_open_usual(drift, PATH_JOINS, err))
        return false;
    YAML_EACH(node, yaml_get(edit_root(drift->edit), "relationships")) {
        if (drift_is_true(node, "declared"))
            *map_at(&drift->file_arena, &joins.declared, line_key(drift, node->line)) = drift;
    }
    for (size_t i = 0; i < count; i++)
        check_listed(&joins, &written[i]);
    add_missing(&joins);
    return drift_close(drift, err);
}
