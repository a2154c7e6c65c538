#include <math.h>

#include "catalog/read/reading.h"

#define LARGEST_COUNT 1e18
#define MAX_NAME_BYTES 1000

void reading_fail(struct reading *r, const struct yaml_node *at, const char *format, ...)
{
    struct buf cause = { 0 };
    va_list args;

    if (r->failed)
        return;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    yaml_fail(r->err, r->path, at, "%s", buf_cstr(&cause));
    buf_free(&cause);
    r->failed = true;
}

struct catalog_place reading_place(const struct reading *r, const struct yaml_node *at)
{
    return (struct catalog_place){ r->path, at->key ? at->key->line : at->line };
}

bool reading_expect(struct reading *r, const struct yaml_node *node, enum yaml_kind kind,
                    const char *what)
{
    static const char *const shapes[] = {
        [YAML_NOTHING] = "empty",
        [YAML_SCALAR] = "text",
        [YAML_LIST] = "a list",
        [YAML_MAP] = "a map of `key: value` lines",
    };

    if (!yaml_is(node, kind) && !yaml_is(node, YAML_NOTHING))
        reading_fail(r, node, "%s must be %s, but is %s", what, shapes[kind], shapes[node->kind]);
    return yaml_is(node, kind);
}

struct str field_text(struct reading *r, const struct yaml_node *map, const char *key)
{
    const struct yaml_node *node = yaml_get(map, key);

    return reading_expect(r, node, YAML_SCALAR, key) ? arena_copy(r->arena, str_trim(node->text))
                                                     : STR("");
}

struct str field_required(struct reading *r, const struct yaml_node *map, const char *key)
{
    const struct yaml_node *node = yaml_get(map, key);

    /* Untrimmed, and `null` stays as typed: a database allows such names. */
    if (node && node->text.len)
        return arena_copy(r->arena, node->text);
    (void)reading_expect(r, node, YAML_SCALAR, key);
    YAML_EACH(item, node ? NULL : map) {
        if (str_is_nocase(item->key->text, key))
            reading_fail(r, item->key, "write \"%s\" as \"%s\"", item->key->text.ptr, key);
    }
    reading_fail(r, node ? node : map, "\"%s\" is missing or empty", key);
    return STR("");
}

struct str field_name(struct reading *r, const struct yaml_node *map, const char *key,
                      bool required)
{
    const struct yaml_node *node = yaml_get(map, key);

    if (!required && (!reading_expect(r, node, YAML_SCALAR, key) || !node->text.len))
        return STR("");
    if (!node || node->text.len <= MAX_NAME_BYTES)
        return field_required(r, map, key);
    reading_fail(r, node, "%s is longer than the limit of %d bytes", key, MAX_NAME_BYTES);
    return STR("");
}

struct catalog_texts field_texts(struct reading *r, const struct yaml_node *map, const char *key)
{
    const struct yaml_node *node = yaml_get(map, key);
    struct catalog_texts texts = { 0 };
    bool single = yaml_is(node, YAML_SCALAR);

    if (!single && !reading_expect(r, node, YAML_LIST, key))
        return texts;

    const struct yaml_node *items = single ? node : node->items;
    size_t count = single ? 1 : node->count;
    texts.items = ARENA_NEW(r->arena, struct str, count);
    for (size_t i = 0; i < count; i++) {
        if (!items[i].text.ptr)
            reading_fail(r, &items[i], "each item of %s must be text; quote it if it holds \": \"",
                         key);
        else if (items[i].text.len)
            texts.items[texts.count++] = arena_copy(r->arena, items[i].text);
    }
    return texts;
}

bool field_flag(struct reading *r, const struct yaml_node *map, const char *key, bool otherwise)
{
    const struct yaml_node *node = yaml_get(map, key);
    bool value = otherwise;

    if (node && !yaml_to_bool(node, &value))
        reading_fail(r, node, "%s must be true or false", key);
    return value;
}

int64_t field_count(struct reading *r, const struct yaml_node *map, const char *key)
{
    const struct yaml_node *node = yaml_get(map, key);
    struct buf digits = { 0 };
    char *end;

    if (!reading_expect(r, node, YAML_SCALAR, key))
        return -1;
    for (size_t i = 0; i < node->text.len; i++) {
        if (!strchr(",_~ ", node->text.ptr[i]))
            buf_putc(&digits, node->text.ptr[i]);
    }
    double count = strtod(buf_cstr(&digits), &end);
    bool valid = digits.len && !*end && fabs(count) <= LARGEST_COUNT;
    buf_free(&digits);
    if (!valid)
        reading_fail(r, node, "%s must be a number, like 45000", key);
    return valid && count >= 0 ? (int64_t)count : -1;
}

const struct yaml_node *field_records(struct reading *r, const struct yaml_node *map,
                                      const char *key)
{
    const struct yaml_node *list = yaml_get(map, key);

    if (!reading_expect(r, list, YAML_LIST, key))
        return NULL;
    YAML_EACH(item, list) {
        if (item->kind != YAML_MAP) {
            reading_fail(r, item, "each item of %s must be a map of `key: value` lines", key);
            return NULL;
        }
    }
    return list;
}
