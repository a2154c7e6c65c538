/* The file system that commands see: a root that holds /catalog and nothing else. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"

struct node {
    struct str name; /* NUL-terminated. */
    bool is_folder;
    struct str text;
    const struct node *parent; /* The root is its own. */
    struct node **children;    /* In bytewise order of name. */
    size_t child_count;
};

struct tree {
    struct arena arena;
    struct node root;
    const struct node *catalog;
    struct str texts; /* Every file, end to end. */
    /* pattern_needs_odd_cases of the texts, which grep works out when it first matters. */
    bool odd_cases_known;
    bool odd_cases;
};

/* A node, under the name by which it was reached. */
struct entry {
    struct str path;
    const struct node *node;
};

/* Fills a zeroed tree, which borrows the image. */
void tree_build(struct tree *tree, struct str image);
/* NULL, with errno set to ENOENT or ENOTDIR, if nothing is there. */
const struct node *tree_find(const struct node *folder, struct str path);
void tree_add_absolute_path(struct buf *path, const struct node *node);
/* Appends a name, after a slash unless path is empty or ends in one. */
void tree_join(struct buf *path, struct str name);

enum tree_step {
    TREE_DESCEND,
    TREE_SKIP,
    TREE_STOP,
};

/* Visits start, then all below it, each folder before its contents. Paths are NUL-terminated. */
typedef enum tree_step (*tree_visitor)(void *ctx, struct entry entry, size_t depth);
void tree_walk(struct entry start, tree_visitor visit, void *ctx);

/* Stands in for qsort, which asks the kernel how much memory there is. */
typedef int (*entry_order)(const struct entry *a, const struct entry *b);
void entries_sort(struct entry *entries, size_t count, entry_order order);
int entries_by_path(const struct entry *a, const struct entry *b);
