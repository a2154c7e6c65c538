#include "agent/curate/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"

/* The process's id follows. A server that watches the folder passes over a dot name. */
#define PREFIX ".assay-staging-"
/* Past this many files, one flush of the whole file system is quicker than one for each. */
#define FEW_FILES 32
#define WALK_DESCRIPTORS 8

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    (void)remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    (void)nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* In a container, every run may have the same id. */
static bool is_abandoned(struct str name)
{
    struct str digits, rest;
    uint64_t owner;

    return str_starts(name, STR(PREFIX)) &&
           str_cut(str_from(name, strlen(PREFIX)), '-', &digits, &rest) &&
           str_to_u64(digits, &owner) && owner <= INT_MAX &&
           ((pid_t)owner == getpid() || (kill((pid_t)owner, 0) < 0 && errno == ESRCH));
}

static void remove_abandoned(struct staging *staging)
{
    DIR *listing = opendir(staging->folder);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (is_abandoned(str_of(entry->d_name)))
            remove_tree(arena_printf(&staging->arena, "%s/%s", staging->folder, entry->d_name).ptr);
    }
    closedir(listing);
}

bool staging_open(struct staging *staging, const char *folder, size_t count, struct err *err)
{
    *staging = (struct staging){ folder, .flushes_each = count <= FEW_FILES };
    remove_abandoned(staging);

    char *path =
        (char *)arena_printf(&staging->arena, "%s/" PREFIX "%d-XXXXXX", folder, getpid()).ptr;
    if (!file_make_parents(path, 0777, err))
        return false;
    staging->path = mkdtemp(path);
    return staging->path || err_sys(err, "write in %s", folder);
}

static const char *staged(struct staging *staging, struct str path)
{
    return arena_printf(&staging->arena, "%s/%.*s", staging->path, STR_ARG(path)).ptr;
}

bool staging_write(struct staging *staging, struct str path, struct str text,
                   const struct stat *like, struct err *err)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    const char *full = staged(staging, path);
    int fd = open(full, flags, 0666);

    if (fd < 0 && errno == ENOENT) {
        if (!file_make_parents(full, 0777, err))
            return false;
        fd = open(full, flags, 0666);
    }
    bool ok = fd >= 0 && (!like || fd_take_over(fd, like)) && fd_write_all(fd, text) &&
              (!staging->flushes_each || fsync(fd) == 0);
    if (!ok)
        err_sys(err, "write %s/%.*s", staging->folder, STR_ARG(path));
    if (fd >= 0)
        close(fd);
    return ok;
}

bool staging_flush(struct staging *staging, struct err *err)
{
    if (staging->flushes_each)
        return true;

    int fd = open(staging->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = (fd >= 0 && syncfs(fd) == 0) || err_sys(err, "write in %s", staging->folder);
    if (fd >= 0)
        close(fd);
    return ok;
}

bool staging_move(struct staging *staging, struct str path, const char *target, struct err *err)
{
    return rename(staged(staging, path), target) == 0 || err_sys(err, "replace %s", target);
}

void staging_close(struct staging *staging)
{
    if (staging->path)
        remove_tree(staging->path);
    arena_free(&staging->arena);
}
