/* Each source's settings: the service's, with those of its entry under `sources` on top. */
#pragma once

#include "cli/settings.h"

/* The text of all of these lives in the service's arena, and their own arenas stay empty. */
struct source_list {
    struct settings *items; /* DATABASE_URL's first, or the demo's if there is no other. */
    size_t count;
    struct settings others; /* For sources that are added at run time. */
};

/* Applies the flags, which must be in the settings already, over the entries. The settings then
 * become those of the source that `source` names, or of the first. */
MUST_USE bool source_list_read(struct source_list *list, struct settings *settings,
                               const struct setting_flag *flags, size_t flag_count,
                               struct err *err);
/* Where a source's catalog is looked for, unless its `catalog` says. */
const char *source_usual_catalog(struct arena *arena, const struct settings *settings,
                                 const char *name);
