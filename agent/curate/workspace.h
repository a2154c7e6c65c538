/* Changes to a catalog's folder, gathered first and saved together. All of it blocks. */
#pragma once

#include "agent/curate/edit.h"
#include "catalog/catalog.h"

/* Set the path, and the catalog if there is one, and leave the rest zeroed. */
struct workspace {
    const char *path;
    const struct catalog *catalog; /* Its files are read in place of those on the disk. */
    struct workspace_change *changed;
    size_t changed_count;
    struct arena arena;
};

void workspace_free(struct workspace *folder);

/* Paths are relative to the folder. */
bool workspace_has(const struct workspace *folder, struct str path);
/* This path, which ends in .yaml, or the same with .yml if that is the one that exists. */
struct str workspace_usual_path(const struct workspace *folder, struct arena *arena,
                                const char *path);
/* The text lives in the arena or the catalog. A missing file reads as an empty one. */
MUST_USE bool workspace_read(const struct workspace *folder, struct arena *arena, struct str path,
                             struct str *text, struct err *err);
MUST_USE struct edit *workspace_edit(const struct workspace *folder, struct arena *arena,
                                     struct str path, struct err *err);

/* These three copy their arguments. Give each path once. */
/* Replaces whatever is there. */
void workspace_put(struct workspace *folder, struct str path, struct str text);
void workspace_add(struct workspace *folder, struct str path, struct str text);
MUST_USE bool workspace_put_edit(struct workspace *folder, struct str path, struct edit *edit,
                                 struct err *err);
/* One reference to the workspace's catalog with the changes; NULL if they would break it. */
MUST_USE struct catalog *workspace_revise(struct workspace *folder, struct err *err);
/* Replaces each changed file atomically, keeping its mode and any link to it. Replaces none if one
 * cannot be written, or with ERR_CONFLICT, if one that was added or edited has changed since. */
MUST_USE bool workspace_save(struct workspace *folder, struct err *err);

/* Fails unless the folder is absent, or holds nothing but dot files. */
MUST_USE bool workspace_check_unused(const char *path, struct err *err);
/* Replaces nothing, and shows no file until all are written. */
MUST_USE bool workspace_create(const char *path, const struct catalog_file *files, size_t count,
                               struct err *err);
