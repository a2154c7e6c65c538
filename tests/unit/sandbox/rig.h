/* A loop, a jail and a snapshot, for tests that run commands. */
#pragma once

#include "base/arena.h"
#include "sandbox/jail.h"
#include "tests/unit/test.h"

#define RIG_MAX_OUTPUT (8 * MIB)

struct rig {
    uv_loop_t loop;
    struct jail *jail;
    struct snapshot *snapshot;
    struct arena arena;
    size_t max_output;
};

/* What a command called back with. It lives until the rig closes. */
struct outcome {
    struct rig *rig;
    struct jail_op *op;
    bool done;
    struct jail_output output;
    enum err_code code;
    struct str message;
};

void rig_open(struct rig *rig, const struct jail_config *config, const struct catalog_file *files,
              size_t count);
/* Also requires that nothing is left on the loop, and that no child process is. */
void rig_close(struct rig *rig);

struct outcome *rig_start(struct rig *rig, const char *user, struct str command);
struct outcome *rig_wait(struct outcome *outcome);
/* Requires that the command gives an output, of whatever status. */
struct jail_output rig_run(struct rig *rig, const char *command);

/* For mkdtemp. */
#define SCRATCH_TEMPLATE "/tmp/assay-jail-XXXXXX"
void scratch_write(const char *path, struct str text);
void scratch_remove(const char *folder);
