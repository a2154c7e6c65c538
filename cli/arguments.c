#include "cli/arguments.h"

#include <ctype.h>

#include "base/log.h"
#include "base/nearest.h"

struct reader {
    struct arguments *arguments;
    struct invocation *invocation;
    struct arena *arena;
    char **next;
    struct buf operand;
    bool has_operand;
};

static bool is_help(const char *word)
{
    return word && (!strcmp(word, "--help") || !strcmp(word, "-h"));
}

/* A statement may start with a -- comment, which is no flag. */
static bool is_flag(const char *word)
{
    if (strncmp(word, "--", 2) != 0 || !isalpha((unsigned char)word[2]))
        return false;
    while (isalnum((unsigned char)*word) || *word == '-' || *word == '_')
        word++;
    return *word == '\0' || *word == '=';
}

static bool refuse_command(struct reader *reader, struct err *err)
{
    char **words = reader->next;
    struct nearest nearest = { .wanted = str_of(words[0]) };
    struct buf group = { 0 };

    for (const struct command *const *command = command_table; *command; command++) {
        struct str first, second;

        if (str_cut(str_of((*command)->name), ' ', &first, &second) && str_is(first, words[0]))
            buf_printf(&group, "%s%s", group.len ? ", " : "", second.ptr);
        nearest_offer(&nearest, str_of((*command)->name));
    }
    reader->arguments->asks_for_help |= group.len && is_help(words[1]);
    if (group.len) {
        err_set(err, ERR_INVALID, "%s must be followed by one of: %s", words[0], buf_cstr(&group));
    } else if (is_flag(words[0])) {
        err_set(err, ERR_INVALID, "the command comes before its options");
        err_hint(err, "Write it like `assay serve --port 3001`.");
    } else {
        err_set(err, ERR_INVALID, "unknown command \"%s\"", words[0]);
        if (strchr(words[0], ' '))
            err_hint(err, "Put `ask` before a question, or `sql` before a statement.");
        else if (nearest.best.len)
            err_hint(err, "Did you mean %s?", nearest.best.ptr);
    }
    buf_free(&group);
    return false;
}

static bool read_command(struct reader *reader, struct err *err)
{
    char **words = reader->next;
    struct str one = str_of(words[0]);
    struct str two = arena_printf(reader->arena, "%s %s", words[0], words[1] ? words[1] : "");

    for (const struct command *const *command = command_table; *command; command++) {
        if (str_is(one, (*command)->name) || str_is(two, (*command)->name)) {
            reader->next += str_is(one, (*command)->name) ? 1 : 2;
            reader->invocation->command = *command;
            return true;
        }
    }
    return refuse_command(reader, err);
}

/* Gives the command's option or the setting that is spelt most like the name. */
static struct str nearest_flag(struct reader *reader, struct str name)
{
    struct nearest nearest = { .wanted = name };
    const struct command_option *option;
    size_t count;
    const struct setting *settings = settings_table(&count);

    for (size_t i = 0; (option = command_option_at(reader->invocation->command, i)); i++)
        nearest_offer(&nearest, str_of(option->name));
    for (size_t i = 0; i < count; i++)
        nearest_offer(&nearest, settings_flag_name(reader->arena, &settings[i]));
    return nearest.best;
}

/* Sets the value, unless it was attached to the flag. */
static bool take_value(struct reader *reader, const char *flag, const char **value, struct err *err)
{
    if (!*value && *reader->next && !is_flag(*reader->next))
        *value = *reader->next++;
    return *value || err_set(err, ERR_INVALID, "%s needs a value", flag);
}

static bool read_option(struct reader *reader, const struct command_option *option,
                        const char *flag, const char *value, struct err *err)
{
    struct invocation *invocation = reader->invocation;

    /* --drop=false must not drop, and --password=… must not pass for a way to give one. */
    if (!option->value && value)
        return err_set(err, ERR_INVALID, "%s takes no value", flag);
    if (option->value && !take_value(reader, flag, &value, err))
        return false;
    if (option == &command_json_option)
        invocation->json = true;
    else if (option == &command_config_option)
        reader->arguments->config = value;
    else
        invocation->option_values[option - invocation->command->options] = value ? value : "true";
    return true;
}

static bool is_plain_word(const char *word)
{
    return word && !is_flag(word) && strcmp(word, "--") != 0;
}

/* A true or false that follows is left for take_value, unless it may belong to the operand. */
static bool settle_switch(const struct reader *reader, const char *flag, const char **value,
                          struct err *err)
{
    const char *operand = reader->invocation->command->operand;
    char **next = reader->next;
    bool awaits_operand = operand && operand[0] != '[' && !reader->has_operand;

