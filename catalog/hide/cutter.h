/* Takes items out of a YAML file and keeps every other byte. Where no cut in the text gives exactly
 * what is left of the tree, as with anchors, the file is written afresh from that tree. */
#pragma once

#include "base/map.h"
#include "catalog/yaml.h"

struct cutter {
    struct str text;
    /* Aliases are expanded, so each of its nodes stands for one place. */
    const struct yaml_node *root;
    bool has_marks; /* As in yaml_document. */
    bool afresh;    /* May be set, to leave out the comments and marks. */

    struct arena arena;
    struct map fates;
    struct map taken; /* The scalars that were taken out, by the address of their text. */
    struct span *cuts;
    size_t cut_count;
};

struct cutter cutter_start(const struct yaml_node *root, struct str text);
/* Takes the item out, with its key and the comments that belong to it. */
void cutter_drop(struct cutter *c, const struct yaml_node *parent, const struct yaml_node *item);
/* Leaves the key with no value, and the lines their numbers. */
void cutter_empty(struct cutter *c, const struct yaml_node *item);
/* Takes out the comment that starts at this offset. */
void cutter_drop_comment(struct cutter *c, size_t start);
/* Appends what is left, and frees the cutter. */
void cutter_finish(struct cutter *c, struct buf *out);
