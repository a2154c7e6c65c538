/* Tells a process that something it keeps in memory has changed in the store, whether through
 * itself, another replica or a command. */
#pragma once

#include "agent/store/job.h"

#define STORE_SILENCE_MS 3000

struct store_watch;

/* For a job's run: announces a change of the topic, in the job's own transaction. */
MUST_USE bool store_announce(struct store_job *job, struct db_blocking *db, const char *topic);

/* Calls back on the loop, within a second of each commit that announced the topic, which is a
 * string literal. Changes close together may share one call. For a job of this process, the call
 * comes just before that job's finish. */
struct store_watch *store_watch(struct store *store, const char *topic, loop_cb changed, void *ctx);
/* True if watches may have missed changes for STORE_SILENCE_MS, because the store is out of reach
 * or this process was frozen. */
bool store_is_silent(const struct store *store);
/* No call follows. Do this before the store closes. */
void store_unwatch(struct store_watch *watch);
