/* The decoder of server-sent events gives what a plain reading of the whole stream does, however
 * the bytes are split. The first byte is the size of the pieces. */
#include "agent/net/sse.h"
#include "base/utf8.h"
#include "base/wire.h"
#include "tests/fuzz/fuzz.h"

static void note(struct buf *events, struct str name, struct str data)
{
    wire_put_str(events, name);
    wire_put_str(events, data);
}

static void decode(struct str stream, size_t piece, struct buf *events)
{
    struct sse sse = { 0 };
    struct sse_event event;

    for (size_t at = 0; at < stream.len; at += piece) {
        struct str chunk = str_slice(stream, at, at + piece);

        while (sse_next(&sse, &chunk, &event) == SSE_EVENT)
            note(events, event.name, event.data);
        assert(chunk.len == 0);
    }
    sse_free(&sse);
}

static void end_lines_with_lf(struct str stream, struct buf *out)
{
    for (size_t i = 0; i < stream.len; i++) {
        if (stream.ptr[i] == '\r')
            buf_putc(out, '\n');
        else if (stream.ptr[i] != '\n' || i == 0 || stream.ptr[i - 1] != '\r')
            buf_putc(out, stream.ptr[i]);
    }
}

/* The HTML standard's steps, and llama.cpp's "error" field. */
static void decode_plainly(struct str stream, struct buf *events)
{
    struct buf text = { 0 }, data = { 0 };
    struct str name = STR(""), line, field, value;

    end_lines_with_lf(utf8_skip_bom(stream), &text);
    for (struct str rest = buf_str(&text); str_cut(rest, '\n', &line, &rest);) {
        str_cut(line, ':', &field, &value);
        value = str_from(value, str_starts(value, STR(" ")));
        if (!line.len) {
            if (data.len)
                note(events, name, str_from(buf_str(&data), 1));
            name.len = data.len = 0;
        } else if (str_is(field, "event")) {
            name = value;
        } else if (str_is(field, "data") || str_is(field, "error")) {
            name = str_is(field, "error") ? field : name;
            buf_putc(&data, '\n');
            buf_add(&data, value);
        }
    }
    buf_free(&text);
    buf_free(&data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str stream = fuzz_input(data, size);
    const size_t pieces[] = { 1 + fuzz_choose(&stream, 256), 1, size };
    struct buf expected = { 0 }, got = { 0 };

    decode_plainly(stream, &expected);
    for (size_t i = 0; i < ARRAY_LEN(pieces); i++, got.len = 0) {
        decode(stream, pieces[i], &got);
        assert(str_eq(buf_str(&got), buf_str(&expected)));
    }
    buf_free(&expected);
    buf_free(&got);
    return 0;
}
