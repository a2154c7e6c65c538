/* What is in force of a catalog's folder: each file as it stands if it can be, else its last good
 * version. Making the next edition blocks. */
#pragma once

#include "agent/source/hiding.h"
#include "agent/source/lookout.h"
#include "agent/source/overlay.h"
#include "agent/source/problem.h"
#include "base/map.h"

struct edition {
    struct catalog *accepted; /* Of the last good version of each file. */
    struct catalog *served;   /* The same, with the withheld files' tables hidden whole. */
    struct map withheld; /* The paths of files whose broken edit may have meant to hide more. */
    struct hidings hidings;
    struct problems problems;
    struct arena arena;
};

/* The folder as it was just read. */
struct folder_state {
    const struct folder_files *files;
    const struct err *failure;     /* If it could not be read at all. */
    const struct lookout *lookout; /* NULL if no folder is watched. */
    struct str whole;              /* A path, if any, whose change is known to be complete. */
    const struct overlay *overlay, *last_overlay; /* The edits among the files, now and before. */
};

struct edition *edition_first(struct catalog *catalog);
/* Shares its revisions with the last one if nothing in force changed. */
struct edition *edition_next(const struct edition *last, const struct folder_state *folder);
void edition_free(struct edition *edition);
