/* What the commands that write and check a catalog share. */
#pragma once

#include "agent/curate/curate.h"
#include "cli/command.h"

#define CURATING_DESCRIBE                                                 \
    {                                                                     \
        "describe", NULL, "Have the model draft the missing descriptions" \
    }

/* Appends the line that ends the report. */
typedef void (*curating_summary)(struct buf *out, const struct report *report, const char *folder);

struct curating {
    void (*start)(const struct curate_request *request);
    curating_summary summarise;
    /* It fails on findings, and with neither a database nor a folder, takes the demo's catalog. */
    bool only_checks;
};

/* Returns the exit status. */
int curating_run(struct invocation *invocation, const struct curating *curating);

/* Ends a summary with the changes made and the findings left, which the noun names. */
void curating_write_outcome(struct buf *out, const struct report *report, const char *folder,
                            const char *noun);
/* The error, which may be NULL, is what stopped the work after the report's part was done. */
void curating_print(const struct invocation *invocation, const struct report *report,
                    const char *folder, curating_summary summarise, const struct err *err);
