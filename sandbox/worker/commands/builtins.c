#include <errno.h>

#include "sandbox/worker/commands/commands.h"
#include "sandbox/worker/text.h"

static const struct option no_words[] = { { 0 } };
/* With no links, the logical and the physical path are the same. */
static const struct flags path_flags = { ":LP", no_words };

int command_cd(struct call *call)
{
    while (call_next_flag(call, &path_flags))
        continue;
    struct operands operands = call_operands(call, "/catalog");

    if (operands.count != 1) {
        call_error(call, "too many arguments");
    } else if (strcmp(operands.items[0], "-") == 0) {
        line_refuse(call->line, "cd: - is not supported. Name the folder.");
    } else {
        const struct node *node = call_find(call, operands.items[0]);

        if (node && node->is_folder)
            call->line->cwd = node;
        else if (node)
            call_error(call, "%s: %s", operands.items[0], strerror(ENOTDIR));
    }
    return call->failed;
}

int command_pwd(struct call *call)
{
    struct buf path = { 0 };

    while (call_next_flag(call, &path_flags))
        continue;
    if (line_refused(call->line))
        return STATUS_MISUSE;
    tree_add_absolute_path(&path, call->line->cwd);
    sink_printf(call->out, "%s\n", buf_cstr(&path));
    buf_free(&path);
    return EXIT_SUCCESS;
}

static bool echo_escaped(struct call *call, struct str text)
{
    static const char letters[] = "abefnrtv\\", meanings[] = "\a\b\033\f\n\r\t\v\\";
    struct str plain;

    while (str_cut(text, '\\', &plain, &text)) {
        sink_write(call->out, plain);
        if (text_starts_with_any(text, "0xuUcE"))
            return line_refuse(call->line,
                               "echo: the escape \\%c is not supported. Supported: "
                               "\\a \\b \\e \\f \\n \\r \\t \\v \\\\",
                               text.ptr[0]);
        if (text_starts_with_any(text, letters)) {
            sink_putc(call->out, meanings[strchr(letters, text.ptr[0]) - letters]);
            text = str_from(text, 1);
        } else {
            sink_putc(call->out, '\\');
        }
    }
    sink_write(call->out, plain);
    return true;
}

static bool is_echo_flag(const char *argument)
{
    return argument[0] == '-' && argument[1] && !argument[1 + strspn(argument + 1, "neE")];
}

int command_echo(struct call *call)
{
    char **argument = call->argv + 1;
    bool newline = true, escapes = false;

    for (; *argument && is_echo_flag(*argument); argument++) {
        for (const char *flag = *argument + 1; *flag; flag++) {
            if (*flag == 'n')
                newline = false;
            else
                escapes = *flag == 'e';
        }
    }
    for (; *argument; argument++) {
        if (!escapes)
            sink_puts(call->out, *argument);
        else if (!echo_escaped(call, str_of(*argument)))
            return STATUS_MISUSE;
        if (argument[1])
            sink_putc(call->out, ' ');
    }
    if (newline)
        sink_putc(call->out, '\n');
    return EXIT_SUCCESS;
}

int command_true(struct call *call)
{
    (void)call;
    return EXIT_SUCCESS;
}

int command_false(struct call *call)
{
    (void)call;
    return EXIT_FAILURE;
}
