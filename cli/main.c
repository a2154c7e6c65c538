/* Reads the command line, and runs the command that it names. */
#include <ctype.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/net/address_policy.h"
#include "agent/store/store.h"
#include "base/log.h"
#include "base/nearest.h"
#include "cli/completion.h"
#include "cli/container.h"

static const struct command *const commands[] = {
    &command_serve,
    &command_ask,
    &command_sql,
    &command_sh,
    &command_catalog_init,
    &command_catalog_sync,
    &command_catalog_check,
    &command_catalog_import,
    &command_catalog_export,
    &command_catalog_search,
    &command_eval,
    &command_embed,
    &command_mcp,
    &command_user_add,
    &command_user_list,
    &command_user_set,
    &command_user_remove,
    &command_token_create,
    &command_token_list,
    &command_token_revoke,
    &command_doctor,
    &command_health,
};

struct arguments {
    char **next;
    bool help;
    const char *config;
    struct setting_flag *flags;
    size_t flag_count;
};

static void write_overview(struct buf *out)
{
    buf_puts(out, "Assay: ask a database a question in plain language.\n\n"
                  "Usage: assay COMMAND [OPTIONS]\n\nCommands, each with --help:\n");
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        buf_printf(out, "  %-20s %s\n", commands[i]->name, commands[i]->summary);
}

static void write_option(struct buf *out, struct command_option option)
{
    buf_printf(out, "  --%s %-*s %s\n", option.name, 24 - (int)strlen(option.name),
               option.value ? option.value : "", option.help);
}

static int print_help(const struct command *command)
{
    struct buf out = { 0 };

    if (command) {
        buf_printf(&out, "Usage: assay %s [OPTIONS] %s\n\n%s.\n\nOptions:\n", command->name,
                   command->operand ? command->operand : "", command->summary);
        for (size_t i = 0; i < COMMAND_MAX_OPTIONS && command->options[i].name; i++)
            write_option(&out, command->options[i]);
        if (command->has_json)
            write_option(&out, command_json_option);
        write_option(&out, command_config_option);
    } else {
        write_overview(&out);
    }
    buf_putc(&out, '\n');
    settings_write_help(&out);
    command_print(&out);
    return EXIT_SUCCESS;
}

static bool asks_for_help(const char *word)
{
    return word && (!strcmp(word, "--help") || !strcmp(word, "-h"));
}

/* Takes the command's one or two words off the arguments. */
static const struct command *find_command(struct arena *arena, struct arguments *arguments,
                                          struct err *err)
{
    char **words = arguments->next;
    struct str one = str_of(words[0]);
    struct str two = arena_printf(arena, "%s %s", words[0], words[1] ? words[1] : "");
    struct nearest nearest = { .wanted = one };

    for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
        struct str name = str_of(commands[i]->name);

        if (str_eq(name, one) || str_eq(name, two)) {
            arguments->next += str_eq(name, one) ? 1 : 2;
            return commands[i];
        }
        if (str_starts(name, arena_printf(arena, "%s ", words[0])))
            nearest.wanted = str_trim(two);
    }
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        nearest_offer(&nearest, str_of(commands[i]->name));
    arguments->help = nearest.wanted.len > one.len && asks_for_help(words[1]);
    err_set(err, ERR_INVALID, "unknown command \"%.*s\"", STR_ARG(nearest.wanted));
    if (nearest.best.len)
        err_hint(err, "Did you mean %s?", nearest.best.ptr);
    return NULL;
}

/* A statement may start with a -- comment, which is no flag. */
static bool is_flag(const char *word)
{
    size_t name_end = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-_");

    return strncmp(word, "--", 2) == 0 && isalpha((unsigned char)word[2]) &&
           (word[name_end] == '\0' || word[name_end] == '=');
}

static bool read_flag(struct invocation *invocation, struct arguments *arguments, const char *word,
                      struct err *err)
{
    const struct command *command = invocation->command;
    struct arena *arena = &invocation->settings.arena;
    struct str name, attached;
    bool has_value = str_cut(str_of(word + 2), '=', &name, &attached), is_switch = false;
    const char **value = str_is(name, "config") ? &arguments->config : NULL;

