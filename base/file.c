#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

#define READ_SIZE (16 * KIB)

bool file_read_fd(int fd, const char *name, size_t max, struct buf *out, struct err *err)
{
    for (size_t total = 0; total <= max;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, buf_reserve(out, READ_SIZE), READ_SIZE));

        if (got <= 0)
            return got == 0 || err_sys(err, "read %s", name);
        out->len += (size_t)got;
        total += (size_t)got;
    }
    return err_set(err, ERR_TOO_LARGE, "%s is larger than the limit of %zu KiB", name, max / KIB);
}

bool file_read(const char *path, size_t max, struct buf *out, struct err *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0) {
        bool missing = errno == ENOENT;

        err_sys(err, "open %s", path);
        if (missing)
            err->code = ERR_NOT_FOUND;
        return false;
    }
    bool ok = file_read_fd(fd, path, max, out, err);
    close(fd);
    return ok;
}

bool file_make_parents(const char *path, unsigned mode, struct err *err)
{
    char *prefix = mem_strdup(path);
    bool ok = true;

    for (char *slash = prefix; ok && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(prefix, mode) < 0 && errno != EEXIST)
            ok = err_sys(err, "make the folder %s", prefix);
        *slash = '/';
    }
    free(prefix);
    return ok;
}
