/* Takes a request for a file to its source's catalog, and answers once any change is in force. */
#include "agent/source/state.h"

/* Lives in its job's arena. */
struct filing {
    struct source *source;
    struct file_job *job;
};

static void submit_file(void *ctx, const struct err *err)
{
    struct filing *filing = ctx;

    if (err) {
        filing->job->err = *err;
        file_job_finish(filing->job);
    } else {
        supply_file(filing->source->common->supply, filing->job);
    }
}

static void answer_file(void *ctx, const struct err *err)
{
    (void)err;
    file_job_finish(((struct filing *)ctx)->job);
}

/* Under a role, a change is in force only once its revision has lost its samples. */
static void await_change(void *ctx)
{
    struct filing *filing = ctx;

    source_prepare(filing->source, SOURCE_NEEDS_CATALOG, answer_file, filing);
}

void source_file(struct source *source, const struct file_request *request, file_cb done, void *ctx)
{
    struct file_job *job = file_job_new(request, done, ctx);
    struct filing *filing = ARENA_NEW(&job->arena, struct filing, 1);

    *filing = (struct filing){ source, job };
    job->without_samples = source->role.len > 0;
    job->ended = await_change;
    job->ended_ctx = filing;
    if (job->err.code != ERR_NONE)
        loop_defer(source->common->loop, file_job_finish, job);
    else
        source_prepare(source, SOURCE_NEEDS_CATALOG, submit_file, filing);
}
