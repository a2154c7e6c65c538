/* Tells when a catalog's folder may have changed, and which files are still being written. The
 * kernel reports most changes. Looking now and then finds the rest: a folder replaced from above,
 * or one on a network or virtual machine's mount. All of it blocks. */
#pragma once

#include "catalog/read/folder.h"

struct lookout;

enum lookout_state {
    LOOKOUT_SETTLED,
    LOOKOUT_JUST_CHANGED, /* While it was being read; lookout_wait will report that. */
    LOOKOUT_OPEN,         /* Written to, and not yet closed. */
};

/* The path is borrowed. */
struct lookout *lookout_new(const char *folder);
void lookout_free(struct lookout *lookout);

/* Waits a fraction of a second at most, and less if wake_fd turns readable. True if the folder
 * should be read again. */
bool lookout_wait(struct lookout *lookout, int wake_fd);
/* Reads the folder into an empty arena, listing its faults, and watches what it finds. */
MUST_USE bool lookout_read(struct lookout *lookout, struct arena *arena, struct folder_files *files,
                           struct err *err);
/* Makes lookout_wait ask for another read. */
void lookout_mark_changed(struct lookout *lookout);
/* As of the last lookout_read. */
enum lookout_state lookout_state(const struct lookout *lookout, struct str path);
