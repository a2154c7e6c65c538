#include "agent/net/sse.h"

#include "base/utf8.h"

/* Bounds the search for a line feed, which a stream of bare carriage returns never has. */
#define SEARCH_WINDOW 512

/* The offset of the first CR or LF, or the length. */
static size_t find_line_end(struct str text)
{
    for (size_t at = 0; at < text.len; at += SEARCH_WINDOW) {
        struct str window = { text.ptr + at, min_size(text.len - at, SEARCH_WINDOW) };
        const char *lf = memchr(window.ptr, '\n', window.len);
        const char *cr = memchr(window.ptr, '\r', lf ? (size_t)(lf - window.ptr) : window.len);

        if (cr || lf)
            return (size_t)((cr ? cr : lf) - text.ptr);
    }
    return text.len;
}

static void read_field(struct sse *sse, struct str line)
{
    struct str field, value;

    str_cut(line, ':', &field, &value);
    if (str_starts(value, STR(" ")))
        value = str_from(value, 1);
    /* Not in the standard: older llama.cpp builds report a failure as "error: {...}". */
    bool is_error = str_eq(field, STR("error"));
    if (is_error || str_eq(field, STR("event"))) {
        sse->name.len = 0;
        buf_add(&sse->name, is_error ? field : value);
    }
    if (is_error || str_eq(field, STR("data"))) {
        buf_add(&sse->data, value);
        buf_putc(&sse->data, '\n');
    }
}

/* True if the line completes an event. */
static bool read_line(struct sse *sse, struct str line, struct sse_event *event)
{
    if (!sse->past_first_line)
        line = utf8_skip_bom(line);
    sse->past_first_line = true;
    if (line.len) {
        read_field(sse, line);
        return false;
    }
    bool has_data = sse->data.len > 0;
    if (has_data)
        *event = (struct sse_event){ buf_str(&sse->name), { sse->data.ptr, sse->data.len - 1 } };
    sse->name.len = sse->data.len = 0;
    return has_data;
}

enum sse_result sse_next(struct sse *sse, struct str *input, struct sse_event *event)
{
    while (input->len) {
        if (sse->after_cr && input->ptr[0] == '\n')
            *input = str_from(*input, 1);
        size_t end = find_line_end(*input);
        struct str line = str_slice(*input, 0, end);
        bool whole = end < input->len;

        if (sse->data.len + sse->line.len + line.len > SSE_MAX_EVENT)
            return SSE_TOO_LARGE;
        sse->after_cr = whole && input->ptr[end] == '\r';
        *input = str_from(*input, end + 1);
        if (!whole || sse->line.len) {
            buf_add(&sse->line, line);
            line = buf_str(&sse->line);
        }
        if (!whole)
            break;
        sse->line.len = 0;
        if (read_line(sse, line, event))
            return SSE_EVENT;
    }
    return SSE_NEEDS_MORE;
}

void sse_free(struct sse *sse)
{
    buf_free(&sse->line);
    buf_free(&sse->name);
    buf_free(&sse->data);
}
