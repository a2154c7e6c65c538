/* A source's current catalog: loaded or generated, with the store's edits, and again without
 * samples for users who have a database role. */
#pragma once

#include "agent/source/source.h"

struct supply;

/* Called when a catalog comes into force, or with the reason why none could. */
typedef void (*supply_cb)(void *ctx, const struct err *err);

/* The database must outlive it. */
MUST_USE struct supply *supply_open(uv_loop_t *loop, const struct source_config *config,
                                    struct db *db, supply_cb changed, void *ctx, struct err *err);
/* See source_watch. Call it first. */
MUST_USE bool supply_watch(struct supply *supply, unsigned refresh_ms, struct err *err);
/* Follows no more changes, and soon replaces its catalog with an empty one. */
void supply_stop(struct supply *supply);
/* Calls back when the database may be closed. */
void supply_close(struct supply *supply, loop_cb closed, void *ctx);

/* Whether supply_catalog is the one in force. If not, supply_fetch leads to a call of changed. */
bool supply_is_current(const struct supply *supply, bool without_samples);
void supply_fetch(struct supply *supply, bool without_samples);
/* Whether the catalog has yet to be generated. */
bool supply_needs_database(const struct supply *supply);
void supply_refresh_if_old(struct supply *supply);

struct catalog *supply_catalog(const struct supply *supply, bool without_samples);
unsigned supply_revision(const struct supply *supply);
size_t supply_edit_count(const struct supply *supply);
const struct problems *supply_problems(const struct supply *supply);
/* Takes over the job. Call once there is a catalog. */
void supply_file(struct supply *supply, struct file_job *job);
