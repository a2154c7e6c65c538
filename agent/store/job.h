/* How the store's work is written. Private to agent/store.
 *
 * One text of SQL runs on SQLite and on PostgreSQL, so keep to what both mean alike:
 *
 * - Statements are string literals. Parameters are text, never NULL, and cells come back as text.
 *   PostgreSQL gives a parameter one type, from its first use: do not use one as both text and a
 *   number, nor pass '' for a number. Outside a comparison with a column, LIMIT or an assignment,
 *   write CAST($1 AS BIGINT), without which SQLite compares it as text.
 * - Flags are INTEGER 0 or 1. Select CASE WHEN … THEN 1 ELSE 0 END, never a bare condition. INTEGER
 *   has 32 bits on PostgreSQL: counts and instants are BIGINT.
 * - Any bytes survive in a text column, but on PostgreSQL NUL and bytes that are not UTF-8 are kept
 *   escaped. For a {bytes} column, use store_query_bytes.
 * - No INSERT OR …, rowid, instr(), ifnull(), two-argument max() or date functions. ON CONFLICT and
 *   RETURNING work; in DO UPDATE, qualify the old value (n = counts.n + 1). Name every subquery in
 *   FROM, and group by every plain column selected. "user" is a reserved word.
 * - LIKE and lower() treat letter case differently. Store and search text folded by store_fold.
 *   Text sorts by its bytes on both. Rows have no order without ORDER BY.
 * - now_ms() is the database's clock, in milliseconds since 1970. Replicas' own clocks may differ.
 * - A failed statement fails the job: PostgreSQL runs nothing after it.
 *
 * SQLite has one writer at a time. On PostgreSQL jobs overlap, even within a process, and each
 * statement sees what others have committed since the last. So "read, decide, write" is a race.
 * Decide in the statement that writes (ON CONFLICT; UPDATE … WHERE version = $2 RETURNING), or
 * first take store_lock. A {serial} is not committed in order, and has gaps. */
#pragma once

#include <sys/queue.h>

#include "agent/db/blocking.h"
#include "agent/store/store.h"
#include "base/timestamp.h"

/* The first member of a larger struct from NEW, which the store frees after finish. */
struct store_job {
    bool writes;
    /* For a moment, to share the commit of a later job. Its run is repeated if that transaction is
     * rolled back for another's sake, and for as long as the store is full, busy or out of reach,
     * even if it may have committed. */
    bool may_wait;
    /* Never refused for load, and repeated for some seconds while the store is full, busy or
     * out of reach, even if it may have committed. */
    bool is_essential;
    /* It runs after every job that is now waiting, whatever that job's key. */
    bool sees_waiting;
    /* Jobs with one key run in order, as do all those with none. A job about a chat has the chat's
     * id. A long search or export has STORE_SLOW, so that the others need not wait for it. */
    struct str key;
    bool (*run)(struct store_job *job, struct db_blocking *db); /* On one of the store's threads. */
    void (*finish)(struct store_job *job, const struct err *err);
    void *ctx;
    struct err err;
    struct arena arena;

    /* The store's own. */
    uint64_t submitted_ns;
    bool is_owed;
    size_t lanes_awaited;
    struct db_rows **fetched;
    size_t fetched_count;
    struct topic_version *announced;
    size_t announced_count;
    STAILQ_ENTRY(store_job) link;
};

#define STORE_SLOW STR(" slow")

/* If too many jobs are queued, it finishes with ERR_BUSY. */
void store_submit(struct store *store, struct store_job *job);

/* These are for run, and set the job's err on failure. */

/* The rows live as long as the job. NULL on failure. */
const struct db_rows *store_query(struct store_job *job, struct db_blocking *db, const char *sql,
                                  const struct str *params);
/* Likewise, where bit N-1 of bytes is set if $N is for a {bytes} column. */
const struct db_rows *store_query_bytes(struct store_job *job, struct db_blocking *db,
                                        const char *sql, const struct str *params, unsigned bytes);
/* For a statement whose rows are not wanted. It saves a round trip by travelling with the next, so
 * its failure may show only there, or at the commit. */
MUST_USE bool store_execute(struct store_job *job, struct db_blocking *db, const char *sql,
                            const struct str *params);
/* For a job that writes: until it ends, no other job anywhere gets a lock of this name. */
MUST_USE bool store_lock(struct store_job *job, struct db_blocking *db, struct str name);

static inline struct str store_flag(bool value)
{
    return value ? STR("1") : STR("0");
}

struct str store_number(struct store_job *job, uint64_t value);
/* 0 if the cell holds no whole number. */
uint64_t store_number_at(const struct db_rows *rows, size_t row, size_t column);

/* The text without letter case, in any script. */
struct str store_fold(struct arena *arena, struct str text);
/* For LIKE $1 ESCAPE '\': matches whatever contains the text. */
struct str store_containing(struct arena *arena, struct str text);
