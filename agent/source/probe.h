/* Tests all the sources that an account may use, side by side. */
#pragma once

#include "agent/source/sources.h"

struct probe;

struct probe_finding {
    struct str name;
    struct source *source; /* NULL if it is broken, or refuses the account's database role. */
    struct err err;        /* ERR_NONE if all is well. */
};

/* The findings are in the sources' order, except that those which refuse the account come last. */
typedef void (*probe_cb)(void *ctx, const struct probe_finding *findings, size_t count);

/* Unless it is patient, it waits SOURCE_PATIENCE_MS at most, and not at all for a slow source. */
struct probe *probe_start(uv_loop_t *loop, struct sources *sources, const struct account *account,
                          bool is_patient, probe_cb done, void *ctx);
/* A loop_cb. Sources that have not answered get what source_check_health says. */
void probe_cancel(void *ctx);
