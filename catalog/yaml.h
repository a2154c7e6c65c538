/* Reads YAML into a tree that knows where each node stands in the text. Scalars are untyped, so
 * `no`, `007` and `1.10` stay as typed. Every accessor accepts NULL or a node of another kind, so
 * look-ups chain. */
#pragma once

#include "base/arena.h"
#include "base/err.h"

#define YAML_MAX_BYTES (16 * MIB)
#define YAML_MAX_DEPTH 64
#define YAML_MAX_NODES 2000000
/* What aliases may add to a document: the bytes of its text, and a few for each node. */
#define YAML_MAX_EXPANSION (4 * MIB)

enum yaml_kind {
    YAML_NOTHING, /* An empty document, a key with no value, or a plain `null` or `~`. */
    YAML_SCALAR,
    YAML_LIST,
    YAML_MAP,
};

struct yaml_node {
    enum yaml_kind kind;
    bool flow;             /* A list or map written in brackets. */
    bool alias;            /* It stands at `*name`; its items stand at the anchor. */
    bool merged;           /* It came into its map through `<<`, and stands where it was written. */
    bool marked;           /* It starts with an anchor or a tag. */
    bool shared;           /* It has an anchor, or lies within something that has. */
    unsigned line, column; /* From 1. */
    /* Its bytes in the text, from its anchor or tag to its last character that is not white
     * space. A list's dash, a map's key and a trailing comment are outside an item's span. */
    size_t start, end;
    struct str text;             /* Of a scalar, `null` or `~`; NUL-terminated. */
    const struct yaml_node *key; /* Of a map's item: a scalar. */
    struct yaml_node *items;     /* In the order written, merged ones last. */
    size_t count;
};

struct yaml_document {
    struct yaml_node root;
    size_t expansion; /* What aliases add to it. */
    bool has_marks;   /* The text has an anchor, a tag, a directive or a `<<`. */
};

/* The tree lives in the arena. Fails with an ERR_INVALID that reads "NAME:LINE:COLUMN: cause" on
 * bad syntax or encoding, a duplicate key, a second document, or a limit above. Thread-safe. */
MUST_USE const struct yaml_node *yaml_parse(struct arena *arena, struct str name, struct str text,
                                            struct err *err);

/* Takes what yaml_parse returned. */
const struct yaml_document *yaml_document_of(const struct yaml_node *root);
/* Whether the text, written without quotes, is a YAML_NOTHING. */
bool yaml_spells_nothing(struct str text);

/* Keys are case-sensitive. NULL if absent. */
const struct yaml_node *yaml_get(const struct yaml_node *map, const char *key);
/* ptr is NULL unless the node is a scalar. */
struct str yaml_str(const struct yaml_node *node);
struct str yaml_get_str(const struct yaml_node *map, const char *key);
/* Reads true, yes, on and 1, or their opposites, in any case. False on anything else. */
MUST_USE bool yaml_to_bool(const struct yaml_node *node, bool *value);

static inline bool yaml_is(const struct yaml_node *node, enum yaml_kind kind)
{
    return (node ? node->kind : YAML_NOTHING) == kind;
}

/* Sets an ERR_INVALID that reads "NAME:LINE:COLUMN: ...", and returns false. */
PRINTF_LIKE(4, 5)
bool yaml_fail(struct err *err, struct str name, const struct yaml_node *at, const char *format,
               ...);

/* The item after this one, or the first if item is NULL; NULL past the end. */
static inline const struct yaml_node *yaml_next(const struct yaml_node *parent,
                                                const struct yaml_node *item)
{
    if (!parent || !parent->count)
        return NULL;
    item = item ? item + 1 : parent->items;
    return item < parent->items + parent->count ? item : NULL;
}

/* Visits the items of a list or map. */
// NOLINTBEGIN(bugprone-macro-parentheses): item is a declared name.
#define YAML_EACH(item, parent)                                      \
    for (const struct yaml_node *item = NULL, *item##_in = (parent); \
         (item = yaml_next(item##_in, item));)
// NOLINTEND(bugprone-macro-parentheses)
