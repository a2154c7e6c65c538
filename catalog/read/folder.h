/* Finds the files of a catalog folder. All of it blocks. */
#pragma once

#include "base/arena.h"
#include "catalog/snapshot.h"

#define FOLDER_MAX_DEPTH 16
#define FOLDER_SETTINGS "assay.yaml"

/* A file or subfolder that could not be read. */
struct folder_fault {
    struct str path;
    struct str message; /* With the remedy. */
};

struct folder_files {
    struct catalog_file *items;
    size_t count;
    struct folder_fault *faults;
    size_t fault_count;
    uint64_t stamp; /* Changes with any file's name, size, mode or times. */
};

struct folder_options {
    bool list_faults; /* And go on, rather than fail at the first. */
    bool names_only;  /* Leave the texts empty. */
    struct str only;  /* If set, the one path that is wanted. */
    /* Optional. Called before each folder is listed; path is empty or ends in a slash. */
    void (*on_folder)(void *ctx, const char *absolute, struct str path);
    void *ctx;
};

/* Follows links that stay inside the folder. Paths and texts live in the arena. */
MUST_USE bool folder_read(struct arena *arena, const char *folder,
                          const struct folder_options *options, struct folder_files *files,
                          struct err *err);
/* Whether a file or subfolder of this name is passed over. */
bool folder_ignores(const char *name);
