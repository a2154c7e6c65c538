#include "agent/curate/probes.h"

#include <ctype.h>

#include "agent/curate/drift_parts.h"
#include "agent/curate/privacy.h"
#include "catalog/words.h"

/* A table's probes come in this order. */
enum probe_kind {
    PROBE_EVERYTHING, /* Most pass, which spares them the others. */
    PROBE_TABLE,
    PROBE_COLUMN,
};

struct probe {
    enum probe_kind kind;
    const struct catalog_table *table;
    const struct catalog_column *column;
    struct str name, sql;
    bool refused;
};

/* Takes the next run of a name's characters off the text, in lower case. */
static bool next_word(struct str *text, struct buf *word)
{
    for (word->len = 0; text->len && (words_is_name_byte(*text->ptr) || !word->len);
         *text = str_from(*text, 1)) {
        if (words_is_name_byte(*text->ptr))
            buf_putc(word, (char)tolower((unsigned char)*text->ptr));
    }
    return word->len > 0;
}

/* The first words of the names of relations that hide something, or may. A false match costs only
 * a question to the gateway. */
struct leads {
    struct arena arena;
    struct map words;
    struct buf word;
};

static void add_lead(struct leads *leads, struct str name)
{
    next_word(&name, &leads->word);
    *map_at(&leads->arena, &leads->words, arena_copy(&leads->arena, buf_str(&leads->word))) = leads;
}

static bool has_lead(struct leads *leads, struct str definition)
{
    while (next_word(&definition, &leads->word)) {
        if (map_get(&leads->words, buf_str(&leads->word)))
            return true;
    }
    return false;
}

static bool hides_anything(const struct survey *survey, const struct schema_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (survey_column(survey, &table->columns[i])->hidden)
            return true;
    }
    return survey_table(survey, table)->hidden;
}

/* A generated column is of this class, whatever its type. */
static bool may_be_generated(const struct schema_column *column)
{
    return column->class == SCHEMA_OTHER;
}

static bool may_copy_hidden(const struct survey *survey, const struct schema_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct schema_column *column = &table->columns[i];

        if (may_be_generated(column) && !survey_column(survey, column)->hidden)
            return table->kind == SCHEMA_TABLE && hides_anything(survey, table);
    }
    return false;
}

const bool *probes_suspect(struct survey *survey)
{
    const struct schema *schema = survey->schema;
    bool *suspects = ARENA_NEW(&survey->arena, bool, schema->table_count);
    struct leads leads = { 0 };
    size_t count = 0, before;

    for (size_t i = 0; i < schema->table_count; i++) {
        /* A secret may lie in a table that this role cannot read. */
        suspects[i] = privacy_mentions_secret(schema->tables[i].definition) ||
                      may_copy_hidden(survey, &schema->tables[i]);
        count += suspects[i];
        if (suspects[i] || hides_anything(survey, &schema->tables[i]))
            add_lead(&leads, schema->tables[i].name);
    }
    do {
        before = count;
        for (size_t i = 0; leads.words.count && i < schema->table_count; i++) {
            if (suspects[i] || !has_lead(&leads, schema->tables[i].definition))
                continue;
            suspects[i] = true;
            count++;
            add_lead(&leads, schema->tables[i].name);
        }
    } while (count > before);
    buf_free(&leads.word);
    arena_free(&leads.arena);
    return count ? suspects : NULL;
}

static void add_probe(struct probes *probes, struct probe probe, struct str columns,
                      const struct schema_table *table)
{
    struct arena *arena = &probes->report->arena;

    probe.sql = arena_printf(arena, "SELECT %.*s FROM %s", STR_ARG(columns), table->sql_name.ptr);
    *ARENA_PUSH(arena, probes->items, probes->count) = probe;
}

/* NULL unless the gateway could refuse it alone. Only PostgreSQL's views are refused in part. */
static const struct catalog_column *probed_column(const struct survey *survey,
                                                  const struct schema_table *table,
                                                  const struct catalog_table *entry, size_t i)
{
    const struct catalog_column *listed = drift_column_entry(survey, entry, &table->columns[i]);
    bool in_doubt = table->kind == SCHEMA_TABLE ? may_be_generated(&table->columns[i])
                                                : survey->schema->engine == DB_POSTGRES;

    return in_doubt && listed && !listed->out_of_reach ? listed : NULL;
}

static void add_probes(struct probes *probes, const struct survey *survey,
                       const struct schema_table *table, const struct catalog_table *entry)
{
    struct arena *arena = &probes->report->arena;
    struct str name = arena_copy(arena, survey_table_name(survey, arena, table));
    struct buf all = { 0 };

    for (size_t i = 0; i < table->column_count; i++) {
        if (probed_column(survey, table, entry, i))
            buf_printf(&all, "%s, ", table->columns[i].sql_name.ptr);
    }
    buf_putc(&all, '1');
    add_probe(probes, (struct probe){ PROBE_EVERYTHING, entry }, buf_str(&all), table);
    buf_free(&all);
    if (table->kind != SCHEMA_TABLE)
        add_probe(probes, (struct probe){ PROBE_TABLE, entry, NULL, name }, STR("1"), table);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct schema_column *column = &table->columns[i];
        const struct catalog_column *listed = probed_column(survey, table, entry, i);

        if (listed)
            add_probe(probes,
                      (struct probe){ PROBE_COLUMN, entry, listed,
                                      arena_printf(arena, "%s.%s", name.ptr, column->name.ptr) },
                      column->sql_name, table);
    }
}

