#include "cli/curating.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "cli/wiring.h"

#define CLEAR_LINE "\r\033[K"

struct run {
    const struct invocation *invocation;
    const struct curating *curating;
    const char *folder;
    bool shows_progress;
    bool done;
    int status;
};

void curating_add_count(struct buf *out, size_t count, const char *noun)
{
    buf_printf(out, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static void on_progress(void *ctx, size_t done, size_t total)
{
    if (((struct run *)ctx)->shows_progress)
        fprintf(stderr, CLEAR_LINE "Sampling values: %zu%%", 100 * done / total);
}

static void print_report(const struct run *run, const struct report *report)
{
    struct buf out = { 0 }, text = { 0 };

    if (run->invocation->json) {
        report_write_json(&out, report, run->folder);
    } else {
        report_write_text(&text, report, run->folder);
        run->curating->summarise(&text, report, run->folder);
        terminal_add_text(&out, buf_str(&text), true);
    }
    buf_putc(&out, '\n');
    command_print(&out);
    buf_free(&text);
}

static void on_done(void *ctx, const struct report *report, const struct err *err)
{
    struct run *run = ctx;

    run->done = true;
    if (run->shows_progress)
        fputs(CLEAR_LINE, stderr);
    if (err) {
        run->status = command_fail(run->invocation, err);
        return;
    }
    print_report(run, report);
    if (run->curating->fails_on_findings && report->findings.count)
        run->status = EXIT_FAILURE;
}

int curating_run(struct invocation *invocation, const struct curating *curating)
{
    const char *folder = invocation->settings.catalog;
    struct run run = { invocation, curating, folder ? folder : DEFAULT_CATALOG,
                       isatty(STDERR_FILENO) };
    struct err err;
    /* The catalog's folder may not exist yet. */
    struct source *source = wire_source_with(invocation, NULL, &err);

    if (!source)
        return command_fail(invocation, &err);
    if (!invocation->settings.database_url)
        fputs("DATABASE_URL is not set, so the database is the demo shop.\n", stderr);
    if (run.shows_progress)
        fputs("Reading the schema", stderr);
    curating->start(&(struct curate_request){
        .loop = invocation->loop,
        .db = source_db(source),
        .gateway = source_gateway(source),
        .folder = run.folder,
        .progress = on_progress,
        .done = on_done,
        .ctx = &run,
    });
    command_wait(invocation->loop, &run.done, NULL, NULL);
    source_close(source);
    return run.status;
}
