#include "tests/unit/sandbox/rig.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"

void rig_open(struct rig *rig, const struct jail_config *config, const struct catalog_file *files,
              size_t count)
{
    struct err err;

    signal(SIGPIPE, SIG_IGN);
    *rig = (struct rig){ .max_output = RIG_MAX_OUTPUT };
    assert_int_equal(uv_loop_init(&rig->loop), 0);
    rig->snapshot = snapshot_new(files, count, &err);
    assert_non_null(rig->snapshot);
    rig->jail = jail_new(&rig->loop, config);
}

void rig_close(struct rig *rig)
{
    jail_close(rig->jail);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    snapshot_unref(rig->snapshot);
    arena_free(&rig->arena);
}

static void on_done(void *ctx, const struct jail_output *output, const struct err *err)
{
    struct outcome *outcome = ctx;
    struct arena *arena = &outcome->rig->arena;

    assert_non_null(outcome->op);
    assert_false(outcome->done);
    assert_true(!output != !err);
    outcome->done = true;
    if (err) {
        outcome->code = err->code;
        outcome->message = arena_printf(arena, "%s. %s", err->message, err->hint);
    } else if (output) {
        outcome->output = *output;
        outcome->output.out = arena_copy(arena, output->out);
        outcome->output.errors = arena_copy(arena, output->errors);
    }
}

struct outcome *rig_start(struct rig *rig, const char *user, struct str command)
{
    struct outcome *outcome = ARENA_NEW(&rig->arena, struct outcome, 1);
    struct jail_request request = { rig->snapshot, str_of(user), command, rig->max_output };

    outcome->rig = rig;
    outcome->op = jail_run(rig->jail, &request, on_done, outcome);
    return outcome;
}

struct outcome *rig_wait(struct outcome *outcome)
{
    while (!outcome->done)
        uv_run(&outcome->rig->loop, UV_RUN_ONCE);
    return outcome;
}

struct jail_output rig_run(struct rig *rig, const char *command)
{
    struct outcome *outcome = rig_wait(rig_start(rig, "ann", str_of(command)));

    if (outcome->code != ERR_NONE)
        fail_msg("%.200s: %s", command, outcome->message.ptr);
    return outcome->output;
}

void scratch_write(const char *path, struct str text)
{
    struct err err;

    assert_true(file_make_parents(path, 0755, &err));
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    assert_true(fd >= 0 && fd_write_all(fd, text));
    close(fd);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info;
    (void)type;
    (void)place;
    return remove(path);
}

void scratch_remove(const char *folder)
{
    assert_int_equal(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}
