/* The statements that ran last, kept compiled, since boards and approved plans run theirs again.
 * No row is kept. They are valid as long as the connection's mirror is. */
#pragma once

#include "agent/db/sqlite_worker/mirror.h"

#define PREPARED_COUNT 8

struct prepared {
    const char *sql;
    sqlite3_stmt *statement; /* NULL until it has been accepted. */
    struct mirror_reads reads;
    bool is_traced;
    struct arena arena;
};

struct prepared_set {
    struct prepared items[PREPARED_COUNT];
    size_t oldest;
};

/* The entry for this text, which is blank but for its sql if the text is new. */
struct prepared *prepared_for(struct prepared_set *set, const char *sql);
/* Fills in its reads, unless they are known. */
MUST_USE bool prepared_trace(struct prepared *prepared, struct mirror *mirror, struct err *err);
/* Call after each use. One that failed, or that takes much memory, is dropped. */
void prepared_release(struct prepared *prepared, bool succeeded);
void prepared_clear(struct prepared_set *set);
