/* JSON reading and writing, and the text helpers under them. */
#include <sys/mman.h>
#include <unistd.h>

#include "agent/net/exact_json.h"
#include "base/decimal.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/strict_json.h"

#define MAX_TEXT MIB
/* cJSON reads no deeper, and no longer number. */
#define MAX_DEPTH 1000
#define MAX_NUMBER 63

/* The sanitizers do not see into cJSON, so the text is put where a read past its end faults. */
static struct str before_a_gap(struct str text)
{
    static char *gap;

    if (!gap) {
        gap = mmap(NULL, 2 * MAX_TEXT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(gap, MAX_TEXT, PROT_READ | PROT_WRITE);
        gap += MAX_TEXT;
    }
    str_copy_to(gap - text.len, text);
    return (struct str){ gap - text.len, text.len };
}

static bool may_pass_a_limit(struct str text)
{
    size_t openings = 0, digits = 0;

    for (size_t i = 0; i < text.len && digits <= MAX_NUMBER; i++) {
        openings += text.ptr[i] == '[' || text.ptr[i] == '{';
        digits = strchr("+-.eE0123456789", text.ptr[i]) ? digits + 1 : 0;
    }
    return openings > MAX_DEPTH || digits > MAX_NUMBER;
}

static struct str written(struct arena *arena, const cJSON *node)
{
    struct buf out = { 0 };

    json_write_node(&out, node);
    struct str text = arena_copy(arena, buf_str(&out));
    buf_free(&out);
    assert(is_strict_json(text));
    return text;
}

/* A string ends where its quote is, and not at something inside it. */
static void check_nothing_is_cut(struct arena *arena, struct str text)
{
    struct err err;
    struct str quoted = arena_printf(arena, "\"%.*s end\"", STR_ARG(text));
    const cJSON *string = json_parse(arena, quoted, &err);

    assert(!string || str_ends(json_str(string), STR("end")));
}

static void check_reading(struct arena *arena, struct str text)
{
    struct err err;
    const cJSON *root = json_parse(arena, text, &err);
    const cJSON *exact = exact_json_parse(arena, text, &err);

    if (root)
        assert(json_parse(arena, written(arena, root), &(struct err){ 0 }));
    if (!exact) {
        assert(err.code == ERR_INVALID && utf8_valid(str_of(err.message)));
        assert(!is_strict_json(text) || may_pass_a_limit(text));
        return;
    }
    struct str once = written(arena, exact);
    assert(str_eq(once, written(arena, exact_json_parse(arena, once, &err))));
}

/* Each byte that is not UTF-8 comes back as U+FFFD, and so does a NUL. */
static void check_writing(struct arena *arena, struct str text)
{
    struct buf json = { 0 }, expected = { 0 };
    struct err err;

    for (struct str rest = text; rest.len;) {
        size_t length = rest.ptr[0] ? utf8_char_len(rest) : 0;

        buf_add(&expected, length ? str_slice(rest, 0, length) : STR(UTF8_REPLACEMENT));
        rest = str_from(rest, max_size(length, 1));
    }
    assert(utf8_valid(buf_str(&expected)));
    assert(str_contains(text, STR("\0")) || utf8_valid(text) == str_eq(text, buf_str(&expected)));

    buf_putc(&json, '{');
    json_put_str(&json, "one", text);
    json_key(&json, "list");
    json_write_strs(&json, (struct str[]){ text, { 0 } }, 2);
    buf_putc(&json, '}');
    assert(is_strict_json(buf_str(&json)));

    const cJSON *back = json_parse(arena, buf_str(&json), &err);
    assert(str_eq(json_get_str(back, "one"), buf_str(&expected)));
    assert(str_eq(json_str(json_first(json_get(back, "list"))), buf_str(&expected)));
    buf_free(&json);
    buf_free(&expected);
}

static void check_prefix(struct str text, size_t max)
{
    struct str prefix = utf8_prefix(text, max);

    assert(prefix.len <= max && str_starts(text, prefix));
    if (utf8_valid(text))
        assert(utf8_valid(prefix) && prefix.len + 3 >= min_size(max, text.len));
}

static void check_decimals(struct str text)
{
    struct str first, second;
    struct decimal sum, term, again;
    struct buf out = { 0 };

    str_cut(text, ' ', &first, &second);
    if (!decimal_parse(first, &sum) || !decimal_parse(second, &term) || !decimal_add(&sum, term))
        return;
    decimal_write(&out, sum);
    if (decimal_parse(buf_str(&out), &again))
        assert(again.digits == sum.digits && again.scale == sum.scale);
    buf_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = str_slice(fuzz_input(data, size), 0, MAX_TEXT);
    struct arena arena = { 0 };

    check_reading(&arena, before_a_gap(text));
    check_nothing_is_cut(&arena, text);
    check_writing(&arena, text);
    check_prefix(text, size / 2);
    check_decimals(text);
    arena_free(&arena);
    return 0;
}