    if (command->has_json && !strcmp(word, "--json"))
        return invocation->json = true;
    for (size_t i = 0; i < COMMAND_MAX_OPTIONS && command->options[i].name; i++) {
        if (str_is(name, command->options[i].name)) {
            value = &invocation->option_values[i];
            is_switch = !command->options[i].value;
        }
    }
    if (!value) {
        struct setting_flag *flag = ARENA_PUSH(arena, arguments->flags, arguments->flag_count);

        flag->setting = settings_find_flag(name, err);
        if (!flag->setting)
            return false;
        flag->spelling = arena_printf(arena, "--%.*s", STR_ARG(name)).ptr;
        value = &flag->value;
        is_switch = settings_is_switch(flag->setting);
    }
    *value = has_value ? attached.ptr : is_switch ? "true" : *arguments->next++;
    return *value || err_set(err, ERR_INVALID, "%s needs a value", word);
}

static bool read_arguments(struct invocation *invocation, struct arguments *arguments,
                           struct err *err)
{
    const struct command *command = invocation->command;
    bool flags_ended = false;

    for (const char *word; (word = *arguments->next++);) {
        if (!flags_ended && asks_for_help(word) && (word[1] == '-' || !invocation->operand))
            return arguments->help = true;
        if (!flags_ended && !strcmp(word, "--")) {
            flags_ended = true;
        } else if (!flags_ended && is_flag(word)) {
            if (!read_flag(invocation, arguments, word, err))
                return false;
        } else if (!command->operand) {
            return err_set(err, ERR_INVALID, "%s takes no argument, but got \"%s\"", command->name,
                           word);
        } else if (invocation->operand) {
            invocation->operand =
                arena_printf(&invocation->settings.arena, "%s %s", invocation->operand, word).ptr;
        } else {
            invocation->operand = word;
        }
    }
    return !command->operand || invocation->operand || command->operand[0] == '[' ||
           err_set(err, ERR_INVALID, "%s needs its %s", command->name, command->operand);
}

static int usage_error(const struct command *command, struct err *err)
{
    if (!err->hint[0])
        err_hint(err, "See `assay %s%s--help`.", command ? command->name : "", command ? " " : "");
    log_err(err);
    return EXIT_USAGE;
}

static int dispatch(struct invocation *invocation, char **words)
{
    struct arguments arguments = { .next = words };
    struct settings *settings = &invocation->settings;
    struct err err;

    invocation->command = find_command(&settings->arena, &arguments, &err);
    bool understood = invocation->command && read_arguments(invocation, &arguments, &err);
    if (arguments.help)
        return print_help(invocation->command);
    if (!understood)
        return usage_error(invocation->command, &err);
    if (!settings_load(settings, arguments.config, &err)) {
        command_fail(invocation, &err);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < arguments.flag_count; i++) {
        const struct setting_flag *flag = &arguments.flags[i];

        if (!settings_set(settings, flag->setting, str_of(flag->value), flag->spelling, &err))
            return usage_error(invocation->command, &err);
    }
    log_set_format(settings->log_format);
    if (!source_list_read(&invocation->sources, settings, arguments.flags, arguments.flag_count,
                          &err)) {
        command_fail(invocation, &err);
        return EXIT_USAGE;
    }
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
    struct buf overview = { 0 };
    uv_loop_t loop;

    fill_standard_descriptors();
    if (argc < 2) {
        write_overview(&overview);
        fputs(buf_cstr(&overview), stderr);
        buf_free(&overview);
        return EXIT_USAGE;
    }
    if (asks_for_help(argv[1]) || !strcmp(argv[1], "help"))
        return print_help(NULL);
    if (!strcmp(argv[1], "--version"))
        return puts("assay " ASSAY_VERSION) < 0;
    if (!strcmp(argv[1], "--complete")) {
        completion_print(commands, ARRAY_LEN(commands), argv + 2);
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
        log_line("cannot write all of standard output");
        return EXIT_FAILURE;
    }
    return status;
}
