/* The two things that the engine's report of a statement's reads gets wrong, judged by its words.
 */
#pragma once

#include "base/arena.h"
#include "base/err.h"

/* The engine reports every column as read by EXISTS (SELECT * ...), though none is. Gives the text
 * with a 1 for each such star; or a NULL ptr if it has none. The text is NUL-terminated. */
struct str sqlite_narrow_stars(struct arena *arena, struct str text);
/* It reports nothing of the tables that describe the schema. Refuses the text if it may read their
 * definitions and defaults. */
MUST_USE bool sqlite_check_definitions(struct arena *arena, struct str text, struct err *err);
