#include "sandbox/worker/commands/call.h"

#include <ctype.h>
#include <errno.h>

static void list_flags(struct buf *list, const struct flags *flags)
{
    bool numbers = strstr(flags->letters, NUMBER_FLAGS);

    for (const char *letter = flags->letters; *letter; letter++) {
        if (*letter != ':' && !(numbers && isdigit((unsigned char)*letter)))
            buf_printf(list, " -%c", *letter);
    }
    if (numbers)
        buf_puts(list, " -NUM");
    for (const struct option *word = flags->words; word->name; word++) {
        if (word->val >= FIRST_LONG_FLAG)
            buf_printf(list, " --%s", word->name);
    }
}

static void refuse_flag(struct call *call, const struct flags *flags)
{
    struct buf list = { 0 };
    char letter[] = { '-', (char)optopt, '\0' };
    /* For a long flag, getopt leaves 0 or that flag's own value in optopt. */
    bool is_word = optopt >= FIRST_LONG_FLAG || (optopt != ':' && strchr(flags->letters, optopt));

    if (!is_word && (optopt <= ' ' || optopt > '~')) {
        line_refuse(call->line, "%s: put -- before a pattern or name that starts with a dash",
                    call->name);
        return;
    }
    list_flags(&list, flags);
    line_refuse(call->line, "%s: the flag %s is not supported. Supported:%s", call->name,
                is_word ? call->argv[optind - 1] : letter, buf_cstr(&list));
    buf_free(&list);
}

int call_next_flag(struct call *call, const struct flags *flags)
{
    int flag = getopt_long(call->argc, call->argv, flags->letters, flags->words, NULL);

    if (flag == ':')
        line_refuse(call->line, "%s: %s needs a value", call->name, call->argv[optind - 1]);
    else if (flag == '?')
        refuse_flag(call, flags);
    return flag == -1 || line_refused(call->line) ? 0 : flag;
}

struct str call_number_flag(struct call *call, int flag)
{
    return arena_printf(&call->line->arena, "%c%s", flag, optarg ? optarg : "");
}

void call_color_flag(struct call *call)
{
    if (optarg && strcmp(optarg, "never") != 0 && strcmp(optarg, "auto") != 0)
        line_refuse(call->line, "%s: --color=%s is not supported. Supported: never, auto",
                    call->name, optarg);
}

struct operands call_operands(struct call *call, const char *implied)
{
    if (line_refused(call->line))
        return (struct operands){ 0 };
    if (optind < call->argc)
        return (struct operands){ (const char **)call->argv + optind,
                                  (size_t)(call->argc - optind) };

    const char **only = ARENA_NEW(&call->line->arena, const char *, 1);
    *only = implied;
    return (struct operands){ only, 1, .implied = true };
}

bool call_error(struct call *call, const char *format, ...)
{
    struct buf message = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    sink_printf(call->errors, "%s: %s\n", call->name, buf_cstr(&message));
    buf_free(&message);
    call->failed = true;
    return false;
}

const struct node *call_find(struct call *call, const char *path)
{
    const struct node *node = tree_find(call->line->cwd, str_of(path));

    if (!node)
        call_error(call, "%s: %s", path, strerror(errno));
    return node;
}

bool call_open_file(struct call *call, const char *path, struct input *input)
{
    const struct node *node = call_find(call, path);

    if (!node)
        return false;
    if (node->is_folder) {
        *input = (struct input){ STR(""), .is_folder = true };
        call_error(call, "%s: %s", path, strerror(EISDIR));
    } else {
        *input = (struct input){ node->text, .is_file = true };
    }
    return true;
}

bool call_open(struct call *call, const char *operand, struct input *input)
{
    if (strcmp(operand, "-") != 0)
        return call_open_file(call, operand, input);
    /* Reading nothing would pass for an empty file, or for a search that found no match. */
    if (!call->has_input) {
        line_refuse(call->line, "%s: there is nothing to read. Name a file%s, or pipe text in.",
                    call->name, strcmp(call->name, "grep") == 0 ? ", add -r to search all" : "");
        return false;
    }
    *input = call->input;
    call->input.text.len = 0;
    return true;
}