void probes_gather(struct probes *probes, const struct survey *survey, const bool *suspects,
                   struct catalog *catalog)
{
    probes->catalog = catalog;
    for (size_t i = 0; i < survey->schema->table_count; i++) {
        const struct schema_table *table = &survey->schema->tables[i];
        const struct catalog_table *entry =
            suspects[i] ? drift_entry(survey, catalog, table) : NULL;

        if (entry && entry->path.len && !entry->hidden)
            add_probes(probes, survey, table, entry);
    }
}

static struct catalog_place place_of(const struct probe *probe)
{
    return (struct catalog_place){ probe->table->path,
                                   probe->column ? probe->column->line : probe->table->line };
}

/* For a line that is put in below this one. */
static void move_findings_down(struct report_list *findings, struct catalog_place place)
{
    for (size_t i = 0; i < findings->count; i++) {
        struct catalog_place *found = &findings->items[i].place;

        found->line += found->line > place.line && str_eq(found->path, place.path);
    }
}

/* What a person has said of it stands. */
static bool hide(struct report *report, struct edit *edit, const struct probe *probe)
{
    const struct yaml_node *map = edit_root(edit);

    if (probe->column)
        map = &yaml_get(map, "columns")->items[probe->column - probe->table->columns];

    const struct yaml_node *name = yaml_get(map, "name");
    if (yaml_get(map, "hidden") ||
        edit_set_after(edit, map, name, STR("hidden: true")) != EDIT_DONE)
        return false;
    if (!map->flow)
        move_findings_down(&report->findings,
                           (struct catalog_place){ probe->table->path, name->line });
    return true;
}

/* The probes are those of one table. */
static bool settle_table(struct probes *probes, struct workspace *folder, const struct probe *first,
                         const struct probe *end)
{
    struct report *report = probes->report;
    struct str path = first->table->path;
    struct edit *edit = workspace_edit(folder, &folder->arena, path, &probes->err);

    if (!edit)
        return false;
    /* From the end, so that a new line moves only findings that have been made. */
    for (const struct probe *probe = end; probe > first;) {
        probe--;
        if (!probe->refused)
            continue;
        if (probes->mend && hide(report, edit, probe))
            report_add(report, &report->changes, (struct catalog_place){ path },
                       "hid %s, which depends on hidden data", probe->name.ptr);
        else
            report_add(report, &report->findings, place_of(probe),
                       "%s depends on hidden data, so it cannot be queried; give it `hidden: true`",
                       probe->name.ptr);
    }
    return workspace_put_edit(folder, path, edit, &probes->err);
}

/* The first probe of the next table. */
static size_t end_of_table(const struct probes *probes, size_t at)
{
    do
        at++;
    while (at < probes->count && probes->items[at].kind != PROBE_EVERYTHING);
    return at;
}

static void settle(uv_work_t *work)
{
    struct probes *probes = CONTAINER_OF(work, struct probes, work);
    struct workspace folder = { probes->folder, probes->catalog };
    bool ok = true;

    for (size_t at = 0; ok && at < probes->count; at = end_of_table(probes, at))
        ok = settle_table(probes, &folder, probes->items + at,
                          probes->items + end_of_table(probes, at));
    if (ok && folder.changed_count)
        ok = (probes->revised = workspace_revise(&folder, &probes->err)) != NULL &&
             (!probes->folder || workspace_save(&folder, &probes->err));
    probes->settled = ok;
    workspace_free(&folder);
}

static void on_settled(uv_work_t *work, int status)
{
    struct probes *probes = CONTAINER_OF(work, struct probes, work);

    (void)status;
    probes->done(probes->ctx, probes->settled ? NULL : &probes->err);
}

static void on_judged(void *ctx, const struct sql_plan *plan, const struct err *err);

static void probe_next(struct probes *probes)
{
    if (probes->next == probes->count || probes->stopped)
        uv_queue_work(probes->loop, &probes->work, settle, on_settled);
    else
        probes->running = sql_plan(probes->gateway, probes->catalog,
                                   probes->items[probes->next].sql, on_judged, probes);
}

static void on_judged(void *ctx, const struct sql_plan *plan, const struct err *err)
{
    struct probes *probes = ctx;
    struct probe *probe = &probes->items[probes->next];
    bool says_all = err ? probe->kind == PROBE_TABLE : probe->kind == PROBE_EVERYTHING;

    (void)plan;
    probes->running = NULL;
    if (err && err->code == ERR_UNAVAILABLE) {
        probes->done(probes->ctx, err);
        return;
    }
    probe->refused = err && err->reaches_hidden && probe->kind != PROBE_EVERYTHING;
    probes->next = says_all ? end_of_table(probes, probes->next) : probes->next + 1;
    probe_next(probes);
}

void probes_start(uv_loop_t *loop, struct probes *probes,
                  void (*done)(void *ctx, const struct err *err), void *ctx)
{
    probes->loop = loop;
    probes->done = done;
    probes->ctx = ctx;
    probe_next(probes);
}

void probes_stop(struct probes *probes)
{
    if (probes->running && !probes->stopped)
        sql_cancel(probes->running);
    probes->stopped = true;
}
