#include "agent/source/desk.h"

#include "agent/store/topics.h"

#define MAX_JOBS 64
/* Each lost attempt is another replica's change that went in. */
#define MAX_ATTEMPTS 20
#define RETRY_MS 1000

struct desk {
    uv_loop_t *loop;
    struct desk_config config;
    char *source;
    struct keeper *keeper;
    struct catalog_edits *edits; /* As the keeper has them; NULL at first. */
    struct store_watch *watch;
    struct timer *retry;
    struct file_job *current, *waiting;
    size_t job_count;
    unsigned store_jobs; /* Besides the current job's. */
    bool closing;
};

static void free_if_idle(struct desk *desk)
{
    if (desk->current || desk->store_jobs)
        return;
    keeper_close(desk->keeper);
    catalog_edits_unref(desk->edits);
    free(desk->source);
    free(desk);
}

static void take_edits(struct desk *desk, struct catalog_edits *edits)
{
    if (desk->edits && desk->edits->revision == edits->revision)
        return;
    catalog_edits_unref(desk->edits);
    desk->edits = catalog_edits_ref(edits);
    keeper_give(desk->keeper, NULL, edits);
}

static void on_refreshed(void *ctx, struct catalog_edits *edits, const struct err *err)
{
    struct desk *desk = ctx;

    desk->store_jobs--;
    if (desk->closing) {
        free_if_idle(desk);
    } else if (err) {
        timer_start(desk->retry, RETRY_MS);
        desk->config.on_news(desk->config.ctx, NULL, err);
    } else {
        take_edits(desk, edits);
    }
}

static void refresh(void *ctx)
{
    struct desk *desk = ctx;

    desk->store_jobs++;
    catalog_edits_read(desk->config.store, str_of(desk->source), desk->edits, on_refreshed, desk);
}

/* After a failure the next reload tries again. */
static void on_retired(void *ctx, const struct err *err)
{
    struct desk *desk = ctx;

    (void)err;
    desk->store_jobs--;
    if (desk->closing)
        free_if_idle(desk);
}

static void on_news(void *ctx, struct shelf_news *news)
{
    struct desk *desk = ctx;

    if (!desk->closing && desk->config.follows && news->retiring_count) {
        desk->store_jobs++;
        catalog_edits_change(desk->config.store, str_of(desk->source), news->edits->revision,
                             news->retiring, news->retiring_count, on_retired, desk);
    }
    if (!desk->closing)
        desk->config.on_news(desk->config.ctx, news, news->catalog ? NULL : &news->err);
    shelf_news_free(news);
}

static void start_next(struct desk *desk);

static void end_job(struct desk *desk, const struct err *err)
{
    struct file_job *job = desk->current;

    if (err)
        job->err = *err;
    desk->current = NULL;
    desk->job_count--;
    if (desk->closing)
        free_if_idle(desk);
    else
        start_next(desk);
    job->ended(job->ended_ctx);
}

static void on_current(void *ctx, struct catalog_edits *edits, const struct err *err)
{
    struct desk *desk = ctx;

    if (err) {
        /* A change that is stored is made, and comes into force once the store is back. */
        end_job(desk, desk->current->stored ? NULL : err);
        return;
    }
    take_edits(desk, edits);
    keeper_submit(desk->keeper, desk->current);
}

/* Each visit to the keeper starts from the store's present edits, whichever replica made them. */
static void visit_keeper(struct desk *desk)
{
    if (desk->config.store)
        catalog_edits_read(desk->config.store, str_of(desk->source), desk->edits, on_current, desk);
    else
        keeper_submit(desk->keeper, desk->current);
}

static void on_stored(void *ctx, const struct err *err)
{
    struct desk *desk = ctx;
    struct file_job *job = desk->current;

    job->change.kind = CHANGE_NONE;
    job->stored = !err;
    if (err && (err->code != ERR_STALE || ++job->attempts == MAX_ATTEMPTS))
        end_job(desk, err);
    else
        visit_keeper(desk);
}

static void on_job(void *ctx, struct file_job *job)
{
    struct desk *desk = ctx;

    if (job->change.kind == CHANGE_NONE) {
        end_job(desk, NULL);
        return;
    }
    job->change.edit.by = job->request.actor->user;
    catalog_edits_change(desk->config.store, str_of(desk->source), job->revision, &job->change, 1,
                         on_stored, desk);
}

static void start_next(struct desk *desk)
{
    if (desk->current || !desk->waiting)
        return;
    desk->current = desk->waiting;
    desk->waiting = desk->current->next;
    visit_keeper(desk);
}

void desk_submit(struct desk *desk, struct file_job *job)
{
    if (file_job_changes(job) && !desk->config.follows) {
        err_set(&job->err, ERR_FORBIDDEN, "only `assay serve` changes the catalog's files");
    } else if (desk->job_count == MAX_JOBS) {
        err_set(&job->err, ERR_BUSY, "%d requests for catalog files are already waiting", MAX_JOBS);
        err_hint(&job->err, "Try again in a moment.");
    } else {
        desk->job_count++;
        file_job_append(&desk->waiting, job);
        start_next(desk);
        return;
    }
    loop_defer(desk->loop, file_job_finish, job);
}

struct desk *desk_open(uv_loop_t *loop, const struct desk_config *config, struct err *err)
{
    static const struct keeper_events events = { on_news, on_job };
    struct desk *desk = NEW(struct desk);

    desk->keeper = keeper_start(loop, &config->shelf, &events, desk, err);
    if (!desk->keeper) {
        free(desk);
        return NULL;
    }
    desk->loop = loop;
    desk->config = *config;
    desk->source = mem_strdup(config->source);
    desk->retry = timer_new(loop, refresh, desk);
    if (config->follows)
        desk->watch = store_watch(config->store, CATALOG_EDITS_TOPIC, refresh, desk);
    if (config->store)
        refresh(desk);
    else
        keeper_give(desk->keeper, NULL, desk->edits = catalog_edits_new());
    return desk;
}

void desk_deploy(struct desk *desk, struct catalog *deployed)
{
    keeper_give(desk->keeper, deployed, NULL);
}

void desk_close(struct desk *desk)
{
    if (!desk)
        return;
    desk->closing = true;
    if (desk->watch)
        store_unwatch(desk->watch);
    timer_free(desk->retry);
    for (struct file_job *job = desk->waiting; job; job = job->next) {
        err_set(&job->err, ERR_UNAVAILABLE, "the source was closed");
        loop_defer(desk->loop, file_job_finish, job);
    }
    free_if_idle(desk);
}
