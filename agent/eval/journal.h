/* The scores so far, and the file that lets a run resume: its settings on the first line, then a
 * score on each. All of this blocks. A zeroed journal is ready, and keeps no file. */
#pragma once

#include <stdio.h>

#include "agent/eval/score.h"
#include "base/map.h"

struct journal {
    const char *path;
    FILE *file;
    struct map scores; /* By id. */
    struct arena arena;
};

/* Reads the file, or starts it. The settings are a JSON object, and the file's must be the same. */
MUST_USE bool journal_open(struct journal *journal, const char *path, struct str settings,
                           struct err *err);
/* Copies the score. A skipped question is not written, so that the next run tries it again. */
MUST_USE bool journal_add(struct journal *journal, const struct score *score, struct err *err);
/* NULL if the question has none yet. */
const struct score *journal_find(const struct journal *journal, struct str id);
void journal_close(struct journal *journal);
