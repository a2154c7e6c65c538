/* A catalog's deployed files, the stored edits over them, and the revision that both make. It
 * belongs to the keeper's thread, and all of it blocks. */
#pragma once

#include "agent/source/edition.h"
#include "agent/source/files.h"

struct shelf_config {
    const char *folder; /* To be watched; NULL if the deployed files are a catalog's. */
    bool generated;
    bool store_is_shared; /* So no change may go to this replica's folder. */
};

/* Set the config, a lookout if it has a folder, then deployed and edits before the first reload. */
struct shelf {
    struct shelf_config config;
    struct lookout *lookout;
    struct catalog *deployed; /* With a folder, as it was loaded at start-up. */
    struct catalog_edits *edits;

    struct overlay overlay;
    struct edition *edition;
    struct catalog *served;
};

/* What is now in force. */
struct shelf_news {
    struct catalog *catalog; /* It may be the same as before. NULL, with err set, on failure. */
    struct err err;
    struct problems problems;
    struct catalog_edits *edits;
    size_t edit_count; /* Those that are yet to be deployed. */
    struct catalog_change *retiring;
    size_t retiring_count;
    struct arena arena;
};

struct shelf_news *shelf_reload(struct shelf *shelf);
/* Gives news if it changed the folder. A change for the store is left in the job. */
struct shelf_news *shelf_do(struct shelf *shelf, struct file_job *job);
void shelf_free(struct shelf *shelf);
void shelf_news_free(struct shelf_news *news);
