#include "cli/curating.h"

#include <stdio.h>
#include <unistd.h>

#include "agent/curate/drafts.h"
#include "agent/turn/prompts.h"
#include "base/json_write.h"
#include "base/log.h"
#include "cli/demo.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

#define GO_ON "Run `assay catalog sync --describe` to draft the rest."

struct run {
    struct invocation *invocation;
    const char *folder;
    struct llm *llm; /* NULL without --describe. */
    struct buf instructions;
    struct report report;
    const char *activity;
    bool done, ok;
    struct err err;
};

void curating_write_outcome(struct buf *out, const struct report *report, const char *folder,
                            const char *noun)
{
    report_write_count(out, report->changes.count, "change");
    buf_printf(out, " to %s", folder);
    if (report->findings.count) {
        buf_puts(out, ", and left ");
        report_write_count(out, report->findings.count, noun);
        buf_puts(out, " to mend by hand");
    }
    buf_putc(out, '.');
}

static void summarise_drafts(struct buf *out, const struct report *report, bool failed)
{
    buf_puts(out, "\nDrafted ");
    report_write_count(out, report->drafted, "description");
    buf_puts(out, report->drafted ? ". Review each, then delete its `description_draft`." : ".");
    if (report->undescribed)
        buf_printf(out, "\nStill missing: %zu.%s", report->undescribed, failed ? "" : " " GO_ON);
}

void curating_print(const struct invocation *invocation, const struct report *report,
                    const char *folder, curating_summary summarise, const struct err *err)
{
    struct buf out = { 0 };
    bool describes = command_option(invocation, "describe") != NULL;

    if (invocation->json) {
        buf_putc(&out, '{');
        report_write_json(&out, report, folder);
        if (describes) {
            json_put_int(&out, "drafted", (int64_t)report->drafted);
            json_put_int(&out, "undescribed", (int64_t)report->undescribed);
        }
        if (err) {
            json_key(&out, "error");
            err_write_json(&out, err);
        }
        buf_putc(&out, '}');
    } else {
        report_write_text(&out, report, folder);
        summarise(&out, report, folder);
        if (describes)
            summarise_drafts(&out, report, err != NULL);
    }
    buf_putc(&out, '\n');
    command_print(&out);
    if (err && !invocation->json)
        log_err(err);
}

static void on_progress(void *ctx, size_t done, size_t total)
{
    const struct run *run = ctx;

    terminal_show_progress("%s: %zu%%", run->activity, 100 * done / total);
}

static void on_done(void *ctx, const struct err *err)
{
    struct run *run = ctx;

    run->done = true;
    run->ok = !err;
    if (err)
        run->err = *err;
    terminal_clear_progress();
}

static bool prepare_model(struct run *run)
{
    if (!wire_model(run->invocation, &run->llm, &run->err))
        return false;
    if (!run->llm) {
        err_set(&run->err, ERR_INVALID, "--describe needs a model, and none is configured");
        return err_hint(&run->err, "Set ANTHROPIC_API_KEY, OPENAI_API_KEY, DEEPSEEK_API_KEY or "
                                   "OPENAI_BASE_URL, or leave out --describe.");
    }
    struct prompts *prompts = prompts_load(run->invocation->settings.prompts, &run->err);
    if (!prompts)
        return false;
    prompts_render(&run->instructions, prompts, "describe.md", NULL);
    prompts_free(prompts);
    return true;
}

static bool curate(struct run *run, const struct curating *curating)
{
    const struct settings *settings = &run->invocation->settings;
    struct catalog *demo = NULL;
    /* The catalog's folder may not exist yet. */
    struct source *source = wire_bare_source(run->invocation, &run->err);

    if (!source)
        return false;
    if (source_origin(source) == SOURCE_DEMO) {
        wire_mention_defaults(run->invocation, source);
        if (curating->only_checks && !settings->catalog && access(run->folder, F_OK) < 0 &&
            (demo = demo_catalog(&run->err)))
            run->folder = "the demo's catalog";
    }
    terminal_show_progress("Reading the schema");
    run->activity = "Sampling values";
    curating->start(&(struct curate_request){
        .loop = run->invocation->loop,
        .db = source_db(source),
        .gateway = source_gateway(source),
        .folder = run->folder,
        .catalog = demo,
        .report = &run->report,
        .progress = on_progress,
        .done = on_done,
        .ctx = run,
    });
    command_wait(run->invocation->loop, &run->done, NULL, NULL);
    source_close(source);
    catalog_unref(demo);
    return run->ok;
}

static void interrupt_drafts(void *op)
{
    drafts_cancel(op);
}

static bool describe(struct run *run)
{
    /* The drafts are made from the folder, which would show the model what those edits hide. */
    if (wire_count_edits(run->invocation)) {
        err_set(&run->err, ERR_CONFLICT,
                "nothing is drafted while the store holds edits that the folder lacks");
        return err_hint(&run->err,
                        "Run `assay catalog export`, and then `assay catalog sync --describe`.");
    }
    run->done = false;
    run->activity = "Drafting descriptions";
    struct drafts_op *op = drafts_start(&(struct drafts_request){
        .loop = run->invocation->loop,
        .llm = run->llm,
        .instructions = buf_str(&run->instructions),
        .folder = run->folder,
        .is_private = run->invocation->settings.is_private,
        .report = &run->report,
        .progress = on_progress,
        .done = on_done,
        .ctx = run,
    });

    command_wait(run->invocation->loop, &run->done, interrupt_drafts, op);
    return run->ok || err_hint(&run->err, "%s%sThe catalog and the drafts so far are saved. " GO_ON,
                               run->err.hint, run->err.hint[0] ? " " : "");
}

static void mention_edits(struct invocation *invocation)
{
    size_t count = wire_count_edits(invocation);

    if (count)
        fprintf(stderr,
                "This covers the folder alone, and the store holds edits to %zu of its files. "
                "`assay catalog export` writes them out.\n",
                count);
}

int curating_run(struct invocation *invocation, const struct curating *curating)
{
    struct run run = { invocation, wire_catalog_folder(&invocation->settings) };
    bool ok =
        (!command_option(invocation, "describe") || prepare_model(&run)) && curate(&run, curating);

    if (ok) {
        ok = !run.llm || describe(&run);
        curating_print(invocation, &run.report, run.folder, curating->summarise,
                       ok ? NULL : &run.err);
        mention_edits(invocation);
    } else {
        command_fail(invocation, &run.err);
    }
    ok = ok && !(curating->only_checks && run.report.findings.count);
    if (run.llm)
        llm_close(run.llm);
    buf_free(&run.instructions);
    report_free(&run.report);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
