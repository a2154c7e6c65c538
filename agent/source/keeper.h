/* The thread that keeps a catalog folder in force. It reloads the folder when it changes, and
 * carries out file jobs one at a time, so that writers and reloads never overlap. */
#pragma once

#include <uv.h>

#include "agent/source/files.h"

struct keeper;

/* Called on the loop, before the jobs that led to it are finished. The catalog is borrowed and may
 * be the same as before; the problems are the callee's to free. */
typedef void (*keeper_cb)(void *ctx, struct catalog *catalog, struct problems problems);

/* Blocks, so it belongs to start-up. The catalog is the folder's as it was last loaded. */
MUST_USE struct keeper *keeper_start(uv_loop_t *loop, const char *folder, struct catalog *catalog,
                                     keeper_cb updated, void *ctx, struct err *err);
/* Takes over the job. */
void keeper_submit(struct keeper *keeper, struct file_job *job);
/* Call once every job has finished. No callback follows. */
void keeper_close(struct keeper *keeper);
