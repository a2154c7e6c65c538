#include "agent/curate/drift_parts.h"
#include "agent/curate/paths.h"
#include "agent/curate/render.h"

bool drift_open(struct drift *drift, struct str path, struct err *err)
{
    drift->path = path;
    drift->edit = workspace_edit(drift->folder, &drift->file_arena, path, err);
    return drift->edit != NULL;
}

bool drift_open_usual(struct drift *drift, const char *path, struct err *err)
{
    return drift_open(drift, workspace_usual_path(drift->folder, &drift->arena, path), err);
}

bool drift_close(struct drift *drift, struct err *err)
{
    bool ok = workspace_put_edit(drift->folder, drift->path, drift->edit, err);

    arena_reset(&drift->file_arena);
    return ok;
}

struct str drift_take_remedy(struct drift *drift)
{
    struct str remedy = buf_str(&drift->remedy);

    drift->remedy.len = 0;
    return remedy;
}

enum edit_result drift_set(struct drift *drift, const struct yaml_node *map)
{
    struct str remedy = drift_take_remedy(drift);

    return drift->mend ? edit_set(drift->edit, map, remedy) : EDIT_REFUSED;
}

enum edit_result drift_add(struct drift *drift, const struct yaml_node *map)
{
    struct str remedy = drift_take_remedy(drift);

    return drift->mend ? edit_add(drift->edit, map, remedy) : EDIT_REFUSED;
}

void drift_finding(struct drift *drift, unsigned line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    report_vadd(drift->report, &drift->report->findings,
                (struct catalog_place){ drift->path, line }, format, args);
    va_end(args);
}

void drift_change(struct drift *drift, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    report_vadd(drift->report, &drift->report->changes, (struct catalog_place){ drift->path },
                format, args);
    va_end(args);
}

static bool has_table_spelt(const struct schema *schema, struct str name)
{
    for (size_t i = 0; i < schema->table_count; i++) {
        if (str_eq(schema->tables[i].name, name))
            return true;
    }
    return false;
}

const struct catalog_table *drift_entry(const struct survey *survey, const struct catalog *catalog,
                                        const struct schema_table *table)
{
    bool has_schemas = survey->schema->engine == DB_POSTGRES;
    struct str schema = has_schemas ? table->schema : survey->schema->database;
    struct catalog_naming naming = { has_schemas ? survey->schema->default_schema : schema,
                                     !has_schemas };
    const struct catalog_table *entry = catalog_find_table(catalog, &naming, schema, table->name);

    if (!entry || str_eq(entry->name, table->name) || !has_table_spelt(survey->schema, entry->name))
        return entry;
    /* MySQL may have two tables whose names differ only in case. */
    naming.ignore_case = false;
    return catalog_find_table(catalog, &naming, schema, table->name);
}

const struct catalog_column *drift_column_entry(const struct survey *survey,
                                                const struct catalog_table *entry,
                                                const struct schema_column *column)
{
    const struct catalog_column *found = entry ? catalog_find_column(entry, column->name) : NULL;

    return found && schema_same_name(survey->schema, found->name, column->name) ? found : NULL;
}

const char *drift_table_name(struct drift *drift, const struct schema_table *table)
{
    return survey_table_name(drift->survey, &drift->file_arena, table).ptr;
}

bool drift_is_true(const struct yaml_node *map, const char *key)
{
    bool value;

    return yaml_to_bool(yaml_get(map, key), &value) && value;
}

static const struct schema_table **match_tables(struct arena *arena, const struct survey *survey,
                                                const struct catalog *catalog)
{
    size_t count;
    const struct catalog_table *entries = catalog_tables(catalog, &count);
    const struct schema_table **live = ARENA_NEW(arena, const struct schema_table *, count);

    for (size_t i = 0; i < survey->schema->table_count; i++) {
        const struct catalog_table *entry =
            drift_entry(survey, catalog, &survey->schema->tables[i]);

        if (entry)
            live[entry - entries] = &survey->schema->tables[i];
    }
    return live;
}

bool drift_check_same_database(struct survey *survey, const struct catalog *catalog,
                               struct err *err)
{
    size_t count, described = 0, shared = 0;
    const struct catalog_table *entries = catalog_tables(catalog, &count);
    const struct schema_table **live = match_tables(&survey->arena, survey, catalog);

    for (size_t i = 0; i < count; i++) {
        described += entries[i].path.len > 0;
        shared += entries[i].path.len && live[i];
    }
    if (described <= 2 * shared || survey->schema->table_count <= 2 * shared)
        return true;
    err_set(err, ERR_CONFLICT,
            "the catalog seems to be another database's: %zu of its %zu tables are not in this one",
            described - shared, described);
    return err_hint(err, "Check DATABASE_URL. If they really were dropped or renamed, first delete "
                         "their files or correct their names.");
}

static bool lost_a_hidden_column(const struct survey *survey, const struct catalog_table *entry,
                                 const struct schema_table *table)
{
    for (size_t i = 0; entry && i < entry->column_count; i++) {
        if (entry->columns[i].hidden == CATALOG_HIDDEN_YES &&
            !schema_find_column(survey->schema, table, entry->columns[i].name))
            return true;
    }
    return false;
}

static bool needs_sample(const struct catalog_column *entry, const struct schema_column *column,
                         bool mend)
{
    bool listable = column->class == SCHEMA_TEXT || column->class == SCHEMA_INTEGER;

    for (size_t i = 0; i < entry->list_count; i++) {
        const struct catalog_values *list = &entry->lists[i];

        if ((listable && list->complete) ||
            (mend && list->sampled && (listable || column->class == SCHEMA_DATE)))
            return true;
    }
    return false;
}

