/* The remote engine's version and settings are unknown, so it is only sent text that every engine
 * cuts into the same words. Pure. */
#pragma once

#include "agent/db/db.h"

struct remote_word {
    struct str text; /* Without its quotes. */
    size_t offset;
};

struct remote_scan {
    struct str text;  /* NUL-terminated, with each character in its place. Comments are blanked. */
    size_t query_len; /* Without any semicolons at the end. */
    struct remote_word *words; /* Keywords and names. */
    size_t word_count;
};

MUST_USE bool remote_scan(struct arena *arena, struct str text, enum db_engine engine,
                          struct remote_scan *scan, struct err *err);
