/* The reads that the service has allowed under its present rules, which need not be asked about
 * again. See vet_rules in struct db_request. */
#pragma once

#include "agent/db/sqlite_worker/mirror.h"
#include "base/buf.h"

struct allowed {
    uint64_t rules;
    struct map reads; /* By their bytes in REPLY_READS. */
    struct arena arena;
    struct buf key;
};

/* Appends a read as REPLY_READS lists it. */
void allowed_write_read(struct buf *message, const struct mirror_read *read);
/* Both take the rules that the request names. Under rules of 0, nothing is ever known. */
bool allowed_covers(struct allowed *allowed, uint64_t rules, const struct mirror_reads *reads);
void allowed_add(struct allowed *allowed, uint64_t rules, const struct mirror_reads *reads);
