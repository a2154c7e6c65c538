#include <wctype.h>

#include "sandbox/worker/commands/commands.h"
#include "sandbox/worker/text.h"

#define UNKNOWN_SIZE_WIDTH 7

enum column {
    LINES,
    WORDS,
    CHARACTERS,
    BYTES,
    COLUMN_COUNT,
};

static const struct option words[] = {
    { "lines", no_argument, NULL, 'l' },
    { "words", no_argument, NULL, 'w' },
    { "chars", no_argument, NULL, 'm' },
    { "bytes", no_argument, NULL, 'c' },
    { 0 },
};
/* In the order of the columns. */
static const struct flags flags = { ":lwmc", words };

struct layout {
    bool shown[COLUMN_COUNT];
    size_t width;
};

static bool parts_words(wchar_t c)
{
    return iswspace((wint_t)c) || c == 0xA0 || c == 0x2007 || c == 0x202F || c == 0x2060;
}

static void count_words(struct str text, uint64_t *counts)
{
    bool in_word = false;

    while (text.len) {
        wchar_t c = (unsigned char)text.ptr[0];

        /* Nearly all text is printable ASCII, which needs no look at the locale. */
        if (c >= ' ' && c <= '~') {
            counts[CHARACTERS]++;
            counts[WORDS] += (c != ' ') & !in_word;
            in_word = c != ' ';
            text = str_from(text, 1);
            continue;
        }
        size_t length = text_decode(text, &c);

        text = str_from(text, max_size(length, 1));
        if (length == 0)
            continue;
        counts[CHARACTERS]++;
        if (parts_words(c)) {
            in_word = false;
        } else if (!in_word && iswprint((wint_t)c)) {
            in_word = true;
            counts[WORDS]++;
        }
    }
}

/* Wide enough for the total size, which no count can pass. */
static size_t column_width(const struct call *call, struct operands operands)
{
    size_t total = 0, width = 1, least = 1;

    for (size_t i = 0; i < operands.count; i++) {
        const struct node *node = tree_find(call->line->cwd, str_of(operands.items[i]));
        bool is_input = strcmp(operands.items[i], "-") == 0;

        if (is_input ? !call->input.is_file : node && node->is_folder)
            least = UNKNOWN_SIZE_WIDTH;
        else if (is_input)
            total += call->input.text.len;
        else if (node)
            total += node->text.len;
    }
    for (; total >= 10; total /= 10)
        width++;
    return max_size(width, least);
}

static void write_row(struct sink *out, const struct layout *layout, const uint64_t *counts,
                      const char *name)
{
    const char *gap = "";

    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        if (layout->shown[column]) {
            sink_puts(out, gap);
            sink_number(out, counts[column], layout->width);
            gap = " ";
        }
    }
    sink_puts(out, name ? " " : "");
    sink_puts(out, name);
    sink_putc(out, '\n');
}

int command_wc(struct call *call)
{
    struct layout layout = { 0 };
    uint64_t totals[COLUMN_COUNT] = { 0 };
    size_t columns = 0;

    for (int flag; (flag = call_next_flag(call, &flags));) {
        bool *shown = &layout.shown[strchr(flags.letters, flag) - flags.letters - 1];

        columns += !*shown;
        *shown = true;
    }
    if (columns == 0)
        layout.shown[LINES] = layout.shown[WORDS] = layout.shown[BYTES] = true;

    struct operands operands = call_operands(call, "-");
    layout.width = columns == 1 && operands.count == 1 ? 1 : column_width(call, operands);
    for (size_t i = 0; i < operands.count; i++) {
        uint64_t counts[COLUMN_COUNT] = { 0 };
        struct input input;

        if (!call_open(call, operands.items[i], &input))
            continue;
        counts[BYTES] = input.text.len;
        if (layout.shown[LINES])
            counts[LINES] = text_count_newlines(input.text);
        if (layout.shown[WORDS] || layout.shown[CHARACTERS])
            count_words(input.text, counts);
        write_row(call->out, &layout, counts, operands.implied ? NULL : operands.items[i]);
        for (size_t column = 0; column < COLUMN_COUNT; column++)
            totals[column] += counts[column];
    }
    if (operands.count > 1)
        write_row(call->out, &layout, totals, "total");
    return call->failed;
}
