#include "cli/completion.h"

struct completion {
    struct str typed; /* The word so far. */
    struct arena arena;
    struct buf out;
};

static void offer(struct completion *completion, struct str word, const char *help)
{
    if (str_starts(word, completion->typed))
        buf_printf(&completion->out, "%.*s\t%s\n", STR_ARG(word), help ? help : "");
}

static void offer_flag(struct completion *completion, const char *name, const char *help)
{
    offer(completion, arena_printf(&completion->arena, "--%s", name), help);
}

static void offer_flags(struct completion *completion, const struct command *command)
{
    const struct command_option *option;
    size_t count;
    const struct setting *settings = settings_table(&count);

    for (size_t i = 0; (option = command_option_at(command, i)); i++)
        offer_flag(completion, option->name, option->help);
    offer_flag(completion, "help", NULL);
    for (size_t i = 0; i < count; i++)
        offer_flag(completion, settings_flag_name(&completion->arena, &settings[i]).ptr,
                   settings[i].help);
}

/* Each choice follows the prefix, which is empty unless the value is attached to its flag. */
static void offer_choices(struct completion *completion, struct str flag, struct str prefix)
{
    const struct setting *setting =
        str_starts(flag, STR("--")) ? settings_find(str_from(flag, 2)) : NULL;
    struct str rest, choice;

    if (!setting || !setting->choices)
        return;
    for (rest = str_of(setting->choices); str_next(&rest, '|', &choice);)
        offer(completion,
              arena_printf(&completion->arena, "%.*s%.*s", STR_ARG(prefix), STR_ARG(choice)), NULL);
}

static void offer_arguments(struct completion *completion, const struct command *command,
                            const char *previous)
{
    struct str flag, value;

    if (!str_starts(completion->typed, STR("-")))
        offer_choices(completion, str_of(previous), STR(""));
    else if (str_cut(completion->typed, '=', &flag, &value))
        offer_choices(completion, flag, (struct str){ flag.ptr, flag.len + 1 });
    else
        offer_flags(completion, command);
}

void completion_print(char **words)
{
    struct completion completion = { 0 };
    struct str group = { 0 };
    size_t before = 0;

    if (!words[0])
        return;
    while (words[before + 1])
        before++;
    completion.typed = str_of(words[before]);
    for (size_t i = 0; command_table[i]; i++) {
        const struct command *command = command_table[i];
        struct str first = str_of(command->name), second = { 0 };
        bool has_second = str_cut(first, ' ', &first, &second);

        if (before == 0 && !str_eq(first, group))
            offer(&completion, first, has_second ? NULL : command->summary);
        group = first;
        if (before == 0 || !str_is(first, words[0]))
            continue;
        if (has_second && before == 1)
            offer(&completion, second, command->summary);
        else if (!has_second || str_is(second, words[1]))
            offer_arguments(&completion, command, words[before - 1]);
    }
    command_print(&completion.out);
    arena_free(&completion.arena);
}
