#include "agent/source/lookout.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "base/log.h"
#include "base/map.h"
#include "base/timestamp.h"

#define TICK_MS 250
/* A save is several steps, and a checkout many saves: wait for a pause, but not for long. */
#define QUIET_MS 25
#define MAX_SETTLING_MS 250
#define MAX_READS 3
/* A look at every file's times waits this many times as long as the last one took. */
#define REST_PER_LOOK 1000
#define MAX_REST_MS 30000

#define EVENTS (IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE)
#define KEY_SIZE (NAME_MAX + 16)

struct activity {
    struct str key;
    enum lookout_state state;
    struct activity *next;
};

struct activities {
    struct map by_key;
    struct activity *first;
    struct arena arena;
};

struct subfolder {
    int descriptor;
    struct subfolder *next;
};

struct subfolders {
    struct map by_path, by_descriptor;
    struct subfolder *first;
    struct arena arena;
};

struct lookout {
    const char *folder;
    int inotify;
    bool warned;
    bool changed; /* Since the last read began. */
    struct subfolders subfolders;
    struct activities activities;
    uint64_t identity, stamp; /* At the last read. */
    uint64_t next_look_at;
};

static void warn_once(struct lookout *lookout)
{
    if (!lookout->warned)
        log_line("cannot watch the catalog folder (%s), so edits may take some seconds to apply. "
                 "Raise the fs.inotify limits.",
                 strerror(errno));
    lookout->warned = true;
}

static struct str key_of(char key[KEY_SIZE], int descriptor, struct str name)
{
    snprintf(key, KEY_SIZE, "%d/%.*s", descriptor, STR_ARG(name));
    return str_of(key);
}

static struct activity *activity_at(struct activities *all, struct str key)
{
    struct activity *activity = map_get(&all->by_key, key);

    if (!activity) {
        activity = ARENA_NEW(&all->arena, struct activity, 1);
        *activity = (struct activity){ arena_copy(&all->arena, key), LOOKOUT_SETTLED, all->first };
        *map_at(&all->arena, &all->by_key, activity->key) = all->first = activity;
    }
    return activity;
}

static void forget_activities(struct lookout *lookout, bool keep_open)
{
    struct activities kept = { 0 };

    for (const struct activity *old = lookout->activities.first; old; old = old->next) {
        if (keep_open && old->state == LOOKOUT_OPEN)
            activity_at(&kept, old->key)->state = LOOKOUT_OPEN;
    }
    arena_free(&lookout->activities.arena);
    lookout->activities = kept;
}

/* False if the event is about a file that is no part of the catalog. */
static bool note_event(struct lookout *lookout, const struct inotify_event *event)
{
    char key[KEY_SIZE];

    /* The event that closed a file may be among those lost. */
    if (event->mask & IN_Q_OVERFLOW)
        forget_activities(lookout, false);
    if (!event->len)
        return true;
    /* Kubernetes updates a ConfigMap by renaming a link to `..data`. */
    if (folder_ignores(event->name))
        return (event->mask & IN_MOVED_TO) != 0;

    struct activity *activity =
        activity_at(&lookout->activities, key_of(key, event->wd, str_of(event->name)));
    if (event->mask & IN_MODIFY)
        activity->state = LOOKOUT_OPEN;
    else if (!(event->mask & IN_ATTRIB))
        activity->state = LOOKOUT_JUST_CHANGED;
    return true;
}

static void take_events(struct lookout *lookout)
{
    _Alignas(struct inotify_event) char events[16 * KIB];
    ssize_t length;

    while ((length = read(lookout->inotify, events, sizeof(events))) > 0) {
        for (const char *at = events; at < events + length;) {
            const struct inotify_event *event = (const void *)at;

            lookout->changed |= note_event(lookout, event);
            at += sizeof(*event) + event->len;
        }
    }
}

/* Changes when the path comes to mean another folder. */
static uint64_t identity_of(const char *folder)
{
    struct stat status;

    return stat(folder, &status) < 0 ? 0 : status.st_ino ^ (status.st_dev << 32);
}

static bool looks_changed(struct lookout *lookout)
{
    static const struct folder_options options = { .list_faults = true, .names_only = true };
    struct arena arena = { 0 };
    struct folder_files files = { 0 };
    struct timespec began, ended;
    struct err err;

    if (identity_of(lookout->folder) != lookout->identity)
        return true;
    if (uv_hrtime() < lookout->next_look_at)
        return false;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &began);
    bool ok = folder_read(&arena, lookout->folder, &options, &files, &err);
    arena_free(&arena);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ended);

    uint64_t cost =
        (uint64_t)((ended.tv_sec - began.tv_sec) * 1000000000 + ended.tv_nsec - began.tv_nsec);
    lookout->next_look_at = uv_hrtime() + min_size(cost * REST_PER_LOOK, MAX_REST_MS * NS_PER_MS);
    return (ok ? files.stamp : 0) != lookout->stamp;
}

