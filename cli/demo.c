#include "cli/demo.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "agent/db/blocking.h"
#include "base/embedded.h"
#include "base/map.h"

#define DAY_SECONDS 86400

extern const struct embedded_folder embedded_demo_catalog, embedded_demo_data;

struct catalog *demo_catalog(struct err *err)
{
    const struct embedded_folder *folder = &embedded_demo_catalog;
    struct catalog_file *files = mem_zalloc(folder->count * sizeof(*files));

    for (size_t i = 0; i < folder->count; i++)
        files[i] = (struct catalog_file){ str_of(folder->files[i].path),
                                          embedded_text(&folder->files[i]) };
    struct catalog *catalog = catalog_from_files(files, folder->count, err);
    free(files);
    return catalog;
}

static bool made_today(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && file.st_mtime / DAY_SECONDS == time(NULL) / DAY_SECONDS;
}

/* Built aside and renamed, so that another process never sees half of it. */
static bool build(struct arena *arena, const char *path, struct str script, struct err *err)
{
    const char *draft = arena_printf(arena, "%s.%08x", path, arc4random()).ptr;
    struct db_blocking *db = db_blocking_open(arena_printf(arena, "sqlite:%s", draft).ptr, err);
    bool ok = db && db_blocking_script(db, script.ptr, err);

    db_blocking_close(db);
    ok = ok && (rename(draft, path) == 0 || err_sys(err, "rename %s", draft));
    if (!ok)
        unlink(draft);
    return ok;
}

const char *demo_database(struct arena *arena, const char *cache, struct err *err)
{
    struct str script = embedded_text(embedded_demo_data.files);

    if (cache) {
        const char *path =
            arena_printf(arena, "%s/%08x/demo-shop.db", cache, (unsigned)map_hash(script)).ptr;

        if (made_today(path) || build(arena, path, script, err))
            return path;
    }
    err_set(err, ERR_INTERNAL, "cannot make the demo shop: %s",
            cache ? err->message : "there is no home folder");
    err_hint(err, "Set XDG_CACHE_HOME to a writable folder, or DATABASE_URL to your database.");
    return NULL;
}
