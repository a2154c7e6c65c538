/* What catalog init, sync and check share. */
#pragma once

#include "agent/curate/curate.h"
#include "cli/command.h"

struct curating {
    void (*start)(const struct curate_request *request);
    /* Appends the line that ends the report. */
    void (*summarise)(struct buf *out, const struct report *report, const char *folder);
    bool fails_on_findings;
};

/* Returns the exit status. */
int curating_run(struct invocation *invocation, const struct curating *curating);
/* Appends the count and the noun, with an s unless there is one. */
void curating_add_count(struct buf *out, size_t count, const char *noun);