bool lookout_wait(struct lookout *lookout, int wake_fd)
{
    struct pollfd fds[] = { { lookout->inotify, POLLIN }, { wake_fd, POLLIN } };

    if (!lookout->changed && poll(fds, ARRAY_LEN(fds), TICK_MS) > 0)
        take_events(lookout);
    if (!lookout->changed && !looks_changed(lookout))
        return false;

    uint64_t deadline = uv_hrtime() + MAX_SETTLING_MS * NS_PER_MS;
    while (uv_hrtime() < deadline && poll(fds, 1, QUIET_MS) > 0)
        take_events(lookout);
    return true;
}

static struct str descriptor_key(const struct subfolder *subfolder)
{
    return (struct str){ (const char *)&subfolder->descriptor, sizeof(subfolder->descriptor) };
}

static void watch_subfolder(void *ctx, const char *absolute, struct str path)
{
    struct lookout *lookout = ctx;
    struct subfolders *all = &lookout->subfolders;
    struct subfolder *subfolder = ARENA_NEW(&all->arena, struct subfolder, 1);

    subfolder->descriptor = inotify_add_watch(lookout->inotify, absolute, EVENTS | IN_EXCL_UNLINK);
    if (subfolder->descriptor < 0) {
        if (errno == ENOSPC)
            warn_once(lookout);
        return;
    }
    subfolder->next = all->first;
    all->first = subfolder;
    *map_at(&all->arena, &all->by_path, arena_copy(&all->arena, path)) = subfolder;
    *map_at(&all->arena, &all->by_descriptor, descriptor_key(subfolder)) = subfolder;
}

static bool read_once(struct lookout *lookout, struct arena *arena, struct folder_files *files,
                      struct err *err)
{
    struct folder_options options = { .list_faults = true,
                                      .on_folder = watch_subfolder,
                                      .ctx = lookout };
    struct subfolders old = lookout->subfolders;

    take_events(lookout);
    forget_activities(lookout, true);
    lookout->changed = false;
    lookout->subfolders = (struct subfolders){ 0 };
    lookout->identity = identity_of(lookout->folder);
    *files = (struct folder_files){ 0 };
    bool ok = folder_read(arena, lookout->folder, &options, files, err);
    lookout->stamp = ok ? files->stamp : 0;

    for (const struct subfolder *subfolder = old.first; subfolder; subfolder = subfolder->next) {
        if (!map_get(&lookout->subfolders.by_descriptor, descriptor_key(subfolder)))
            inotify_rm_watch(lookout->inotify, subfolder->descriptor);
    }
    arena_free(&old.arena);
    take_events(lookout);
    return ok;
}

struct lookout *lookout_new(const char *folder)
{
    struct lookout *lookout = NEW(struct lookout);
    struct arena arena = { 0 };
    struct folder_files files;
    struct err err;

    lookout->folder = folder;
    lookout->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (lookout->inotify < 0)
        warn_once(lookout);
    /* Only to place the watches. The folder may have changed since it was loaded. */
    read_once(lookout, &arena, &files, &err);
    arena_free(&arena);
    lookout->changed = true;
    return lookout;
}

void lookout_free(struct lookout *lookout)
{
    if (lookout->inotify >= 0)
        close(lookout->inotify);
    arena_free(&lookout->subfolders.arena);
    arena_free(&lookout->activities.arena);
    free(lookout);
}

bool lookout_read(struct lookout *lookout, struct arena *arena, struct folder_files *files,
                  struct err *err)
{
    /* A read during which nothing changed shows the folder at one moment. */
    for (unsigned reads = 1;; reads++) {
        bool ok = read_once(lookout, arena, files, err);

        if (!lookout->changed || reads == MAX_READS)
            return ok;
        arena_free(arena);
    }
}

void lookout_mark_changed(struct lookout *lookout)
{
    lookout->changed = true;
}

/* inotify reports the setting of a file's time alone as a write, and no closing follows. A real
 * write leaves the two times equal. */
static bool was_only_dated(const struct lookout *lookout, struct str path)
{
    char absolute[PATH_MAX];
    struct stat status;

    snprintf(absolute, sizeof(absolute), "%s/%.*s", lookout->folder, STR_ARG(path));
    return stat(absolute, &status) == 0 && (status.st_mtim.tv_sec != status.st_ctim.tv_sec ||
                                            status.st_mtim.tv_nsec != status.st_ctim.tv_nsec);
}

enum lookout_state lookout_state(const struct lookout *lookout, struct str path)
{
    const char *slash = memrchr(path.ptr, '/', path.len);
    size_t name_at = slash ? (size_t)(slash + 1 - path.ptr) : 0;
    const struct subfolder *subfolder =
        map_get(&lookout->subfolders.by_path, str_slice(path, 0, name_at));
    char key[KEY_SIZE];

    if (!subfolder)
        return LOOKOUT_SETTLED;

    const struct activity *activity = map_get(
        &lookout->activities.by_key, key_of(key, subfolder->descriptor, str_from(path, name_at)));
    if (!activity || (activity->state == LOOKOUT_OPEN && was_only_dated(lookout, path)))
        return LOOKOUT_SETTLED;
    return activity->state;
}
