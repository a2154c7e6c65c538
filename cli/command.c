#include "cli/command.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/utf8.h"
#include "cli/terminal.h"

const struct command_option command_json_option = { "json", NULL, "Print JSON" };
const struct command_option command_config_option = {
    "config", "PATH", "Another " SETTINGS_FILE ", or its folder; also " SETTINGS_FILE_VARIABLE
};

const struct command_option *command_option_at(const struct command *command, size_t index)
{
    size_t own = 0;

    while (own < COMMAND_MAX_OPTIONS && command->options[own].name)
        own++;
    if (index < own)
        return &command->options[index];
    if (index == own && command->has_json)
        return &command_json_option;
    return index == own + command->has_json ? &command_config_option : NULL;
}

const struct command_option *command_find_option(const struct command *command, struct str name)
{
    const struct command_option *option;

    for (size_t i = 0; (option = command_option_at(command, i)); i++) {
        if (str_is(name, option->name))
            break;
    }
    return option;
}

const char *command_option(const struct invocation *invocation, const char *name)
{
    const struct command_option *options = invocation->command->options;

    for (size_t i = 0; i < COMMAND_MAX_OPTIONS && options[i].name; i++) {
        if (strcmp(options[i].name, name) == 0)
            return invocation->option_values[i];
    }
    return NULL;
}

bool command_read_operand(const struct invocation *invocation, struct buf *out, struct err *err)
{
    if (strcmp(invocation->operand, "-") != 0) {
        buf_puts(out, invocation->operand);
        return true;
    }
    if (!file_read_fd(STDIN_FILENO, "standard input", COMMAND_MAX_INPUT, out, err))
        return false;
    buf_drop(out, out->len - utf8_skip_bom(buf_str(out)).len);
    return true;
}

void command_print(struct buf *text)
{
    terminal_write(stdout, buf_str(text));
    buf_free(text);
}

int command_fail(const struct invocation *invocation, const struct err *err)
{
    struct buf out = { 0 };

    if (!invocation->json) {
        log_err(err);
        return EXIT_FAILURE;
    }
    err_write_reply(&out, err);
    buf_putc(&out, '\n');
    command_print(&out);
    return EXIT_FAILURE;
}

int command_misused(const struct invocation *invocation, const struct err *err)
{
    command_fail(invocation, err);
    return EXIT_USAGE;
}

struct interruption {
    uv_signal_t watchers[2];
    size_t open_count;
    const bool *done;
    loop_cb interrupt;
    void *ctx;
};

static void on_signal(uv_signal_t *watcher, int number)
{
    struct interruption *interruption = watcher->data;

    (void)number;
    for (size_t i = 0; i < ARRAY_LEN(interruption->watchers); i++)
        uv_signal_stop(&interruption->watchers[i]);
    if (!*interruption->done)
        interruption->interrupt(interruption->ctx);
}

static void on_watcher_closed(uv_handle_t *watcher)
{
    struct interruption *interruption = watcher->data;

    if (--interruption->open_count == 0)
        free(interruption);
}

void command_wait(uv_loop_t *loop, const bool *done, loop_cb interrupt, void *ctx)
{
    static const int signals[] = { SIGINT, SIGTERM };
    struct interruption *interruption = NEW(struct interruption);

    *interruption = (struct interruption){
        .open_count = ARRAY_LEN(signals), .done = done, .interrupt = interrupt, .ctx = ctx
    };
    for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
        uv_signal_init(loop, &interruption->watchers[i]);
        interruption->watchers[i].data = interruption;
        if (interrupt)
            uv_signal_start(&interruption->watchers[i], on_signal, signals[i]);
    }
    while (!*done)
        uv_run(loop, UV_RUN_ONCE);
    for (size_t i = 0; i < ARRAY_LEN(signals); i++)
        uv_close((uv_handle_t *)&interruption->watchers[i], on_watcher_closed);
}
