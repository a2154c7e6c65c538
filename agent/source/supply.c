#include "agent/source/supply.h"

#include "agent/curate/generate.h"
#include "agent/source/desk.h"
#include "agent/source/retired.h"
#include "agent/source/structure.h"
#include "base/log.h"

/* Takes the samples out of one revision, off the loop. */
struct stripping {
    uv_work_t work;
    struct catalog *from; /* NULL while idle. */
    struct catalog *result;
    struct err err;
};

/* Loads the folder for the first time, off the loop. */
struct loading {
    uv_work_t work;
    bool is_running;
    struct catalog *result;
    struct err err;
};

struct supply {
    uv_loop_t *loop;
    struct db *db;
    char *name, *folder, *edits_key;
    struct desk_config desk_config;
    bool has_no_samples;
    supply_cb changed;
    void *ctx;

    struct desk *desk;        /* NULL until first needed, and once stopped. */
    struct catalog *deployed; /* A folder's is kept only until the first news. */
    struct catalog *catalog;
    unsigned revision;
    size_t edit_count;
    struct problems problems;
    struct retired *retired;
    struct err failure; /* Why there is no catalog, where asking again would not help. */
    struct timer *fail_soon;

    struct catalog *stripped;
    unsigned stripped_revision;
    struct stripping stripping;

    unsigned refresh_ms; /* 0 if a generated catalog is kept as it is. */
    uint64_t generated_at;
    struct generate_op *generating;
    struct loading loading;

    bool stopped;
    loop_cb closed;
    void *closed_ctx;
};

static void free_if_idle(struct supply *supply)
{
    if (supply->generating || supply->loading.is_running || supply->stripping.from)
        return;
    loop_defer(supply->loop, supply->closed, supply->closed_ctx);
    catalog_unref(supply->deployed);
    catalog_unref(supply->catalog);
    catalog_unref(supply->stripped);
    retired_free(supply->retired);
    problems_free(&supply->problems);
    free(supply->edits_key);
    free(supply->name);
    free(supply->folder);
    free(supply);
}

static void put_in_force(struct supply *supply, struct catalog *catalog)
{
    if (supply->catalog) {
        retired_add(supply->retired, supply->catalog);
        log_line("catalog revision %u is in force for %s", supply->revision + 1, supply->name);
    }
    supply->revision += supply->catalog || catalog != supply->deployed;
    supply->catalog = catalog_ref(catalog);
    if (!supply->desk_config.shelf.generated) {
        catalog_unref(supply->deployed);
        supply->deployed = NULL;
    }
}

static void on_news(void *ctx, struct shelf_news *news, const struct err *err)
{
    struct supply *supply = ctx;

    if (news) {
        struct problems earlier = supply->problems;

        if (supply->desk_config.follows)
            problems_log_new(&news->problems, &earlier);
        supply->problems = news->problems;
        news->problems = earlier;
        supply->edit_count = news->edit_count;
    }
    if (err && supply->catalog) {
        log_line("the catalog of %s stays as it was: %s", supply->name, err->message);
        return;
    }
    if (err)
        supply->failure = *err;
    else if (news && news->catalog != supply->catalog)
        put_in_force(supply, news->catalog);
    supply->changed(supply->ctx, err);
}

static bool open_desk(struct supply *supply, struct err *err)
{
    supply->desk = desk_open(supply->loop, &supply->desk_config, err);
    if (supply->desk && supply->deployed)
        desk_deploy(supply->desk, supply->deployed);
    return supply->desk != NULL;
}

/* Running turns may still hold a stopped source, so it keeps a catalog, but one without a table. */
static void empty_catalogs(struct supply *supply)
{
    struct catalog **kept[] = { &supply->deployed, &supply->catalog, &supply->stripped };
    struct err ignored;

    for (size_t i = 0; i < ARRAY_LEN(kept); i++) {
        if (*kept[i]) {
            retired_add(supply->retired, *kept[i]);
            *kept[i] = catalog_from_files(NULL, 0, &ignored);
        }
    }
}

