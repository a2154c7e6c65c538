#include "catalog/read/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "catalog/files.h"
#include "catalog/yaml.h"

#define MAX_ENTRIES 100000
#define MAX_TOTAL_BYTES (512 * MIB)

struct walk {
    struct arena *arena;
    struct str root; /* Its real path, ending in a slash. */
    const struct folder_options *options;
    struct folder_files *files;
    struct buf text;
    size_t entries;
    size_t bytes;
    struct err *err;
};

/* Dot files cover .git, .env and the `..data` folders behind a Kubernetes ConfigMap's links. The
 * settings file may hold passwords. */
bool folder_ignores(const char *name)
{
    static const char *const leftovers[] = { "~",    ".bak", ".orig", ".rej",
                                             ".old", ".swp", ".tmp",  ".save" };

    for (size_t i = 0; i < ARRAY_LEN(leftovers); i++) {
        if (str_ends(str_of(name), str_of(leftovers[i])))
            return true;
    }
    return strchr(".#~", name[0]) ||
           str_in_list(" " FOLDER_SETTINGS " lost+found __MACOSX ", str_of(name));
}

static bool refuse(struct walk *walk, struct str path, const char *cause)
{
    err_set(walk->err, ERR_CATALOG, "%.*s: %s", STR_ARG(path), cause);
    return err_hint(walk->err, "Put an ordinary file in its place, or remove it.");
}

static void add_file(struct walk *walk, struct str path, struct str text)
{
    *ARENA_PUSH(walk->arena, walk->files->items, walk->files->count) =
        (struct catalog_file){ path, text };
}

/* A sum, so that the order of a listing does not matter. */
static void add_stamp(struct walk *walk, struct str path, const struct stat *status)
{
    uint64_t facts[] = { map_hash(path),
                         status->st_ino,
                         status->st_mode,
                         (uint64_t)status->st_size,
                         (uint64_t)status->st_mtim.tv_sec,
                         (uint64_t)status->st_mtim.tv_nsec,
                         (uint64_t)status->st_ctim.tv_sec,
                         (uint64_t)status->st_ctim.tv_nsec };

    walk->files->stamp += map_hash((struct str){ (const char *)facts, sizeof(facts) });
}

static bool read_file(struct walk *walk, int fd, struct str path)
{
    walk->text.len = 0;
    if (!file_read_fd(fd, path.ptr, YAML_MAX_BYTES, &walk->text, walk->err))
        return false;
    walk->bytes += walk->text.len;
    if (walk->bytes > MAX_TOTAL_BYTES)
        return err_set(walk->err, ERR_CATALOG, "the catalog is larger than the limit of %zu MiB",
                       MAX_TOTAL_BYTES / MIB);
    add_file(walk, path, arena_copy(walk->arena, buf_str(&walk->text)));
    return true;
}

/* Gives the real path of a link's target, or NULL. */
static const char *follow_link(struct walk *walk, struct str path)
{
    char *real = realpath(arena_printf(walk->arena, "%s%s", walk->root.ptr, path.ptr).ptr, NULL);
    struct str target = arena_copy(walk->arena, str_of(real));

    free(real);
    if (str_starts(target, walk->root))
        return target.ptr;
    refuse(walk, path,
           target.len ? "this link leads out of the catalog folder" : "this link leads nowhere");
    return NULL;
}

static bool read_folder(struct walk *walk, int fd, struct str path, size_t depth);

static bool read_entry(struct walk *walk, int parent, const char *name, struct str path,
                       size_t depth)
{
    struct stat status;

    if (++walk->entries > MAX_ENTRIES)
        return err_set(walk->err, ERR_CATALOG, "the catalog has more than the limit of %d files",
                       MAX_ENTRIES);
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return err_sys(walk->err, "read %s", path.ptr);
    if (!S_ISDIR(status.st_mode))
        add_stamp(walk, path, &status);
    if (S_ISLNK(status.st_mode)) {
        if (!(name = follow_link(walk, path)))
            return false;
        if (lstat(name, &status) < 0)
            return err_sys(walk->err, "read %s", path.ptr);
        add_stamp(walk, path, &status);
    }
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return refuse(walk, path, "this is a pipe, socket or device");
    if (S_ISREG(status.st_mode) && walk->options->names_only) {
        add_file(walk, path, STR(""));
        return true;
    }

    /* The flags hold even if the entry was swapped for a link or a pipe just now. */
    int fd = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return err_sys(walk->err, "open %s", path.ptr);
    if (S_ISDIR(status.st_mode))
        return read_folder(walk, fd, arena_printf(walk->arena, "%s/", path.ptr), depth + 1);

    bool ok = read_file(walk, fd, path);
    close(fd);
    return ok;
}

