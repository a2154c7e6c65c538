#include "base/json.h"

#include <pthread.h>

#include "base/utf8.h"

#define ESCAPE_LEN 6 /* \uXXXX */

static _Thread_local struct arena *target;

static void *allocate(size_t size)
{
    return arena_alloc(target, size);
}

static void release(void *memory)
{
    (void)memory;
}

static void install_hooks(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){ allocate, release });
}

static void allocate_from(struct arena *arena)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, install_hooks);
    target = arena;
}

/* The UTF-16 unit escaped at this offset, or -1. */
static long escaped_unit(struct str text, size_t at)
{
    struct str escape = str_slice(text, at, at + ESCAPE_LEN);
    char digits[5] = { 0 };

    if (escape.len < ESCAPE_LEN || !str_starts(escape, STR("\\u")))
        return -1;
    memcpy(digits, escape.ptr + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

/* cJSON cuts a string at an escaped NUL, and at a \u without its four digits, which it reads as
 * one. It fails on a lone surrogate. */
static struct str replace_awkward_escapes(struct arena *arena, struct str text)
{
    if (!memchr(text.ptr, '\\', text.len) || !str_contains(text, STR("\\u")))
        return text;
    text = arena_copy(arena, text);
    for (size_t at = 0; at < text.len; at++) {
        if (text.ptr[at] != '\\')
            continue;
        long unit = escaped_unit(text, at);
        if (unit >> 10 == 0xD800 >> 10 && escaped_unit(text, at + ESCAPE_LEN) >> 10 == 0xDC00 >> 10)
            at += ESCAPE_LEN;
        else if (unit < 0 && text.ptr[at + 1] == 'u')
            ((char *)text.ptr)[at + 1] = '?'; /* An escape that it does refuse. */
        else if (unit == 0 || (unit >= 0xD800 && unit <= 0xDFFF))
            memcpy((char *)text.ptr + at + 2, (char[]){ 'F', 'F', 'F', 'D' }, 4);
        at++;
    }
    return text;
}

const cJSON *json_parse(struct arena *arena, struct str text, struct err *err)
{
    if (str_trim(text).len == 0) {
        err_set(err, ERR_INVALID, "expected JSON, found nothing");
        return NULL;
    }
    if (!utf8_valid(text) || memchr(text.ptr, '\0', text.len)) {
        err_set(err, ERR_INVALID, "the JSON is not UTF-8 text");
        return NULL;
    }
    text = replace_awkward_escapes(arena, text);

    const char *end = text.ptr;
    allocate_from(arena);
    const cJSON *root = cJSON_ParseWithLengthOpts(text.ptr, text.len, &end, false);
    size_t used = (size_t)(end - text.ptr);
    if (!root || str_trim(str_from(text, used)).len) {
        err_set(err, ERR_INVALID, "the JSON is malformed or nested too deeply at byte %zu",
                used + 1);
        return NULL;
    }
    return root;
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

struct str json_str(const cJSON *node)
{
    return str_of(cJSON_GetStringValue(node));
}

struct str json_get_str(const cJSON *object, const char *key)
{
    return json_str(json_get(object, key));
}

int64_t json_get_int(const cJSON *object, const char *key, int64_t otherwise)
{
    /* NaN for anything but a number, which fails both comparisons. */
    double value = cJSON_GetNumberValue(json_get(object, key));

    return value > -0x1p63 && value < 0x1p63 ? (int64_t)value : otherwise;
}

void json_write_node(struct buf *out, const cJSON *node)
{
    struct arena scratch = { 0 };

    allocate_from(&scratch);
    buf_puts(out, node ? cJSON_PrintUnformatted(node) : "null");
    arena_free(&scratch);
}
