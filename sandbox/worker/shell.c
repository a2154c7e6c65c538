#include "sandbox/worker/shell.h"

#include <getopt.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/utf8.h"
#include "sandbox/worker/commands/commands.h"
#include "sandbox/worker/expand.h"

#define MAX_PIPE (64 * MIB)
#define MAX_QUOTED_NAME 100

static const struct {
    const char *name;
    int (*run)(struct call *call);
} commands[] = {
    { "ls", command_ls },     { "cat", command_cat },   { "grep", command_grep },
    { "find", command_find }, { "head", command_head }, { "tail", command_tail },
    { "wc", command_wc },     { "cd", command_cd },     { "pwd", command_pwd },
    { "echo", command_echo }, { "true", command_true }, { "false", command_false },
};

static bool open_input(struct call *call, struct word word)
{
    struct arguments paths = { 0 };

    if (!expand_word(call->line, word, &paths))
        return false;
    if (paths.count != 1)
        return call_error(call, "%s: ambiguous redirect", word.text.ptr);
    call->has_input = true;
    call->input = (struct input){ .text = STR("") };
    if (strcmp(paths.items[0], "/dev/null") == 0)
        return true;
    return call_open_file(call, paths.items[0], &call->input) && !call->input.is_folder;
}

static bool apply_redirects(struct call *call, const struct command *command, struct sink *null)
{
    struct sink **streams[] = { [STDOUT_FILENO] = &call->out, [STDERR_FILENO] = &call->errors };

    for (size_t i = 0; i < command->redirect_count; i++) {
        const struct redirect *redirect = &command->redirects[i];

        if (redirect->kind == REDIRECT_DISCARD)
            *streams[redirect->fd] = null;
        else if (redirect->kind == REDIRECT_MERGE)
            *streams[redirect->fd] = *streams[redirect->target_fd];
        else if (!open_input(call, redirect->file))
            return false;
    }
    return true;
}

static int invoke(struct call *call, struct arguments arguments)
{
    struct line *line = call->line;

    call->argc = (int)arguments.count;
    *ARENA_PUSH(&line->arena, arguments.items, arguments.count) = NULL;
    call->argv = arguments.items;
    call->name = arguments.items[0];
    optind = 0; /* Makes getopt start afresh. */
    for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
        if (strcmp(call->name, commands[i].name) == 0)
            return commands[i].run(call);
    }
    struct str name = utf8_prefix(str_of(call->name), MAX_QUOTED_NAME);
    line_unsupported(line, arena_printf(&line->arena, "the command `%.*s`", STR_ARG(name)).ptr);
    return line->refusal_status = STATUS_NOT_FOUND;
}

static int run_command(struct call call, const struct command *command)
{
    struct arguments arguments = { 0 };
    struct sink null = { 0 };
    int status = EXIT_FAILURE;

    for (size_t i = 0; i < command->word_count; i++) {
        if (!expand_word(call.line, command->words[i], &arguments))
            return EXIT_FAILURE;
    }
    if (apply_redirects(&call, command, &null))
        status = arguments.count ? invoke(&call, arguments) : EXIT_SUCCESS;
    sink_free(&null);
    return status;
}

/* The stages run one after another, each reading all that the one before wrote. */
static int run_pipeline(struct line *line, const struct command *stages, size_t count,
                        struct sink *out, struct sink *errors)
{
    const struct node *cwd = line->cwd;
    struct sink previous = { 0 };
    int status = EXIT_SUCCESS;

    for (size_t i = 0; i < count && !line_refused(line); i++) {
        struct sink pipe = { .limit = MAX_PIPE };
        struct call call = { .line = line,
                             .name = "sh",
                             .has_input = i > 0,
                             .input = { .text = sink_text(&previous) },
                             .out = i + 1 < count ? &pipe : out,
                             .errors = errors };

        status = run_command(call, &stages[i]);
        if (sink_overflowed(&pipe))
            line_refuse(line, "sh: more than %zu MiB went into a pipe; read fewer files at once",
                        MAX_PIPE / MIB);
        /* In bash each stage is a subshell, whose cd is lost. */
        if (count > 1)
            line->cwd = cwd;
        sink_free(&previous);
        previous = pipe;
    }
    sink_free(&previous);
    return status;
}

static int run_script(struct line *line, struct script script, struct sink *out,
                      struct sink *errors)
{
    enum joint before = JOINT_END;
    int status = EXIT_SUCCESS;

    for (size_t first = 0, last; first < script.count && !line_refused(line); first = last + 1) {
        for (last = first; script.commands[last].joint == JOINT_PIPE;)
            last++;
        if (before == JOINT_END || (before == JOINT_AND) == (status == EXIT_SUCCESS))
            status = run_pipeline(line, &script.commands[first], last - first + 1, out, errors);
        before = script.commands[last].joint;
    }
    return status;
}

/* Ends the errors with the refusal and with word of any cut, dropping earlier ones to make room. */
static void finish_errors(struct line *line, struct sink *errors)
{
    uint64_t total = sink_total_bytes(errors);
    struct sink fitted = { .limit = errors->limit };

    if (total && total + line->refusal.len > errors->limit) {
        struct str note =
            arena_printf(&line->arena, "sh: %" PRIu64 " bytes of errors were cut short\n", total);

        errors->limit -= min_size(errors->limit, note.len + line->refusal.len + 1);
        sink_write(&fitted, sink_text(errors));
        if (fitted.mid_line)
            sink_putc(&fitted, '\n');
        sink_write(&fitted, note);
        sink_free(errors);
        *errors = fitted;
    }
    sink_write(errors, buf_str(&line->refusal));
}

int shell_run(struct tree *tree, struct str text, struct sink *out, struct sink *errors)
{
    struct line line = { .tree = tree, .cwd = tree->catalog };
    struct script script = { 0 };
    int status = parse_script(&line, text, &script) ? run_script(&line, script, out, errors) : 0;

    finish_errors(&line, errors);
    buf_free(&line.refusal);
    arena_free(&line.arena);
    return line_refused(&line) ? line.refusal_status : status;
}