/* Whether the walk may go on after the error that this entry gave. */
static bool note_fault(struct walk *walk, struct str path)
{
    struct buf text = { 0 };

    if (!walk->options->list_faults || walk->entries > MAX_ENTRIES || walk->bytes > MAX_TOTAL_BYTES)
        return false;
    err_write_text(&text, walk->err);
    *ARENA_PUSH(walk->arena, walk->files->faults, walk->files->fault_count) =
        (struct folder_fault){ path, arena_copy(walk->arena, buf_str(&text)) };
    buf_free(&text);
    return true;
}

/* Passed over in silence, it would neither describe its table nor hide anything. */
static bool check_not_settings(struct walk *walk, struct str parent, const char *name)
{
    if (strcmp(name, FOLDER_SETTINGS) != 0 || walk->options->only.len ||
        !catalog_is_table_path(parent))
        return true;
    err_set(walk->err, ERR_CATALOG, "%s%s: this name is kept for the settings", parent.ptr, name);
    err_hint(walk->err, "Rename the file; its `name` says which table it describes.");
    return note_fault(walk, arena_printf(walk->arena, "%s%s", parent.ptr, name));
}

static bool is_wanted(const struct walk *walk, struct str parent, const char *name)
{
    struct str wanted, rest;

    if (folder_ignores(name))
        return false;
    str_cut(str_from(walk->options->only, parent.len), '/', &wanted, &rest);
    return !walk->options->only.len || str_is(wanted, name);
}

/* Takes over fd. The path is empty or ends in a slash. */
static bool read_folder(struct walk *walk, int fd, struct str path, size_t depth)
{
    DIR *folder = fdopendir(fd);
    bool ok = true;

    if (!folder) {
        err_sys(walk->err, "list %s", path.ptr);
        close(fd);
        return false;
    }
    if (depth > FOLDER_MAX_DEPTH)
        ok = err_set(walk->err, ERR_CATALOG,
                     "%s: folders are nested more than %d deep, or links form a loop", path.ptr,
                     FOLDER_MAX_DEPTH);
    if (ok && walk->options->on_folder)
        walk->options->on_folder(walk->options->ctx,
                                 arena_printf(walk->arena, "%s%s", walk->root.ptr, path.ptr).ptr,
                                 path);
    while (ok) {
        errno = 0;
        const struct dirent *entry = readdir(folder);

        if (!entry) {
            ok = !errno || err_sys(walk->err, "list %s", path.ptr);
            break;
        }
        if (is_wanted(walk, path, entry->d_name)) {
            struct str inner = arena_printf(walk->arena, "%s%s", path.ptr, entry->d_name);

            ok = read_entry(walk, fd, entry->d_name, inner, depth) || note_fault(walk, inner);
        } else {
            ok = check_not_settings(walk, path, entry->d_name);
        }
    }
    closedir(folder);
    return ok;
}

bool folder_read(struct arena *arena, const char *folder, const struct folder_options *options,
                 struct folder_files *files, struct err *err)
{
    struct walk walk = { .arena = arena, .options = options, .files = files, .err = err };
    char *root = realpath(folder, NULL);
    int fd = root ? open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    bool ok = false;

    if (fd < 0) {
        err_sys(err, "open the catalog folder %s", folder);
        err_hint(err, "Check ASSAY_CATALOG, or write a catalog there with `assay catalog init`.");
    } else {
        walk.root = arena_printf(arena, "%s/", root);
        ok = read_folder(&walk, fd, STR(""), 0);
    }
    free(root);
    buf_free(&walk.text);
    return ok;
}
