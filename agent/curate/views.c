#include "agent/curate/views.h"

#include <ctype.h>

#include "agent/curate/drift_parts.h"
#include "agent/curate/privacy.h"

/* A statement that reads one column of a view, or none. */
struct view_probe {
    const struct catalog_table *view;
    const struct catalog_column *column; /* NULL for the view as a whole. */
    struct str name, sql;
    bool refused;
};

static bool in_name(unsigned char c)
{
    return isalnum(c) || c == '_' || c >= 0x80;
}

/* Takes the next run of a name's characters off the text, in lower case. */
static bool next_word(struct str *text, struct buf *word)
{
    for (word->len = 0; text->len && (in_name(*text->ptr) || !word->len);
         *text = str_from(*text, 1)) {
        if (in_name(*text->ptr))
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

const bool *views_suspect(struct survey *survey)
{
    const struct schema *schema = survey->schema;
    bool *suspects = ARENA_NEW(&survey->arena, bool, schema->table_count);
    struct leads leads = { 0 };
    size_t count = 0, before;

    for (size_t i = 0; i < schema->table_count; i++) {
        /* A secret may lie in a table that this role cannot read. */
        suspects[i] = privacy_mentions_secret(schema->tables[i].definition);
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

static void add_probes(struct views *views, const struct survey *survey,
                       const struct schema_table *view, const struct catalog_table *entry)
{
    struct arena *arena = &views->report->arena;
    struct str name = arena_copy(arena, survey_table_name(survey, arena, view));

    *ARENA_PUSH(arena, views->probes, views->count) =
        (struct view_probe){ entry, NULL, name,
                             arena_printf(arena, "SELECT 1 FROM %s", view->sql_name.ptr) };
    /* Elsewhere a view is refused whole, or not at all. */
    for (size_t i = 0; survey->schema->engine == DB_POSTGRES && i < view->column_count; i++) {
        const struct schema_column *column = &view->columns[i];
        const struct catalog_column *listed = drift_column_entry(survey, entry, column);

        if (listed && !listed->out_of_reach)
            *ARENA_PUSH(arena, views->probes, views->count) = (struct view_probe){
                entry, listed, arena_printf(arena, "%s.%s", name.ptr, column->name.ptr),
                arena_printf(arena, "SELECT %s FROM %s", column->sql_name.ptr, view->sql_name.ptr)
            };
    }
}

void views_gather(struct views *views, const struct survey *survey, const bool *suspects,
                  struct catalog *catalog)
{
    views->catalog = catalog;
    for (size_t i = 0; i < survey->schema->table_count; i++) {
        const struct schema_table *view = &survey->schema->tables[i];
        const struct catalog_table *entry = suspects[i] ? drift_entry(survey, catalog, view) : NULL;

        if (entry && entry->path.len && !entry->hidden)
            add_probes(views, survey, view, entry);
    }
}

static struct catalog_place place_of(const struct view_probe *probe)
{
    return (struct catalog_place){ probe->view->path,
                                   probe->column ? probe->column->line : probe->view->line };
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
static bool hide(struct report *report, struct edit *edit, const struct view_probe *probe)
{
    const struct yaml_node *map = edit_root(edit);

    if (probe->column)
        map = &yaml_get(map, "columns")->items[probe->column - probe->view->columns];

    const struct yaml_node *name = yaml_get(map, "name");
    if (yaml_get(map, "hidden") ||
        edit_set_after(edit, map, name, STR("hidden: true")) != EDIT_DONE)
        return false;
    if (!map->flow)
        move_findings_down(&report->findings,
                           (struct catalog_place){ probe->view->path, name->line });
    return true;
}

/* The probes are those of one view. */
static bool settle_view(struct views *views, struct workspace *folder,
                        const struct view_probe *first, const struct view_probe *end)
{
    struct report *report = views->report;
    struct catalog_file file = *catalog_find_file(views->catalog, first->view->path);
    struct edit *edit = edit_open(&report->arena, file.path, file.text, &views->err);

    if (!edit)
        return false;
    /* From the end, so that a new line moves only findings that have been made. */
    for (const struct view_probe *probe = end; probe > first;) {
        probe--;
        if (!probe->refused)
            continue;
        if (views->mend && hide(report, edit, probe))
            report_add(report, &report->changes, (struct catalog_place){ file.path },
                       "hid %s, which depends on hidden data", probe->name.ptr);
        else
            report_add(report, &report->findings, place_of(probe),
                       "%s depends on hidden data, so it cannot be queried; give it `hidden: true`",
                       probe->name.ptr);
    }
    return workspace_put_edit(folder, file.path, edit, &views->err);
}

/* The first probe of the next view. */
static size_t end_of_view(const struct views *views, size_t at)
{
    do
        at++;
    while (at < views->count && views->probes[at].column);
    return at;
}

static void settle(uv_work_t *work)
{
    struct views *views = CONTAINER_OF(work, struct views, work);
    struct workspace folder = { .path = views->folder };
    bool ok = true;

    for (size_t at = 0; ok && at < views->count; at = end_of_view(views, at))
        ok =
            settle_view(views, &folder, views->probes + at, views->probes + end_of_view(views, at));
    views->saved = ok && workspace_save(&folder, &views->err);
    workspace_free(&folder);
}

static void on_settled(uv_work_t *work, int status)
{
    struct views *views = CONTAINER_OF(work, struct views, work);

    (void)status;
    views->done(views->ctx, views->saved ? NULL : &views->err);
}

static void on_judged(void *ctx, const struct sql_plan *plan, const struct err *err);

static void probe_next(struct views *views)
{
    if (views->next == views->count)
        uv_queue_work(views->loop, &views->work, settle, on_settled);
    else
        sql_plan(views->gateway, views->catalog, views->probes[views->next].sql, on_judged, views);
}

static void on_judged(void *ctx, const struct sql_plan *plan, const struct err *err)
{
    struct views *views = ctx;
    struct view_probe *probe = &views->probes[views->next];

    (void)plan;
    if (err && err->code == ERR_UNAVAILABLE) {
        views->done(views->ctx, err);
        return;
    }
    probe->refused = err && err->reaches_hidden;
    views->next = err && !probe->column ? end_of_view(views, views->next) : views->next + 1;
    probe_next(views);
}

void views_start(uv_loop_t *loop, struct views *views,
                 void (*done)(void *ctx, const struct err *err), void *ctx)
{
    views->loop = loop;
    views->done = done;
    views->ctx = ctx;
    probe_next(views);
}
