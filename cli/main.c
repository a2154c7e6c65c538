/* Runs the command that the command line names. */
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/net/address_policy.h"
#include "agent/store/store.h"
#include "base/log.h"
#include "cli/arguments.h"
#include "cli/completion.h"
#include "cli/container.h"
#include "cli/help.h"

static int usage_error(const struct command *command, struct err *err)
{
    if (!err->hint[0])
        err_hint(err, "See `assay %s%s--help`.", command ? command->name : "", command ? " " : "");
    log_err(err);
    return EXIT_USAGE;
}

static int dispatch(struct invocation *invocation, char **words)
{
    struct arguments arguments = { 0 };
    struct buf help = { 0 };
    struct err err;
    bool understood = arguments_read(&arguments, invocation, words, &err);

    if (arguments.asks_for_help) {
        help_write(&help, invocation->command);
        command_print(&help);
        return EXIT_SUCCESS;
    }
    if (!understood)
        return usage_error(invocation->command, &err);
    if (!arguments_apply(&arguments, invocation, &err))
        return command_misused(invocation, &err);
    return invocation->command->run(invocation);
}

/* Otherwise a socket could become descriptor 1 or 2, and receive what we print. */
static void fill_standard_descriptors(void)
{
    int fd;

    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

int main(int argc, char **argv)
{
    struct buf text = { 0 };
    uv_loop_t loop;

    fill_standard_descriptors();
    if (argc < 2) {
        help_write_overview(&text);
        fputs(buf_cstr(&text), stderr);
        buf_free(&text);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--manual")) {
        help_write_manual(&text);
        command_print(&text);
        return ferror(stdout) != 0;
    }
    if (!strcmp(argv[1], "--version"))
        return puts("assay " ASSAY_VERSION) < 0;
    if (!strcmp(argv[1], "--complete")) {
        completion_print(argv + 2);
        return EXIT_SUCCESS;
    }

    container_obey_signals();
    /* Either would end the process, where a write should only fail. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Memory that goes back to the kernel after each result must be faulted in for the next. */
    mallopt(M_MMAP_THRESHOLD, 2 * MIB);
    mallopt(M_TRIM_THRESHOLD, 4 * MIB);
    int status = uv_loop_init(&loop);
    if (status < 0) {
        log_line("cannot start the event loop: %s", uv_strerror(status));
        return EXIT_FAILURE;
    }
    struct invocation invocation = { .loop = &loop };
    status = dispatch(&invocation, argv + 1);
    store_close(invocation.store);
    uv_run(&loop, UV_RUN_DEFAULT);
    address_policy_free(invocation.address_policy);
    uv_loop_close(&loop);
    arena_free(&invocation.settings.arena);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        /* A reader that has left, as head does, needs no telling. */
        if (poll(&(struct pollfd){ STDOUT_FILENO }, 1, 0) == 0)
            log_line("cannot write all of standard output");
        return EXIT_FAILURE;
    }
    return status;
}
