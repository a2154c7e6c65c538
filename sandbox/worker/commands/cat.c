#include "sandbox/worker/commands/commands.h"
#include "sandbox/worker/text.h"

#define NUMBER_WIDTH 6

static const struct option words[] = {
    { "number", no_argument, NULL, 'n' },
    { "number-nonblank", no_argument, NULL, 'b' },
    { "squeeze-blank", no_argument, NULL, 's' },
    { 0 },
};
static const struct flags flags = { ":nbs", words };

/* The files are one stream: a line that lacks its newline runs on into the next file. */
struct cat {
    bool number, number_nonblank, squeeze;
    uint64_t numbered;
    bool mid_line, after_blank;
};

static void write_line(struct cat *cat, struct sink *out, struct str line)
{
    bool blank = !cat->mid_line && str_is(line, "\n");

    if (cat->squeeze && blank && cat->after_blank)
        return;
    if (!cat->mid_line && (cat->number_nonblank ? !blank : cat->number)) {
        sink_number(out, ++cat->numbered, NUMBER_WIDTH);
        sink_putc(out, '\t');
    }
    sink_write(out, line);
    cat->mid_line = !str_ends(line, STR("\n"));
    cat->after_blank = blank;
}

static void write_text(struct cat *cat, struct sink *out, struct str text)
{
    if (!cat->number && !cat->number_nonblank && !cat->squeeze) {
        sink_write(out, text);
        return;
    }
    for (size_t at = 0, end; at < text.len; at = end) {
        end = text_line_end(text, at);
        write_line(cat, out, str_slice(text, at, end));
    }
}

int command_cat(struct call *call)
{
    struct cat cat = { 0 };
    struct input input;

    for (int flag; (flag = call_next_flag(call, &flags));) {
        cat.number |= flag == 'n';
        cat.number_nonblank |= flag == 'b';
        cat.squeeze |= flag == 's';
    }
    struct operands operands = call_operands(call, "-");
    for (size_t i = 0; i < operands.count; i++) {
        if (call_open(call, operands.items[i], &input))
            write_text(&cat, call->out, input.text);
    }
    return call->failed;
}
