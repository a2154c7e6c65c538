/* Changes a YAML file by splicing its text, so that every byte that a change does not replace stays
 * as it was: comments, order, quoting, indentation and line ends.
 *
 * Changes are given as YAML too, as one or more "key: value" entries (see emit.h), and take on the
 * indentation, line ends and block or bracket style of where they go. The tree keeps describing the
 * original text, so change each key of a map once at most. */
#pragma once

#include "catalog/yaml.h"

struct edit;

enum edit_result {
    EDIT_SAME, /* The file already says so. */
    EDIT_DONE,
    /* None of it was done, because some would drop a comment, or change what an anchor shares with
     * other places. */
    EDIT_REFUSED,
};

/* Borrows the name, which is for messages, and the text, which may be empty. The edit lives in the
 * arena. Fails as yaml_parse does. */
MUST_USE struct edit *edit_open(struct arena *arena, struct str name, struct str text,
                                struct err *err);
const struct yaml_node *edit_root(const struct edit *edit);
struct str edit_original(const struct edit *edit);

/* The map is a node of this edit's tree. Keys that it lacks go at its end. */

/* Replaces the values of keys that it has. */
enum edit_result edit_set(struct edit *edit, const struct yaml_node *map, struct str entries);
/* The same, but new keys follow this entry of the map, where its style allows. */
enum edit_result edit_set_after(struct edit *edit, const struct yaml_node *map,
                                const struct yaml_node *after, struct str entries);
/* Sets one entry whose value is a map. Of the map that is there, only the items that are ours give
 * way. */
enum edit_result edit_set_part(struct edit *edit, const struct yaml_node *map, struct str entry,
                               bool (*is_ours)(const struct yaml_node *item));
/* Keeps what it has: lists gain the new items at their end, and maps are merged in turn. */
enum edit_result edit_add(struct edit *edit, const struct yaml_node *map, struct str entries);

bool edit_has_changes(const struct edit *edit);
/* Appends the new text, having made sure that it differs in meaning by the changes alone. */
MUST_USE bool edit_write(struct edit *edit, struct buf *out, struct err *err);
