/* assay doctor */
#include "agent/tools/checkup.h"
#include "agent/tools/greeting.h"
#include "cli/embeddings.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

struct doctor {
    struct invocation *invocation;
    struct buf checks; /* As JSON. */
    bool failed;
    const char *source; /* Set during one source's checks, if there are several. */
    bool probed;
};

static void report(void *ctx, const char *name, enum checkup_verdict verdict,
                   const struct err *finding)
{
    struct doctor *doctor = ctx;
    struct buf line = { 0 };

    terminal_clear_progress();
    doctor->failed |= verdict == CHECKUP_FAILED;
    checkup_write_json(&doctor->checks, name, doctor->source, verdict, finding);
    if (doctor->invocation->json)
        return;

    buf_printf(&line, "%-8s %-9s ", checkup_verdict_name(verdict), name);
    if (doctor->source)
        buf_printf(&line, "%s: ", doctor->source);
    terminal_add_text(&line, str_of(finding->message), false);
    if (finding->hint[0]) {
        buf_printf(&line, "\n%19s", "");
        terminal_add_text(&line, str_of(finding->hint), false);
    }
    buf_putc(&line, '\n');
    command_print(&line);
}

static void on_probed(void *ctx, const struct probe_finding *findings, size_t count)
{
    struct doctor *doctor = ctx;

    for (size_t i = 0; i < count; i++) {
        doctor->source = count > 1 ? findings[i].name.ptr : NULL;
        checkup_source(&findings[i], report, doctor);
    }
    doctor->source = NULL;
    doctor->probed = true;
}

/* A store that cannot be opened is check_store's to report. */
static void check_sources(struct doctor *doctor)
{
    uv_loop_t *loop = doctor->invocation->loop;
    struct err finding;

    terminal_show_progress("Connecting");

    struct store *store = wire_store(doctor->invocation, &finding);
    struct sources *sources = wire_sources(doctor->invocation, store, &finding);

    if (sources)
        command_wait(loop, &doctor->probed, probe_cancel,
                     probe_start(loop, sources, &account_operator, true, on_probed, doctor));
    else
        report(doctor, "database", CHECKUP_FAILED, &finding);
    sources_close(sources);
    store_close(store);
}

static void check_jail(struct doctor *doctor)
{
    struct jail_probe probe;

    wire_start_jail_probe(doctor->invocation, &probe);
    if (wire_await_jail_probe(&probe))
        checkup_jail(probe.features, report, doctor);
    else
        report(doctor, "jail", CHECKUP_FAILED, &probe.err);
}

static void check_store(struct doctor *doctor)
{
    struct err finding;
    struct store *store = wire_store(doctor->invocation, &finding);

    if (store)
        err_set(&finding, ERR_NONE, "%s", store_name(store));
    report(doctor, "store", store ? CHECKUP_OK : CHECKUP_FAILED, &finding);
    store_close(store);
}

static bool greet(uv_loop_t *loop, struct llm *llm, struct err *err)
{
    struct awaited awaited = { .err = err };

    terminal_show_progress("Waiting for the model to reply");
    greeting_start(llm, wire_settle, &awaited);
    command_wait(loop, &awaited.done, NULL, NULL);
    terminal_clear_progress();
    return awaited.ok;
}

static void check_prompts(struct doctor *doctor, const char *folder)
{
    struct err finding;
    struct prompts *prompts = prompts_load(folder, &finding);

    if (prompts)
        err_set(&finding, ERR_NONE, "%s", folder);
    report(doctor, "prompts", prompts ? CHECKUP_OK : CHECKUP_FAILED, &finding);
    prompts_free(prompts);
}

static void check_model(struct doctor *doctor)
{
    struct llm *llm;
    struct err finding;

    if (!wire_model(doctor->invocation, &llm, &finding)) {
        report(doctor, "model", CHECKUP_FAILED, &finding);
    } else if (!llm) {
        greeting_explain_absence(ERR_NONE, &finding);
        report(doctor, "model", CHECKUP_WARNING, &finding);
    } else {
        bool replied = greet(doctor->invocation->loop, llm, &finding);

        if (replied)
            err_set(&finding, ERR_NONE, "%s (%s) replied", llm_model(llm), llm_provider(llm));
        report(doctor, "model", replied ? CHECKUP_OK : CHECKUP_FAILED, &finding);
        llm_close(llm);
    }
}

static void report_embeddings(void *doctor, const char *name, const struct err *finding)
{
    enum checkup_verdict fault = finding->code == ERR_STALE ? CHECKUP_WARNING : CHECKUP_FAILED;

    report(doctor, name, finding->code == ERR_NONE ? CHECKUP_OK : fault, finding);
}

static int run(struct invocation *invocation)
{
    struct doctor doctor = { .invocation = invocation };
    struct buf out = { 0 };

    check_sources(&doctor);
    check_jail(&doctor);
    check_store(&doctor);
    if (invocation->settings.prompts)
        check_prompts(&doctor, invocation->settings.prompts);
    check_model(&doctor);
    embeddings_examine(invocation, report_embeddings, &doctor);
    if (invocation->json) {
        buf_printf(&out, "{\"ok\":%s,\"checks\":[%s]}\n", doctor.failed ? "false" : "true",
                   buf_cstr(&doctor.checks));
        command_print(&out);
    }
    buf_free(&doctor.checks);
    return doctor.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "Tests the database, role, catalog, jail, store and model",
    .has_json = true,
    .checks = true,
    .run = run,
};
