/* What lasts for one command line. */
#pragma once

#include "sandbox/worker/tree.h"

#define STATUS_MISUSE 2
#define STATUS_NOT_FOUND 127

struct line {
    struct tree *tree;
    const struct node *cwd;
    struct arena arena;
    /* What expansion has cost so far. */
    size_t expanded_bytes;
    size_t names_tried;
    /* Why the line was stopped, and its status then. */
    struct buf refusal;
    int refusal_status;
};

/* Stops the whole line over something that a real shell would do and this one cannot. Unlike a
 * command's own failure, no pipe, `||` or redirection can hide it. Returns false. */
PRINTF_LIKE(2, 3) bool line_refuse(struct line *line, const char *format, ...);
/* Refuses a piece of syntax or a command, and says what there is instead. */
bool line_unsupported(struct line *line, const char *what);

static inline bool line_refused(const struct line *line)
{
    return line->refusal_status != 0;
}
