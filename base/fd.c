#include "base/fd.h"

#include <errno.h>
#include <unistd.h>

bool fd_write_all(int fd, struct str bytes)
{
    while (bytes.len) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.ptr, bytes.len));

        if (written < 0)
            return false;
        bytes = str_from(bytes, (size_t)written);
    }
    return true;
}

bool fd_take_over(int fd, const struct stat *old)
{
    /* Only root may give a file away. */
    return (fchown(fd, old->st_uid, old->st_gid) == 0 || errno == EPERM) &&
           fchmod(fd, old->st_mode & ALLPERMS) == 0;
}
