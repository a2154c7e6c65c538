#include "agent/curate/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/file.h"

static const char *full_path(struct arena *arena, const char *folder, struct str path)
{
    return arena_printf(arena, "%s/%.*s", folder, STR_ARG(path)).ptr;
}

void workspace_free(struct workspace *folder)
{
    arena_free(&folder->arena);
}

bool workspace_has(const struct workspace *folder, struct str path)
{
    if (folder->catalog)
        return catalog_find_file(folder->catalog, path) != NULL;

    struct arena scratch = { 0 };
    struct stat status;
    bool exists = lstat(full_path(&scratch, folder->path, path), &status) == 0;

    arena_free(&scratch);
    return exists;
}

struct str workspace_usual_path(const struct workspace *folder, struct arena *arena,
                                const char *path)
{
    struct str other = arena_printf(arena, "%.*syml", (int)(strlen(path) - strlen("yaml")), path);

    return workspace_has(folder, other) ? other : str_of(path);
}

bool workspace_read(const struct workspace *folder, struct arena *arena, struct str path,
                    struct str *text, struct err *err)
{
    if (folder->catalog) {
        const struct catalog_file *file = catalog_find_file(folder->catalog, path);

        *text = file ? file->text : STR("");
        return true;
    }
    struct buf bytes = { 0 };
    struct err cause;
    bool ok = file_read(full_path(arena, folder->path, path), YAML_MAX_BYTES, &bytes, &cause) ||
              cause.code == ERR_NOT_FOUND;

    if (!ok)
        *err = cause;
    *text = arena_copy(arena, buf_str(&bytes));
    buf_free(&bytes);
    return ok;
}

struct edit *workspace_edit(const struct workspace *folder, struct arena *arena, struct str path,
                            struct err *err)
{
    struct str text;

    return workspace_read(folder, arena, path, &text, err) ? edit_open(arena, path, text, err)
                                                           : NULL;
}

void workspace_put(struct workspace *folder, struct str path, struct str text)
{
    *ARENA_PUSH(&folder->arena, folder->changed, folder->changed_count) =
        (struct catalog_file){ arena_copy(&folder->arena, path), arena_copy(&folder->arena, text) };
}

bool workspace_put_edit(struct workspace *folder, struct str path, struct edit *edit,
                        struct err *err)
{
    struct buf text = { 0 };

    if (!edit_has_changes(edit))
        return true;
    bool ok = edit_write(edit, &text, err);
    if (ok)
        workspace_put(folder, path, buf_str(&text));
    buf_free(&text);
    return ok;
}

/* Leaves no file behind if it fails. With a status, the file takes over its owner and mode. */
static bool write_new(const char *path, struct str text, const struct stat *like, struct err *err)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(path, flags, 0666);

    if (fd < 0 && errno == ENOENT) {
        if (!file_make_parents(path, 0777, err))
            return false;
        fd = open(path, flags, 0666);
    }
    if (fd < 0)
        return err_sys(err, "create %s", path);

    bool ok = !like || fd_take_over(fd, like);
    /* What replaces a person's work must be on the disk before it does. */
    ok = ok && fd_write_all(fd, text) && (!like || fsync(fd) == 0);
    if (!ok) {
        err_sys(err, "write %s", path);
        unlink(path);
    }
    close(fd);
    return ok;
}

static bool save_file(struct workspace *folder, const struct catalog_file *file, struct err *err)
{
    const char *path = full_path(&folder->arena, folder->path, file->path);
    char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    const char *name = strrchr(target, '/') + 1;
    /* A dot file, which a server that watches the folder passes over. */
    const char *temporary =
        arena_printf(&folder->arena, "%.*s.assay-%d.tmp", (int)(name - target), target, getpid())
            .ptr;
    struct stat old;
    bool ok = write_new(temporary, file->text, stat(target, &old) == 0 ? &old : NULL, err);

    if (ok && rename(temporary, target) < 0) {
        ok = err_sys(err, "replace %s", path);
        unlink(temporary);
    }
    free(resolved);
    return ok;
}

bool workspace_save(struct workspace *folder, struct err *err)
{
    for (size_t i = 0; i < folder->changed_count; i++) {
        if (!save_file(folder, &folder->changed[i], err))
            return false;
    }
    return true;
}

bool workspace_check_unused(const char *path, struct err *err)
{
    DIR *listing = opendir(path);
    const struct dirent *entry;

    if (!listing)
        return errno == ENOENT || err_sys(err, "use %s as the catalog's folder", path);
    while ((entry = readdir(listing)) && entry->d_name[0] == '.')
        continue;
    closedir(listing);
    if (!entry)
        return true;
    err_set(err, ERR_CONFLICT, "%s already exists and is not empty, and init never overwrites",
            path);
    return err_hint(err, "Run `assay catalog sync` to update it, or set ASSAY_CATALOG to another "
                         "folder.");
}

bool workspace_create(const char *path, const struct catalog_file *files, size_t count,
                      struct err *err)
{
    struct arena scratch = { 0 };
    size_t written = 0;

    while (written < count && write_new(full_path(&scratch, path, files[written].path),
                                        files[written].text, NULL, err))
        written++;
    for (size_t i = 0; written < count && i <= written; i++) {
        struct str subfolder, name;

        if (i < written)
            unlink(full_path(&scratch, path, files[i].path));
        /* Succeeds once it is empty. */
        if (str_cut(files[i].path, '/', &subfolder, &name))
            rmdir(full_path(&scratch, path, subfolder));
    }
    arena_free(&scratch);
    return written == count;
}
