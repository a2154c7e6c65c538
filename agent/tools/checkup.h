/* What `assay doctor` and the set-up screen both say of an installation. */
#pragma once

#include "agent/source/probe.h"
#include "agent/tools/tool.h"

enum checkup_verdict {
    CHECKUP_OK,
    CHECKUP_WARNING,
    CHECKUP_FAILED,
};

/* The finding's message says what was seen, and its hint how to mend it. */
typedef void (*checkup_cb)(void *ctx, const char *name, enum checkup_verdict verdict,
                           const struct err *finding);

/* Both report before they return. */
void checkup_source(const struct probe_finding *probed, checkup_cb report, void *ctx);
void checkup_jail(struct jail_features has, checkup_cb report, void *ctx);

const char *checkup_verdict_name(enum checkup_verdict verdict);
/* Appends {name, source?, status, message, hint?} to a list. The source may be NULL. */
void checkup_write_json(struct buf *out, const char *name, const char *source,
                        enum checkup_verdict verdict, const struct err *finding);