static void choose_columns(struct survey *survey, const struct catalog_table *entry,
                           const struct schema_table *table, bool mend)
{
    bool maybe_renamed = lost_a_hidden_column(survey, entry, table);
    /* With no estimate, the table was empty when its file was written. */
    bool never_sampled = !entry || entry->row_count_estimate < 0;

    for (size_t i = 0; i < table->column_count; i++) {
        const struct schema_column *column = &table->columns[i];
        const struct catalog_column *listed = drift_column_entry(survey, entry, column);
        struct survey_column *notes = survey_column(survey, column);

        if (entry && catalog_find_column(entry, column->name))
            notes->hidden = catalog_hides_column(entry, column->name);
        notes->hidden |= maybe_renamed && !listed;
        if (survey_table(survey, table)->hidden)
            continue;
        if (mend && (!listed || never_sampled))
            survey_want_column(survey, table, column);
        notes->wanted |= listed && needs_sample(listed, column, mend);
    }
}

/* While something hidden is missing, whatever is new may be that thing under another name, and is
 * hidden too. */
void drift_choose(struct survey *survey, const struct catalog *catalog, bool mend)
{
    size_t count;
    const struct catalog_table *entries = catalog_tables(catalog, &count);
    const struct schema_table **live = match_tables(&survey->arena, survey, catalog);
    bool maybe_renamed = false;

    for (size_t i = 0; i < count; i++)
        maybe_renamed |= entries[i].hidden && !live[i];
    for (size_t i = 0; i < survey->schema->table_count; i++) {
        const struct schema_table *table = &survey->schema->tables[i];
        const struct catalog_table *entry = drift_entry(survey, catalog, table);

        survey->tables[i].hidden = entry ? entry->hidden : maybe_renamed;
        survey->tables[i].wanted = mend && !survey->tables[i].hidden;
        /* The file may hold a count, which the engine's estimate has yet to catch up with. */
        survey->tables[i].recount = !entry || drift_estimate_is_off(entry, table);
        choose_columns(survey, entry, table, mend);
    }
}

static void add_table(struct drift *drift, struct paths *paths, const struct schema_table *table)
{
    do
        drift->path = paths_choose(paths, drift->survey->schema, table);
    while (workspace_has(drift->folder, drift->path));

    if (!drift->mend) {
        drift_finding(drift, 1, "table %s is in the database but has no file",
                      drift_table_name(drift, table));
        return;
    }
    render_table(&drift->remedy, drift->survey, table);
    workspace_add(drift->folder, drift->path, drift_take_remedy(drift));
    drift_change(drift, "added table %s", drift_table_name(drift, table));
    report_add_all_hidden(drift->report, drift->survey, table);
}

static bool compare_tables(struct drift *drift, struct err *err)
{
    size_t count;
    const struct catalog_table *entries = catalog_tables(drift->catalog, &count);
    struct paths paths = { .arena = &drift->arena };

    for (size_t i = 0; i < count; i++) {
        const struct catalog_table *entry = &entries[i];

        if (!entry->path.len)
            continue;
        paths_take(&paths, entry->path);
        drift->path = entry->path;
        if (!drift->live[i])
            drift_finding(drift, entry->line, "table %.*s " DRIFT_ABSENT, STR_ARG(entry->name));
        else if (!entry->hidden && !drift_table(drift, entry, drift->live[i], err))
            return false;
    }
    for (size_t i = 0; i < drift->survey->schema->table_count; i++) {
        const struct schema_table *table = &drift->survey->schema->tables[i];
        const struct catalog_table *entry = drift_entry(drift->survey, drift->catalog, table);

        /* One that a relationship names is in the catalog, though better off with a file. */
        if (!entry || (drift->mend && !entry->path.len))
            add_table(drift, &paths, table);
    }
    return true;
}

/* Only the two categories that init writes are kept in step. People's own may list anything. */
static bool compare_functions(struct drift *drift, struct err *err)
{
    const struct schema *schema = drift->survey->schema;
    struct map live = { 0 }, listed = { 0 };

    if (!drift_open_usual(drift, PATH_FUNCTIONS, err))
        return false;
    for (size_t i = 0; i < schema->function_count; i++)
        *map_at(&drift->arena, &live, schema->functions[i].sql_name) = &schema->functions[i];
    YAML_EACH(category, yaml_get(edit_root(drift->edit), "function_categories")) {
        bool is_ours = category->key && str_in_list(" read_only volatile ", category->key->text);

        YAML_EACH(function, yaml_get(category, "functions")) {
            struct str name = yaml_get_str(function, "name");

            *map_at(&drift->arena, &listed, name) = drift;
            if (is_ours && !map_get(&live, name))
                drift_finding(drift, function->line, "function %.*s " DRIFT_ABSENT, STR_ARG(name));
        }
    }
    render_functions(&drift->remedy, schema, &listed);
    if (drift_add(drift, edit_root(drift->edit)) == EDIT_DONE)
        drift_change(drift, "added functions");
    return drift_close(drift, err);
}

bool drift_compare(const struct survey *survey, const struct catalog *catalog,
                   struct workspace *folder, bool mend, struct report *report, struct err *err)
{
    struct drift drift = { survey, catalog, folder, mend, report };

    drift.live = match_tables(&drift.arena, survey, catalog);
    bool ok = compare_tables(&drift, err) && drift_joins(&drift, err) &&
              drift_enum_types(&drift, err) && compare_functions(&drift, err);
    buf_free(&drift.remedy);
    arena_free(&drift.file_arena);
    arena_free(&drift.arena);
    return ok;
}
