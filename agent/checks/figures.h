/* Traces each number in an answer's prose to the results that it should come from. */
#pragma once

#include "agent/db/rows.h"

struct figure_evidence {
    unsigned number; /* r1 is 1. */
    struct str sql;
    const struct db_rows *rows;
};

struct figure {
    struct str text; /* A slice of the answer. */
    size_t offset;   /* In bytes from the answer's start. */
    bool supported;  /* Found in the results, which is not to say correct. */
    unsigned result; /* The evidence's number; 0 if none. */
    long row;        /* From 0; -1 if none. */
    long column;     /* From 0; -1 if none. */
    /* A short phrase for a person: "a cell, rounded", "the total of sales". For an unsupported
     * figure it says why, with the right value where one is evident; result, row and column then
     * point to that value. */
    struct str how;
};

/* Gives the figures of a Markdown answer in the order written, and returns how many. They live in
 * the arena and borrow the answer. The evidence runs from oldest to newest, and may include earlier
 * turns' results. Any bytes are safe. */
size_t figures_check(struct arena *arena, struct str answer, struct str question,
                     const struct figure_evidence *evidence, size_t count, struct figure **figures);
