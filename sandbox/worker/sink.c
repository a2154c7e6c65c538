#include "sandbox/worker/sink.h"

#include "base/utf8.h"
#include "sandbox/worker/text.h"

void sink_write(struct sink *sink, struct str text)
{
    size_t room = sink->limit + 1 - sink->kept.len;

    if (text.len == 0)
        return;
    sink->mid_line = text.ptr[text.len - 1] != '\n';
    buf_add(&sink->kept, str_slice(text, 0, room));
    if (text.len > room) {
        sink->dropped_bytes += text.len - room;
        sink->dropped_newlines += text_count_newlines(str_from(text, room));
    }
}

void sink_putc(struct sink *sink, char c)
{
    sink_write(sink, (struct str){ &c, 1 });
}

void sink_puts(struct sink *sink, const char *text)
{
    sink_write(sink, str_of(text));
}

void sink_number(struct sink *sink, uint64_t number, size_t width)
{
    char digits[20];
    size_t count = 0;

    do
        digits[sizeof(digits) - ++count] = (char)('0' + number % 10);
    while (number /= 10);
    for (; width > count; width--)
        sink_putc(sink, ' ');
    sink_write(sink, (struct str){ digits + sizeof(digits) - count, count });
}

void sink_printf(struct sink *sink, const char *format, ...)
{
    struct buf text = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    sink_write(sink, buf_str(&text));
    buf_free(&text);
}

uint64_t sink_total_bytes(const struct sink *sink)
{
    return sink->kept.len + sink->dropped_bytes;
}

uint64_t sink_total_lines(const struct sink *sink)
{
    return text_count_newlines(buf_str(&sink->kept)) + sink->dropped_newlines + sink->mid_line;
}

bool sink_overflowed(const struct sink *sink)
{
    return sink->kept.len > sink->limit;
}

struct str sink_text(const struct sink *sink)
{
    struct str text = buf_str(&sink->kept);

    if (!sink_overflowed(sink))
        return text;
    size_t whole_lines = text_line_start(text, sink->limit);
    return whole_lines ? str_slice(text, 0, whole_lines) : utf8_prefix(text, sink->limit);
}

void sink_free(struct sink *sink)
{
    buf_free(&sink->kept);
}
