/* Catalog files that were changed in the page, where the catalog's folder could not take them. */
#pragma once

#include <stdatomic.h>

#include "agent/store/store.h"
#include "base/arena.h"

#define CATALOG_EDITS_TOPIC "catalog"

struct catalog_edit {
    struct str path;
    struct str base; /* The version of the deployed file that it replaced; empty for none. */
    struct str text;
    struct str by, at;
    bool deletes;
    bool retired; /* Some replica has been deployed with this very change. */
};

/* All the edits of one source. Immutable, so safe to share between threads. */
struct catalog_edits {
    struct catalog_edit *items; /* In path order. */
    size_t count;
    uint64_t revision; /* Counts the changes to them. */
    atomic_uint references;
    struct arena arena;
};

/* An empty list. */
struct catalog_edits *catalog_edits_new(void);
struct catalog_edits *catalog_edits_ref(struct catalog_edits *edits);
void catalog_edits_unref(struct catalog_edits *edits);

typedef void (*catalog_edits_cb)(void *ctx, struct catalog_edits *edits, const struct err *err);

/* Gives back the known list, which may be NULL, if nothing has changed since. */
void catalog_edits_read(struct store *store, struct str source, struct catalog_edits *known,
                        catalog_edits_cb done, void *ctx);

struct catalog_change {
    enum {
        CHANGE_NONE,
        CHANGE_KEEP,
        CHANGE_DISCARD, /* This and the next need only the path. */
        CHANGE_RETIRE,
    } kind;
    struct catalog_edit edit;
};

/* Copies its arguments. Fails with ERR_STALE unless the edits are still at this revision. */
void catalog_edits_change(struct store *store, struct str source, uint64_t revision,
                          const struct catalog_change *changes, size_t count, store_cb done,
                          void *ctx);
