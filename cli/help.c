#include "cli/help.h"

#define PURPOSE "ask a database a question in plain language"
#define SETTINGS_FORMS \
    "as a flag, a variable, or a key in " SETTINGS_FILE " (the flag with underscores)"

/* How one format lays out a term and its explanation. */
typedef void (*entry_writer)(struct buf *out, const char *term, const char *note, const char *help);

static const char *value_name(const struct setting *setting)
{
    switch (setting->type) {
    case TEXT:
        return " TEXT";
    case LIST:
        return " LIST";
    case FOLDER:
        return " FOLDER";
    case DATABASE:
    case WEB_ADDRESS:
        return " URL";
    case NUMBER:
        return " N";
    case CHOICE:
        return " WORD";
    case SWITCH:
        break;
    }
    return "";
}

static void write_settings(struct buf *out, entry_writer write)
{
    struct arena arena = { 0 };
    size_t count;
    const struct setting *table = settings_table(&count);

    for (const struct setting *setting = table; setting < table + count; setting++) {
        struct str flag = arena_printf(&arena, "--%s%s", settings_flag_name(&arena, setting).ptr,
                                       value_name(setting));
        const char *variable =
            setting->fallback
                ? arena_printf(&arena, "%s=%s", setting->variable, setting->fallback).ptr
                : setting->variable;

        write(out, flag.ptr, variable, setting->help);
    }
    arena_free(&arena);
}

static void write_option(struct buf *out, const struct command_option *option, entry_writer write)
{
    struct buf flag = { 0 };

    buf_printf(&flag, "--%s", option->name);
    if (option->value)
        buf_printf(&flag, " %s", option->value);
    write(out, buf_cstr(&flag), NULL, option->help);
    buf_free(&flag);
}

static void write_usage(struct buf *out, const struct command *command)
{
    buf_printf(out, "assay %s [OPTIONS]", command->name);
    if (command->operand)
        buf_printf(out, " %s", command->operand);
}

static void write_plain_entry(struct buf *out, const char *term, const char *note, const char *help)
{
    buf_printf(out, "  %-27s %s\n", term, note ? note : help);
    if (note && help)
        buf_printf(out, "      %s\n", help);
}

void help_write_overview(struct buf *out)
{
    buf_puts(out, "Assay: " PURPOSE ".\n\n"
                  "Usage: assay COMMAND [OPTIONS]\n\nCommands, each with --help:\n");
    for (const struct command *const *command = command_table; *command; command++)
        buf_printf(out, "  %-20s %s\n", (*command)->name, (*command)->summary);
}

static void write_command(struct buf *out, const struct command *command)
{
    const struct command_option *option;

    buf_puts(out, "Usage: ");
    write_usage(out, command);
    buf_printf(out, "\n\n%s.\n\nOptions:\n", command->summary);
    for (size_t i = 0; (option = command_option_at(command, i)); i++)
        write_option(out, option, write_plain_entry);
}

void help_write(struct buf *out, const struct command *command)
{
    if (command)
        write_command(out, command);
    else
        help_write_overview(out);
    /* The list would push a command's own options off the screen. */
    if (command && !command->serves) {
        buf_puts(out, "\nEach setting that `assay --help` lists is an option too.\n");
        return;
    }
    buf_puts(out, "\nSettings, " SETTINGS_FORMS ":\n");
    write_settings(out, write_plain_entry);
}

static void add_roff_line(struct buf *out, const char *before, const char *text, const char *after)
{
    buf_printf(out, "%s\\&", before);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            buf_puts(out, *text == '-' ? "\\-" : "\\e");
        else
            buf_putc(out, *text);
    }
    buf_printf(out, "%s\n", after);
}

static void write_roff_entry(struct buf *out, const char *term, const char *note, const char *help)
{
    add_roff_line(out, ".TP\n\\fB", term, note ? "\\fR, \\c" : "\\fR");
    if (note)
        add_roff_line(out, "", note, "");
    add_roff_line(out, "", help ? help : "", "");
}

static void write_roff_command(struct buf *out, const struct command *command)
{
    const struct command_option *option;
    struct buf usage = { 0 };

    write_usage(&usage, command);
    add_roff_line(out, ".SS ", buf_cstr(&usage), "");
    add_roff_line(out, "", command->summary, ".");
    for (size_t i = 0; (option = command_option_at(command, i)) != &command_config_option; i++)
        write_option(out, option, write_roff_entry);
    buf_free(&usage);
}

void help_write_manual(struct buf *out)
{
    buf_puts(out, ".TH ASSAY 1 \"\" \"Assay " ASSAY_VERSION "\"\n.nh\n.ad l\n"
                  ".SH NAME\nassay \\- " PURPOSE "\n"
                  ".SH SYNOPSIS\n.B assay\nCOMMAND [OPTIONS]\n.SH COMMANDS\n");
    for (const struct command *const *command = command_table; *command; command++)
        write_roff_command(out, *command);
    buf_puts(out, ".SH SETTINGS\nEvery command takes these, " SETTINGS_FORMS ".\n"
                  "A flag beats a variable, which beats the file.\n");
    write_option(out, &command_config_option, write_roff_entry);
    write_settings(out, write_roff_entry);
    buf_puts(out, ".SH EXIT STATUS\n0 on success, 1 on failure or findings, "
                  "and 2 on bad usage or a bad setting.\n");
}