static void report_failure(void *ctx)
{
    struct supply *supply = ctx;

    if (supply->stopped)
        empty_catalogs(supply);
    supply->changed(supply->ctx, supply->catalog ? NULL : &supply->failure);
}

/* One person's store serves every database that they try, and the demo gives way to a real one.
 * The edits of one must not turn up in the next. */
static char *edits_key(const struct source_config *config, const struct db *db)
{
    bool is_deployment =
        config->store && store_is_shared(config->store) && config->origin != SOURCE_DEMO;
    struct buf key = { 0 };

    buf_puts(&key, config->name);
    if (config->is_unnamed && !is_deployment)
        buf_printf(&key, "/%s", db_name(db));
    buf_cstr(&key);
    return key.ptr;
}

/* One reference. */
static struct catalog *prepare(struct catalog *catalog, bool without_samples, struct err *err)
{
    return without_samples ? catalog_without_samples(catalog, err) : catalog_ref(catalog);
}

struct supply *supply_open(uv_loop_t *loop, const struct source_config *config, struct db *db,
                           supply_cb changed, void *ctx, struct err *err)
{
    struct catalog *catalog = config->catalog;

    if (catalog && !(catalog = prepare(catalog, config->without_samples, err)))
        return NULL;

    struct supply *supply = NEW(struct supply);
    *supply = (struct supply){
        .loop = loop,
        .db = db,
        .name = mem_strdup(config->name),
        .folder = mem_strdup(config->folder),
        .edits_key = edits_key(config, db),
        .has_no_samples = config->without_samples,
        .changed = changed,
        .ctx = ctx,
        .deployed = catalog,
        .revision = 1,
        .retired = retired_new(loop),
        .fail_soon = timer_new(loop, report_failure, supply),
    };
    supply->desk_config = (struct desk_config){
        .source = supply->edits_key,
        .store = config->store,
        .shelf = { .generated = config->origin == SOURCE_GENERATED,
                   .store_is_shared = config->store && store_is_shared(config->store) },
        .on_news = on_news,
        .ctx = supply,
    };
    return supply;
}

bool supply_watch(struct supply *supply, unsigned refresh_ms, struct err *err)
{
    supply->refresh_ms = supply->desk_config.shelf.generated ? refresh_ms : 0;
    supply->desk_config.shelf.folder = supply->folder;
    supply->desk_config.follows = true;
    return open_desk(supply, err);
}

void supply_stop(struct supply *supply)
{
    supply->stopped = true;
    desk_close(supply->desk);
    supply->desk = NULL;
    if (supply->generating)
        generate_cancel(supply->generating);
    err_set(&supply->failure, ERR_UNAVAILABLE, "the source %s was changed or removed",
            supply->name);
    err_hint(&supply->failure, "Try again.");
    timer_start(supply->fail_soon, 0);
}

void supply_close(struct supply *supply, loop_cb closed, void *ctx)
{
    if (!supply->stopped)
        supply_stop(supply);
    timer_free(supply->fail_soon);
    supply->closed = closed;
    supply->closed_ctx = ctx;
    free_if_idle(supply);
}

static void on_generated(void *ctx, struct catalog *catalog, const struct err *err)
{
    struct supply *supply = ctx;

    supply->generating = NULL;
    supply->generated_at = uv_now(supply->loop);
    if (supply->closed)
        free_if_idle(supply);
    else if (supply->stopped)
        return;
    else if (err && supply->deployed)
        log_line("the generated catalog stays as it was: %s", err->message);
    else if (err)
        supply->changed(supply->ctx, err);
    /* New samples alone are not worth the loss of the model provider's cached prompt. */
    else if (supply->deployed && structure_is_same(catalog, supply->deployed))
        retired_add(supply->retired, catalog_ref(catalog));
    else {
        catalog_unref(supply->deployed);
        supply->deployed = catalog_ref(catalog);
        desk_deploy(supply->desk, catalog);
    }
}

static void generate(struct supply *supply)
{
    if (!supply->generating && !supply->stopped)
        supply->generating = generate_catalog(supply->loop, supply->db, !supply->has_no_samples,
                                              on_generated, supply);
}

