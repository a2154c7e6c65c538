/* A source's insides. Private to agent/source. */
#pragma once

#include <sys/queue.h>

#include "agent/source/supply.h"

/* What a source shares with the same source under each role. */
struct common {
    uv_loop_t *loop;
    const char *name, *url_name;
    enum source_origin origin;
    struct sql_config sql;
    struct supply *supply;
    struct source **sources; /* The first has no role. */
    size_t source_count;
    size_t closing; /* The parts that have yet to close. */
    struct arena arena;
};

struct source {
    struct common *common;
    struct str role;
    struct db *db;
    struct sql_gateway *gateway;

    struct db_rows *described; /* Holds the facts' text. */
    struct source_facts facts;
    uint64_t facts_expire_at;
    struct db_op *describing; /* On behalf of all who wait. */
    uint64_t describing_since;
    bool was_slow;
    struct err failure; /* Of the last description. */

    TAILQ_HEAD(op_list, source_op) waiters;
};

/* The ctx of both is the struct common. */
void source_on_supply_changed(void *ctx, const struct err *err);
void source_on_part_closed(void *ctx);
