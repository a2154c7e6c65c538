/* Answers a request about the catalog on the thread pool. */
#include "web/api/catalog_routes.h"

/* Lives in its exchange's arena. */
struct job {
    uv_work_t request;
    struct api_call *call;
    catalog_work_fn answer;
    struct catalog_work work;
    struct err err;
};

static void run(uv_work_t *request)
{
    struct job *job = CONTAINER_OF(request, struct job, request);

    if (job->answer(&job->work, &job->err))
        job->err.code = ERR_NONE;
    arena_free(&job->work.arena);
}

static void on_done(uv_work_t *request, int status)
{
    struct job *job = CONTAINER_OF(request, struct job, request);
    struct buf out = job->work.out;
    struct err err = job->err;

    if (status == UV_ECANCELED)
        err_set(&err, ERR_CANCELLED, "cancelled");
    catalog_unref(job->work.catalog);
    api_reply(job->call, &out, err.code == ERR_NONE ? NULL : &err);
}

static void cancel(void *request)
{
    /* Fails once the work is running; on_done follows either way. */
    (void)uv_cancel(request);
}

static void on_ready(void *ctx, const struct err *err)
{
    struct job *job = ctx;
    struct api_call *call = job->call;

    if (err) {
        api_reply_error(call, err);
        return;
    }
    job->work.catalog = catalog_ref(source_catalog(call->source));
    job->work.engine = db_engine(source_db(call->source));
    job->work.default_schema = arena_copy(&call->http->arena, source_default_schema(call->source));
    uv_queue_work(call->api->config.agent->loop, &job->request, run, on_done);
    http_on_abort(call->http, cancel, &job->request);
}

void catalog_work_start(struct api_call *call, catalog_work_fn answer)
{
    struct job *job = ARENA_NEW(&call->http->arena, struct job, 1);

    job->call = call;
    job->answer = answer;
    job->work = (struct catalog_work){ .call = call,
                                       .table = http_query(call->http, "table"),
                                       .for_editor = call->account->role >= ROLE_EDITOR };
    api_cancel_on_abort(call, source_prepare(call->source, SOURCE_NEEDS_CATALOG, on_ready, job));
}
