/* The questions of an evaluation, each with the queries that answer it. A zeroed set is ready. */
#pragma once

#include "base/arena.h"
#include "catalog/catalog.h"

struct question {
    struct str id;
    struct str text;           /* With its instructions, as the model is asked it. */
    struct catalog_texts gold; /* Any of them is right. With none, declining is. */
    bool is_ordered;           /* The order of the rows counts. */
    struct str withheld;       /* A catalog file that would give the answer away; may be empty. */
};

struct questions {
    struct question *items;
    size_t count;
    struct arena arena;
};

/* Blocks while it reads JSON Lines. With a db, which may be NULL, other databases' are left out. */
MUST_USE bool questions_read(struct questions *questions, const char *path, const char *db,
                             struct err *err);
/* Takes the verified queries, and borrows from the catalog. */
MUST_USE bool questions_from_catalog(struct questions *questions, const struct catalog *catalog,
                                     struct err *err);
/* Blocks. One reference to the catalog as the model may see it for this question. */
MUST_USE struct catalog *question_catalog(const struct question *question, struct catalog *catalog,
                                          struct err *err);
