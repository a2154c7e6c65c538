/* Reads JSON with cJSON, without its traps. Every accessor accepts NULL or a node of another
 * type, so look-ups chain. Never call cJSON's own parse, print or delete functions. */
#pragma once

#include <cjson/cJSON.h>

#include "base/arena.h"
#include "base/err.h"

/* The tree lives in the arena. Fails with ERR_INVALID on bad syntax, invalid UTF-8, trailing text
 * or nesting past 1,000 levels. An escaped NUL or lone surrogate becomes U+FFFD. Thread-safe. */
MUST_USE const cJSON *json_parse(struct arena *arena, struct str text, struct err *err);

/* Keys are case-sensitive. */
const cJSON *json_get(const cJSON *object, const char *key);
/* NUL-terminated; ptr is NULL unless the node is a string. */
struct str json_str(const cJSON *node);
struct str json_get_str(const cJSON *object, const char *key);
int64_t json_get_int(const cJSON *object, const char *key, int64_t otherwise);

/* Visits the elements of an array or the members of an object (whose key is item->string). */
// NOLINTBEGIN(bugprone-macro-parentheses): item is a declared name.
#define JSON_EACH(item, parent) \
    for (const cJSON *item = json_first(parent); (item); (item) = (item)->next)

// NOLINTEND(bugprone-macro-parentheses)

static inline const cJSON *json_first(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

/* Appends the node compactly. Numbers pass through a double. */
void json_write_node(struct buf *out, const cJSON *node);
