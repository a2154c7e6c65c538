/* Reads the helper's replies to one request. It has parsed a file of unknown origin, so nothing
 * that it sends is trusted. Pure. */
#pragma once

#include "agent/db/collector.h"
#include "base/wire.h"

enum sqlite_news {
    NEWS_UNFINISHED,
    NEWS_READS,
    NEWS_CHUNK, /* In the collector, until sqlite_replies_resume. */
    NEWS_OVER,
    NEWS_MALFORMED,
};

struct sqlite_replies {
    struct collector collector;
    /* At NEWS_READS. They live in the arena, which the caller may take. */
    struct db_read *reads;
    size_t read_count;
    struct arena arena;
    /* At NEWS_OVER: a reference for the caller, or NULL and an error. */
    struct db_rows *rows;
    struct err err;

    bool may_list_reads;
    bool is_paused;
};

void sqlite_replies_start(struct sqlite_replies *replies, const struct db_request *request);
/* Nothing may be read after NEWS_OVER or NEWS_MALFORMED. */
enum sqlite_news sqlite_replies_read(struct sqlite_replies *replies, struct wire_reader *message);
void sqlite_replies_resume(struct sqlite_replies *replies);
/* Harmless on one that is zeroed or already freed. Leaves the error. */
void sqlite_replies_free(struct sqlite_replies *replies);
