/* Tells when a catalog's folder may have changed, and which files are still being written. The
 * kernel reports most changes. Looking now and then finds the rest: a folder replaced from above,
 * or one on a network or virtual machine's mount. All of it blocks. */
#pragma once

#include "catalog/read/folder.h"

struct watch;

enum watch_state {
    WATCH_SETTLED,
    WATCH_JUST_CHANGED, /* While it was being read; watch_wait will report that. */
    WATCH_OPEN,         /* Written to, and not yet closed. */
};

/* The path is borrowed. */
struct watch *watch_new(const char *folder);
void watch_free(struct watch *watch);

/* Waits a fraction of a second at most, and less if wake_fd turns readable. True if the folder
 * should be read again. */
bool watch_wait(struct watch *watch, int wake_fd);
/* Reads the folder into an empty arena, listing its faults, and watches what it finds. */
MUST_USE bool watch_read(struct watch *watch, struct arena *arena, struct folder_files *files,
                         struct err *err);
/* Makes watch_wait ask for another read. */
void watch_mark_changed(struct watch *watch);
/* As of the last watch_read. */
enum watch_state watch_state(const struct watch *watch, struct str path);
