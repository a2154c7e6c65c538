/* assay sh */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/auth/account.h"
#include "base/log.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

#define MAX_OUTPUT (64 * MIB)

struct shell {
    const struct invocation *invocation;
    bool done;
    int status;
};

/* A pipe or a file gets the exact bytes. */
static void pass_on(FILE *stream, struct str bytes)
{
    if (isatty(fileno(stream)))
        terminal_write(stream, bytes);
    else if (bytes.len)
        fwrite(bytes.ptr, 1, bytes.len, stream);
    fflush(stream);
}

static void on_output(void *ctx, const struct jail_output *output, const struct err *err)
{
    struct shell *shell = ctx;

    shell->done = true;
    if (err) {
        shell->status = command_fail(shell->invocation, err);
        return;
    }
    shell->status = output->status;
    pass_on(stdout, output->out);
    pass_on(stderr, output->errors);
    if (output->out.len < output->total_bytes) {
        log_line("the output was cut at %zu of %" PRIu64 " bytes", output->out.len,
                 output->total_bytes);
        shell->status = EXIT_FAILURE;
    }
}

static void cancel(void *op)
{
    jail_cancel(op);
}

static int run(struct invocation *invocation)
{
    struct shell shell = { .invocation = invocation };
    struct jail *jail = wire_jail(invocation);
    struct source *source = NULL;
    struct buf line = { 0 };
    struct err err;

    if (command_read_operand(invocation, &line, &err) && (source = wire_source(invocation, &err)) &&
        wire_await_source(invocation->loop, source, SOURCE_NEEDS_CATALOG, &err)) {
        struct jail_request request = { catalog_snapshot(source_catalog(source)),
                                        account_operator.id, buf_str(&line), MAX_OUTPUT };

        command_wait(invocation->loop, &shell.done, cancel,
                     jail_run(jail, &request, on_output, &shell));
    } else {
        shell.status = command_fail(invocation, &err);
    }
    source_close(source);
    jail_close(jail);
    buf_free(&line);
    return shell.status;
}

const struct command command_sh = {
    .name = "sh",
    .operand = "COMMAND",
    .summary = "Runs one command line over the catalog, in the jail",
    .run = run,
};
