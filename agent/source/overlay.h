/* How the edits in the store lie over the deployed files. An edit applies only to the version of
 * the file that it was made from, so that it never masks a newer one. */
#pragma once

#include "agent/store/catalog_edits.h"
#include "base/map.h"
#include "catalog/catalog.h"
#include "catalog/read/folder.h"

enum layer_state {
    LAYER_APPLIES,
    LAYER_CONFLICTS, /* The deployed file has changed since. */
    LAYER_DEPLOYED,  /* The deployed file says the same, so the edit may retire. */
};

struct layer {
    const struct catalog_edit *edit;
    enum layer_state state;
};

/* A zeroed one has no edits. */
struct overlay {
    struct catalog_edits *edits;
    struct layer *layers; /* In path order. */
    size_t count;
    struct map by_path;
    struct arena arena;
};

/* A retired edit stays only where the last overlay applied it and its file is still the old one,
 * as on a replica that a deployment has yet to replace. */
struct overlay overlay_make(struct catalog_edits *edits, const struct folder_files *deployed,
                            bool generated, const struct overlay *last);
void overlay_free(struct overlay *overlay);

/* NULL if the path has no edit. */
const struct layer *overlay_find(const struct overlay *overlay, struct str path);
/* The deployed files with the edits that apply. Only the list is new. */
struct folder_files overlay_merge(const struct overlay *overlay, struct arena *arena,
                                  const struct folder_files *deployed);
/* Whether this catalog, made from the merged files, lacks the edit. */
bool layer_is_left_out(const struct layer *layer, const struct catalog *catalog);