    if (!str_in_list_nocase(" true false ", str_of(next[0])) || (awaits_operand && !next[1])) {
        *value = "true";
        return true;
    }
    /* A question about false positives must not turn private mode off. */
    if (!awaits_operand || !is_plain_word(next[1]) || !is_plain_word(next[2]))
        return true;
    return err_set(err, ERR_INVALID, "write %s=%s, or else put the %s in quotes", flag, next[0],
                   operand);
}

static bool read_setting(struct reader *reader, const struct setting *setting, const char *flag,
                         const char *value, struct err *err)
{
    struct arguments *arguments = reader->arguments;

    if (!value && setting->type == SWITCH && !settle_switch(reader, flag, &value, err))
        return false;
    if (!take_value(reader, flag, &value, err))
        return false;
    *ARENA_PUSH(reader->arena, arguments->flags, arguments->flag_count) =
        (struct setting_flag){ setting, value, flag };
    return true;
}

static bool read_flag(struct reader *reader, const char *word, struct err *err)
{
    struct str name, attached;
    const char *value = str_cut(str_of(word + 2), '=', &name, &attached) ? attached.ptr : NULL;
    const char *flag = arena_printf(reader->arena, "--%.*s", STR_ARG(name)).ptr;
    const struct command_option *option = command_find_option(reader->invocation->command, name);
    const struct setting *setting = settings_find(name);

    if (option)
        return read_option(reader, option, flag, value, err);
    if (setting)
        return read_setting(reader, setting, flag, value, err);

    struct str nearest = nearest_flag(reader, name);
    err_set(err, ERR_INVALID, "unknown option %s", flag);
    return nearest.len && err_hint(err, "Did you mean --%s?", nearest.ptr);
}

/* Taken for a word of the question, -private would leave private mode off. */
static bool check_hyphens(const struct reader *reader, struct str word, struct err *err)
{
    /* Editors turn two hyphens into a dash. */
    const struct str marks[] = { STR("-"), STR("–"), STR("—") };

    for (size_t i = 0; i < ARRAY_LEN(marks); i++) {
        struct str name, value;

        str_cut(str_from(word, marks[i].len), '=', &name, &value);
        if (str_starts(word, marks[i]) &&
            (settings_find(name) || command_find_option(reader->invocation->command, name)))
            return err_set(err, ERR_INVALID, "write --%.*s with two hyphens", STR_ARG(name));
    }
    return true;
}

static bool add_to_operand(struct reader *reader, const char *word, struct err *err)
{
    const struct command *command = reader->invocation->command;

    if (command->operand) {
        buf_printf(&reader->operand, "%s%s", reader->has_operand ? " " : "", word);
        reader->has_operand = true;
        return true;
    }
    if (!strstr(word, "://"))
        return err_set(err, ERR_INVALID, "%s takes no argument, but got \"%s\"", command->name,
                       word);
    err_set(err, ERR_INVALID, "%s takes no argument, but got a URL", command->name);
    return err_hint(err, "A database's goes in DATABASE_URL.");
}

static bool read_rest(struct reader *reader, struct err *err)
{
    const struct command *command = reader->invocation->command;
    bool ok = true, flags_ended = false;

    for (const char *word; ok && (word = *reader->next++);) {
        if (flags_ended)
            ok = add_to_operand(reader, word, err);
        else if (is_help(word) && (word[1] == '-' || !reader->has_operand))
            return reader->arguments->asks_for_help = true;
        else if (!strcmp(word, "--"))
            flags_ended = true;
        else if (is_flag(word))
            ok = read_flag(reader, word, err);
        else
            ok = check_hyphens(reader, str_of(word), err) && add_to_operand(reader, word, err);
    }
    return ok && (!command->operand || reader->has_operand || command->operand[0] == '[' ||
                  err_set(err, ERR_INVALID, "%s needs its %s", command->name, command->operand));
}

bool arguments_read(struct arguments *arguments, struct invocation *invocation, char **words,
                    struct err *err)
{
    struct reader reader = { arguments, invocation, &invocation->settings.arena, words };

    arguments->asks_for_help = is_help(words[0]) || !strcmp(words[0], "help");
    if (arguments->asks_for_help && !*++reader.next)
        return true;

    bool ok = read_command(&reader, err) && read_rest(&reader, err);
    if (reader.has_operand)
        invocation->operand = arena_copy(reader.arena, buf_str(&reader.operand)).ptr;
    buf_free(&reader.operand);
    return ok;
}

bool arguments_apply(const struct arguments *arguments, struct invocation *invocation,
                     struct err *err)
{
    struct settings *settings = &invocation->settings;

    if (!settings_load(settings, arguments->config, err))
        return false;
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const struct setting_flag *flag = &arguments->flags[i];

        if (!settings_set(settings, flag->setting, str_of(flag->value), flag->spelling, err))
            return false;
    }
    log_set_format(settings->log_format);
    return source_list_read(&invocation->sources, settings, arguments->flags, arguments->flag_count,
                            err);
}
