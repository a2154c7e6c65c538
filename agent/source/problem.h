/* Why a file of the catalog is not in force as it stands. */
#pragma once

#include "base/arena.h"
#include "base/err.h"

struct problem {
    struct str path;       /* Empty if it concerns the whole folder. */
    unsigned line, column; /* From 1; both 0 if it has no place in the text. */
    struct str message;    /* The cause and the remedy. */
    bool is_conflict;      /* Between an edit in the store and the deployed files. */
};

/* A zeroed list is empty and ready. */
struct problems {
    struct problem *items;
    size_t count;
    struct arena arena;
};

/* Moves a leading "PATH:LINE:COLUMN: " of the text into the problem's fields. Borrows both. */
struct problem problem_from_text(struct str path, struct str text);
/* Appends "PATH:LINE:COLUMN: message", or as much of that as there is. */
void problem_write_text(struct buf *out, const struct problem *problem);

/* Copies the problem. */
void problems_add(struct problems *problems, const struct problem *problem);
/* NULL if the path has none. */
const struct problem *problems_find(const struct problems *problems, struct str path);
/* Logs those that the earlier list lacks. */
void problems_log_new(const struct problems *problems, const struct problems *earlier);
/* Leaves the list empty and ready. */
void problems_free(struct problems *problems);
