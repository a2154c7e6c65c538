#include "agent/source/probe.h"

struct test {
    struct probe *probe;
    struct probe_finding *finding;
    struct source_op *op;
};

struct probe {
    struct probe_finding *findings;
    struct test *tests;
    size_t count, pending;
    struct timer *patience;
    probe_cb done;
    void *ctx;
    struct arena arena;
};

static void count_down(void *ctx)
{
    struct probe *probe = ctx;

    if (--probe->pending)
        return;
    timer_free(probe->patience);
    probe->done(probe->ctx, probe->findings, probe->count);
    arena_free(&probe->arena);
    free(probe);
}

static void on_tested(void *ctx, const struct err *err)
{
    struct test *test = ctx;
    struct probe_finding *finding = test->finding;

    test->op = NULL;
    if (err && err->code == ERR_CANCELLED)
        source_check_health(finding->source, &finding->err);
    else if (err)
        finding->err = *err;
    count_down(test->probe);
}

void probe_cancel(void *ctx)
{
    struct probe *probe = ctx;

    for (size_t i = 0; i < probe->count; i++) {
        if (probe->tests[i].op)
            source_cancel(probe->tests[i].op);
    }
}

static void list_sources(struct probe *probe, struct sources *sources,
                         const struct account *account, bool refusing)
{
    struct str name;

    for (size_t i = 0; (name = sources_name_at(sources, i)).ptr; i++) {
        struct probe_finding finding = { name };

        if (!account_may_use(account, name))
            continue;
        finding.source = sources_find(sources, name, account, &finding.err);
        if (refusing == (account->database_role.len && finding.err.code == ERR_FORBIDDEN))
            *ARENA_PUSH(&probe->arena, probe->findings, probe->count) = finding;
    }
}

struct probe *probe_start(uv_loop_t *loop, struct sources *sources, const struct account *account,
                          bool is_patient, probe_cb done, void *ctx)
{
    struct probe *probe = NEW(struct probe);

    *probe = (struct probe){ .pending = 1, .done = done, .ctx = ctx };
    list_sources(probe, sources, account, false);
    list_sources(probe, sources, account, true);
    probe->tests = ARENA_NEW(&probe->arena, struct test, probe->count);
    for (size_t i = 0; i < probe->count; i++) {
        struct source *source = probe->findings[i].source;
        struct test *test = &probe->tests[i];

        if (!source)
            continue;
        probe->pending++;
        *test = (struct test){ probe, &probe->findings[i] };
        test->op = source_prepare(source, SOURCE_NEEDS_PROOF, on_tested, test);
        /* The test goes on all the same, for the next probe to report. */
        if (!is_patient && source_is_slow(source))
            source_cancel(test->op);
    }
    probe->patience = timer_new(loop, probe_cancel, probe);
    if (!is_patient)
        timer_start(probe->patience, SOURCE_PATIENCE_MS);
    loop_defer(loop, count_down, probe);
    return probe;
}
