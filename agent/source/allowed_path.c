#include "agent/source/allowed_path.h"

#include <limits.h>

static bool lies_in(const char *file, const char *folder)
{
    char resolved[PATH_MAX];
    size_t len = realpath(folder, resolved) ? strlen(resolved) : 0;

    return len && strncmp(file, resolved, len) == 0 && (len == 1 || file[len] == '/');
}

const char *allowed_path(struct arena *arena, const char *folders, const char *path,
                         struct err *err)
{
    struct str rest = str_of(folders), folder;
    char resolved[PATH_MAX];
    bool exists = realpath(path, resolved) != NULL;

    while (exists && str_next(&rest, ',', &folder)) {
        if (lies_in(resolved, arena_copy(arena, str_trim(folder)).ptr))
            return arena_copy(arena, str_of(resolved)).ptr;
    }
    err_set(err, ERR_FORBIDDEN,
            "the path names no file in a folder that ASSAY_ALLOWED_PATHS lists");
    err_hint(err, "Check the path. Whoever runs the service can add its folder to that setting.");
    return NULL;
}