void supply_refresh_if_old(struct supply *supply)
{
    if (supply->refresh_ms && supply->catalog &&
        uv_now(supply->loop) - supply->generated_at >= supply->refresh_ms)
        generate(supply);
}

static void load(uv_work_t *work)
{
    struct supply *supply = CONTAINER_OF(work, struct supply, loading.work);
    struct loading *loading = &supply->loading;
    struct catalog *whole = catalog_load(supply->folder, &loading->err);

    loading->result = whole ? prepare(whole, supply->has_no_samples, &loading->err) : NULL;
    catalog_unref(whole);
}

static void on_loaded(uv_work_t *work, int status)
{
    struct supply *supply = CONTAINER_OF(work, struct supply, loading.work);
    struct err err;

    (void)status;
    supply->loading.is_running = false;
    if (supply->stopped) {
        catalog_unref(supply->loading.result);
        if (supply->closed)
            free_if_idle(supply);
    } else if (supply->loading.result) {
        supply->deployed = supply->loading.result;
        desk_deploy(supply->desk, supply->deployed);
    } else {
        /* A catalog's faults can name what it hides. */
        err_set(&err, ERR_CATALOG, "the catalog of %s is broken", supply->name);
        err_hint(&err, "`assay catalog check --source %s` says why.", supply->name);
        supply->changed(supply->ctx, &err);
    }
}

static void start_loading(struct supply *supply)
{
    if (supply->loading.is_running)
        return;
    supply->loading.is_running = true;
    uv_queue_work(supply->loop, &supply->loading.work, load, on_loaded);
}

static void strip(uv_work_t *work)
{
    struct stripping *stripping = CONTAINER_OF(work, struct stripping, work);

    stripping->result = catalog_without_samples(stripping->from, &stripping->err);
}

static void on_stripped(uv_work_t *work, int status)
{
    struct supply *supply = CONTAINER_OF(work, struct supply, stripping.work);
    struct stripping done = supply->stripping;

    (void)status;
    supply->stripping.from = NULL;
    if (done.result) {
        if (supply->stripped)
            retired_add(supply->retired, supply->stripped);
        supply->stripped = done.result;
        supply->stripped_revision = done.from == supply->catalog ? supply->revision : 0;
    }
    catalog_unref(done.from);
    if (supply->closed)
        free_if_idle(supply);
    else
        supply->changed(supply->ctx, done.result ? NULL : &done.err);
}

bool supply_is_current(const struct supply *supply, bool without_samples)
{
    return supply->catalog && (!without_samples || supply->has_no_samples ||
                               supply->stripped_revision == supply->revision);
}

bool supply_needs_database(const struct supply *supply)
{
    return !supply->catalog && !supply->deployed && !supply->folder;
}

void supply_fetch(struct supply *supply, bool without_samples)
{
    if (!supply->catalog) {
        if (supply->failure.code || (!supply->desk && !open_desk(supply, &supply->failure)))
            timer_start(supply->fail_soon, 0);
        if (supply->desk && !supply->deployed)
            (supply->folder ? start_loading : generate)(supply);
    } else if (!supply_is_current(supply, without_samples) && !supply->stripping.from) {
        supply->stripping.from = catalog_ref(supply->catalog);
        uv_queue_work(supply->loop, &supply->stripping.work, strip, on_stripped);
    }
}

struct catalog *supply_catalog(const struct supply *supply, bool without_samples)
{
    return without_samples && !supply->has_no_samples ? supply->stripped : supply->catalog;
}

unsigned supply_revision(const struct supply *supply)
{
    return supply->revision;
}

size_t supply_edit_count(const struct supply *supply)
{
    return supply->edit_count;
}

const struct problems *supply_problems(const struct supply *supply)
{
    return &supply->problems;
}

void supply_file(struct supply *supply, struct file_job *job)
{
    if (supply->desk) {
        desk_submit(supply->desk, job);
        return;
    }
    job->err = supply->failure;
    loop_defer(supply->loop, file_job_finish, job);
}
