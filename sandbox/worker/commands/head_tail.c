#include "sandbox/worker/commands/commands.h"
#include "sandbox/worker/text.h"

static const struct option words[] = {
    { "lines", required_argument, NULL, 'n' }, { "bytes", required_argument, NULL, 'c' },
    { "quiet", no_argument, NULL, 'q' },       { "silent", no_argument, NULL, 'q' },
    { "verbose", no_argument, NULL, 'v' },     { 0 },
};
static const struct flags flags = { ":n:c:qv" NUMBER_FLAGS, words };

/* Both commands split the text at one point: head keeps what is before it, and tail the rest. */
struct split {
    bool is_tail;
    uint64_t count;
    bool bytes;
    bool from_end;
};

static bool take_multiplier(struct str *text, uint64_t *multiplier)
{
    static const char prefixes[] = "KMGTPE";
    size_t power;

    if (text_take(text, "b")) {
        *multiplier = 512;
        return true;
    }
    if (text_take(text, "k"))
        power = 1;
    else if (text_take(text, "m"))
        power = 2;
    else if (text_starts_with_any(*text, prefixes)) {
        power = (size_t)(strchr(prefixes, text->ptr[0]) - prefixes) + 1;
        *text = str_from(*text, 1);
    } else {
        return false;
    }
    uint64_t base = !text_take(text, "iB") && text_take(text, "B") ? 1000 : 1024;
    for (*multiplier = 1; power > 0; power--)
        *multiplier *= base;
    return true;
}

/* The short forms, -5 and +5, may end in a unit: c for bytes or l for lines. */
static void read_count(struct call *call, struct split *split, struct str text, int flag)
{
    struct str rest = text;
    bool minus = text_take(&rest, "-"), plus = !minus && text_take(&rest, "+");
    bool valid = text_take_number(&rest, &split->count), short_form = flag != 'n' && flag != 'c';
    uint64_t multiplier;

    split->bytes = flag == 'c';
    if (take_multiplier(&rest, &multiplier)) {
        split->bytes |= short_form;
        if (__builtin_mul_overflow(split->count, multiplier, &split->count))
            split->count = UINT64_MAX;
    }
    if (short_form && !text_take(&rest, "l"))
        split->bytes |= text_take(&rest, "c");
    if (!valid || rest.len)
        line_refuse(call->line, "%s: `%.*s` is not a count. Write one like -n 20 or -c 4K.",
                    call->name, STR_ARG(text));
    split->from_end = split->is_tail ? !plus : minus;
    if (split->is_tail && plus && split->count)
        split->count--;
}

static size_t split_point(const struct split *split, struct str text)
{
    size_t at = split->from_end ? text.len : 0;

    if (split->bytes) {
        size_t count = min_size(split->count, text.len);

        return split->from_end ? text.len - count : count;
    }
    for (uint64_t left = split->count; left && (split->from_end ? at > 0 : at < text.len); left--)
        at = split->from_end ? text_line_start(text, at - 1) : text_line_end(text, at);
    return at;
}

static int run(struct call *call, bool is_tail)
{
    struct split split = { is_tail, .count = 10, .from_end = is_tail };
    int header_flag = 0;
    bool first = true;

    if (is_tail && call->argc > 1 && call->argv[1][0] == '+') {
        read_count(call, &split, str_of(call->argv[1]), '+');
        call->argv++;
        call->argc--;
    }
    for (int flag; (flag = call_next_flag(call, &flags));) {
        if (flag == 'q' || flag == 'v')
            header_flag = flag;
        else if (flag == 'n' || flag == 'c')
            read_count(call, &split, str_of(optarg), flag);
        else
            read_count(call, &split, call_number_flag(call, flag), flag);
    }

    struct operands operands = call_operands(call, "-");
    for (size_t i = 0; i < operands.count; i++) {
        const char *name = operands.items[i];
        struct input input;

        if (!call_open(call, name, &input))
            continue;
        if (header_flag ? header_flag == 'v' : operands.count > 1)
            sink_printf(call->out, "%s==> %s <==\n", first ? "" : "\n",
                        strcmp(name, "-") == 0 ? "standard input" : name);
        first = false;

        size_t at = split_point(&split, input.text);
        sink_write(call->out, is_tail ? str_from(input.text, at) : str_slice(input.text, 0, at));
    }
    return call->failed;
}

int command_head(struct call *call)
{
    return run(call, false);
}

int command_tail(struct call *call)
{
    return run(call, true);
}
