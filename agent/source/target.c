#include "agent/source/target.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

struct target {
    struct str path; /* NUL-terminated. */
    int parent;      /* The deepest folder of the path that exists. */
    char name[NAME_MAX + 1];
    bool exists;
    struct stat status;
};

static bool fail_system(const struct target *target, struct err *err)
{
    bool read_only = errno == EROFS || errno == EACCES || errno == EPERM;

    err_sys(err, "change %s", target->path.ptr);
    if (!read_only)
        return false;
    err_set(err, ERR_FORBIDDEN, "the catalog folder is read-only: %s", err->message);
    return err_hint(err, "Edit the files where they are deployed from, or let the server's user "
                         "write to the folder.");
}

static bool fail_kind(const struct target *target, struct err *err)
{
    mode_t mode = target->status.st_mode;

    err_set(err, ERR_INVALID, "cannot change %s: \"%s\" is %s", target->path.ptr, target->name,
            S_ISLNK(mode)   ? "a link"
            : S_ISDIR(mode) ? "a folder"
            : S_ISREG(mode) ? "a file, not a folder"
                            : "a pipe, socket or device");
    return err_hint(err, "Use the path of an ordinary file, in ordinary folders.");
}

static bool is_writable(int folder)
{
    return faccessat(folder, ".", W_OK, AT_EACCESS) == 0;
}

/* Walks down to the file, or without make_folders, as far as there are folders. The caller closes
 * the parent if it is not negative. */
static bool locate(struct target *target, const char *folder, bool make_folders, struct err *err)
{
    struct str rest = target->path, name;

    target->parent = open(folder, FOLDER_FLAGS);
    while (target->parent >= 0) {
        bool is_folder = str_cut(rest, '/', &name, &rest);

        snprintf(target->name, sizeof(target->name), "%.*s", STR_ARG(name));
        if (is_folder && make_folders && mkdirat(target->parent, target->name, 0777) == 0)
            fsync(target->parent);
        target->exists =
            fstatat(target->parent, target->name, &target->status, AT_SYMLINK_NOFOLLOW) == 0;
        if (!target->exists && (errno != ENOENT || (is_folder && make_folders)))
            break;
        if (!target->exists || !is_folder || !S_ISDIR(target->status.st_mode)) {
            if (!is_writable(target->parent))
                break;
            return !target->exists || (!is_folder && S_ISREG(target->status.st_mode)) ||
                   fail_kind(target, err);
        }

        int above = target->parent;
        target->parent = openat(above, target->name, FOLDER_FLAGS | O_NOFOLLOW);
        close(above);
    }
    return fail_system(target, err);
}

static void release(const struct target *target)
{
    if (target->parent >= 0)
        close(target->parent);
}

bool target_check(const char *folder, struct str path, struct err *err)
{
    struct target target = { .path = path };
    bool ok = locate(&target, folder, false, err);

    release(&target);
    return ok;
}

/* Validating takes a while, and an editor may have saved meanwhile. */
static bool check_unchanged(const struct target *target, const struct catalog_file *expected,
                            struct err *err)
{
    int fd = openat(target->parent, target->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool unchanged = fd < 0 && errno == ENOENT && !expected;
    struct buf text = { 0 };
    struct err unread;

    if (fd >= 0) {
        unchanged = expected && file_read_fd(fd, "", SOURCE_MAX_FILE_BYTES, &text, &unread) &&
                    str_eq(buf_str(&text), expected->text);
        close(fd);
    }
    buf_free(&text);
    if (unchanged)
        return true;
    err_set(err, ERR_STALE, "%s changed on the disk just now", target->path.ptr);
    return err_hint(err, "Read it again, and repeat your change on what it holds now.");
}

static bool replace(const struct target *target, struct str text,
                    const struct catalog_file *expected, struct err *err)
{
    char temporary[32];

    /* A dot file, which is no part of the catalog even if a crash leaves it behind. */
    snprintf(temporary, sizeof(temporary), ".assay-%08x.tmp", arc4random());
    int fd = openat(target->parent, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_system(target, err);

    bool ok = (!target->exists || fd_take_over(fd, &target->status)) && fd_write_all(fd, text) &&
              fsync(fd) == 0;
    ok = ok ? check_unchanged(target, expected, err) : fail_system(target, err);
    close(fd);
    if (ok && renameat(target->parent, temporary, target->parent, target->name) < 0)
        ok = fail_system(target, err);
    if (!ok)
        unlinkat(target->parent, temporary, 0);
    return ok;
}

bool target_change(const char *folder, const struct file_request *request,
                   const struct catalog_file *expected, struct err *err)
{
    struct target target = { .path = request->path };
    bool ok = locate(&target, folder, request->action == FILE_WRITE, err);

    if (ok && request->action == FILE_WRITE)
        ok = replace(&target, request->text, expected, err);
    else if (ok)
        ok = check_unchanged(&target, expected, err) &&
             (unlinkat(target.parent, target.name, 0) == 0 || fail_system(&target, err));
    /* The change is made by now, whether or not this file system can sync a folder. */
    if (ok)
        fsync(target.parent);
    release(&target);
    return ok;
}
