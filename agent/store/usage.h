/* The turns and model tokens that each user has spent on each day. Deleting chats or users leaves
 * it alone. A day is YYYY-MM-DD, in UTC. These copy their arguments. */
#pragma once

#include "agent/store/store.h"

/* Announced when a user is found to be past their budget. */
#define STORE_USAGE_TOPIC "usage"

struct store_usage {
    struct str day;
    struct str user_id;
    struct str name;
    uint64_t turns;
    uint64_t tokens;
};

typedef void (*store_usage_cb)(void *ctx, const struct store_usage *rows, size_t count,
                               const struct err *err);

/* Adds to the user's day, sharing a later job's commit, and gives the day's new totals. The budget
 * is 0 if there is none. */
void store_add_usage(struct store *store, const struct store_usage *spent, uint64_t budget,
                     store_usage_cb done, void *ctx);
/* From that day on, newest first. An empty user_id is everyone. */
void store_read_usage(struct store *store, struct str first_day, struct str user_id,
                      store_usage_cb done, void *ctx);
