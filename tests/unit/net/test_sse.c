#include "agent/net/sse.h"
#include "tests/unit/test.h"

static void decode(struct sse *sse, struct str input, struct buf *seen)
{
    struct sse_event event;
    enum sse_result result;

    while ((result = sse_next(sse, &input, &event)) == SSE_EVENT)
        buf_printf(seen, "%.*s=%.*s|", STR_ARG(event.name), STR_ARG(event.data));
    assert_int_equal(result, SSE_NEEDS_MORE);
    assert_int_equal(input.len, 0);
}

/* Decodes the stream in pieces of every size. */
static void check(const char *text, const char *expected)
{
    struct str stream = str_of(text);

    for (size_t size = 1; size <= stream.len; size++) {
        struct sse sse = { 0 };
        struct buf seen = { 0 };

        for (size_t at = 0; at < stream.len; at += size)
            decode(&sse, str_slice(stream, at, at + size), &seen);
        assert_str(buf_str(&seen), expected);
        buf_free(&seen);
        sse_free(&sse);
    }
}

TEST(reads_every_line_ending)
{
    check("event: a\ndata: 1\n\ndata: 2\n\n", "a=1|=2|");
    check("event: a\r\ndata: 1\r\n\r\ndata: 2\r\n\r\n", "a=1|=2|");
    check("event: a\rdata: 1\r\rdata: 2\r\r", "a=1|=2|");
    check("data: 1\r\n\ndata: 2\n\r", "=1|=2|");
}

TEST(reads_fields_as_the_standard_says)
{
    check("data:tight\n\ndata:  wide\n\ndata\n\n", "=tight|= wide|=|");
    check("data: a\ndata: b: c\n\n", "=a\nb: c|");
    check(": comment\nid: 7\nretry: 10\nother\ndata: é\n\n", "=é|");
    check("event: alone\n\n\n\ndata: 1\n\n", "=1|");
    check("\xEF\xBB\xBF"
          "data: 1\n\n",
          "=1|");
    check("data: unfinished\n", "");
}

TEST(reads_the_error_field_of_older_llama_cpp)
{
    check("error: {}\n\n", "error={}|");
}

TEST(refuses_an_endless_line_or_event)
{
    static char piece[64 * KIB];

    memset(piece, 'x', sizeof(piece));
    memcpy(piece, (char[]){ 'd', 'a', 't', 'a', ':' }, 5);
    for (const char *last = "x\n"; *last; last++) {
        struct sse sse = { 0 };
        struct sse_event event;
        enum sse_result result = SSE_NEEDS_MORE;
        size_t total = 0;

        piece[sizeof(piece) - 1] = *last;
        for (; result == SSE_NEEDS_MORE && total < 2 * SSE_MAX_EVENT; total += sizeof(piece))
            result = sse_next(&sse, &(struct str){ piece, sizeof(piece) }, &event);
        assert_int_equal(result, SSE_TOO_LARGE);
        assert_true(total > SSE_MAX_EVENT);
        sse_free(&sse);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_line_ending),
        cmocka_unit_test(reads_fields_as_the_standard_says),
        cmocka_unit_test(reads_the_error_field_of_older_llama_cpp),
        cmocka_unit_test(refuses_an_endless_line_or_event),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
