#include "agent/curate/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "agent/curate/staging.h"
#include "base/file.h"

struct workspace_change {
    struct catalog_file file;
    struct str original; /* What the disk must still hold; ptr is NULL if anything may be there. */
    const char *target;  /* While it is saved: its full path, past any link. */
};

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

static void put(struct workspace *folder, struct str path, struct str text, struct str original)
{
    struct arena *arena = &folder->arena;

    *ARENA_PUSH(arena, folder->changed, folder->changed_count) = (struct workspace_change){
        { arena_copy(arena, path), arena_copy(arena, text) },
        original.ptr ? arena_copy(arena, original) : original,
    };
}

void workspace_put(struct workspace *folder, struct str path, struct str text)
{
    put(folder, path, text, (struct str){ 0 });
}

void workspace_add(struct workspace *folder, struct str path, struct str text)
{
    put(folder, path, text, STR(""));
}

bool workspace_put_edit(struct workspace *folder, struct str path, struct edit *edit,
                        struct err *err)
{
    struct buf text = { 0 };

    if (!edit_has_changes(edit))
        return true;
    bool ok = edit_write(edit, &text, err);
    if (ok)
        put(folder, path, buf_str(&text), edit_original(edit));
    buf_free(&text);
    return ok;
}

struct catalog *workspace_revise(struct workspace *folder, struct err *err)
{
    size_t count;
    const struct catalog_file *old = catalog_files(folder->catalog, &count);
    struct catalog_file *files =
        ARENA_NEW(&folder->arena, struct catalog_file, count + folder->changed_count);

    memcpy(files, old, count * sizeof(*files));
    for (size_t i = 0; i < folder->changed_count; i++) {
        struct catalog_file file = folder->changed[i].file;
        const struct catalog_file *replaced = catalog_find_file(folder->catalog, file.path);

        files[replaced ? (size_t)(replaced - old) : count++] = file;
    }

    struct catalog *revised = catalog_from_files(files, count, err);
    if (!revised) {
        err_set(err, ERR_CATALOG,
                "nothing was changed, since the catalog would no longer load (%s)", err->message);
        err_hint(err, "Make the changes by hand; `assay catalog check` lists what differs.");
    }
    return revised;
}

static bool stage(struct workspace *folder, struct staging *staging,
                  struct workspace_change *change, struct err *err)
{
    const char *path = full_path(&folder->arena, folder->path, change->file.path);
    char *resolved = realpath(path, NULL);
    struct stat old;

    change->target = resolved ? arena_copy(&folder->arena, str_of(resolved)).ptr : path;
    free(resolved);
    return staging_write(staging, change->file.path, change->file.text,
                         stat(change->target, &old) == 0 ? &old : NULL, err);
}

static bool check_target(struct workspace *folder, const struct workspace_change *change,
                         struct err *err)
{
    const struct workspace disk = { folder->path };
    struct str now;

    if (!change->original.ptr)
        return true;
    if (!workspace_read(&disk, &folder->arena, change->file.path, &now, err))
        return false;
    if (str_eq(now, change->original))
        return true;
    err_set(err, ERR_CONFLICT, "%s/%s was edited meanwhile, so it was left as it is", folder->path,
            change->file.path.ptr);
    return err_hint(err, "Run the command again.");
}

bool workspace_save(struct workspace *folder, struct err *err)
{
    struct workspace_change *changes = folder->changed;
    size_t count = folder->changed_count;
    struct staging staging;

    if (!count)
        return true;
    bool ok = staging_open(&staging, folder->path, count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = stage(folder, &staging, &changes[i], err);
    ok = ok && staging_flush(&staging, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = check_target(folder, &changes[i], err) &&
             file_make_parents(changes[i].target, 0777, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = staging_move(&staging, changes[i].file.path, changes[i].target, err);
    staging_close(&staging);
    return ok;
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

static int is_staged(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Last to first, so that views/ and tables/, which say what is hidden, come before relationships/,
 * which lets their tables be queried. */
static bool move_all(struct staging *staging, struct err *err)
{
    struct dirent **entries;
    int count = scandir(staging->path, &entries, is_staged, alphasort);
    bool ok = true;

    if (count < 0)
        return err_sys(err, "list %s", staging->path);
    while (count--) {
        struct str name = str_of(entries[count]->d_name);

        ok = ok &&
             staging_move(staging, name, full_path(&staging->arena, staging->folder, name), err);
        free(entries[count]);
    }
    free((void *)entries);
    return ok;
}

bool workspace_create(const char *path, const struct catalog_file *files, size_t count,
                      struct err *err)
{
    bool existed = access(path, F_OK) == 0;
    struct staging staging;
    bool ok = staging_open(&staging, path, count, err);

    for (size_t i = 0; ok && i < count; i++)
        ok = staging_write(&staging, files[i].path, files[i].text, NULL, err);
    ok = ok && staging_flush(&staging, err) && workspace_check_unused(path, err) &&
         move_all(&staging, err);
    staging_close(&staging);
    /* An empty folder would stand in the way of the catalog that a server makes in memory. */
    if (!ok && !existed)
        rmdir(path);
    return ok;
}
