/* Opens the sources that the settings and the store name. These block, so they belong to start-up.
 */
#pragma once

#include "agent/source/sources.h"
#include "cli/command.h"

/* The source that --source names, or the first, with the edits that the store holds for it. */
MUST_USE struct source *wire_source(struct invocation *invocation, struct err *err);
/* The same database with a generated catalog or the demo's, whatever folder it has. */
MUST_USE struct source *wire_bare_source(struct invocation *invocation, struct err *err);
/* The edits that the store holds over that source's folder; 0 if either cannot be read. */
size_t wire_count_edits(struct invocation *invocation);

/* That one source; or for a command that serves or checks, all unless --source names one. The store
 * may be NULL. A configured source that cannot be opened is an error, except to a command that
 * checks, which finds it among the others as broken. */
MUST_USE struct sources *wire_sources(struct invocation *invocation, struct store *store,
                                      struct err *err);

/* Sets the invocation's store, unless there is none yet: a command that only reads makes none. */
MUST_USE bool wire_existing_store(struct invocation *invocation, struct err *err);

/* Says on standard error that the database is the demo, and to a person that no catalog folder was
 * found. A new terminal or another folder is enough to cause either. */
void wire_mention_defaults(const struct invocation *invocation, const struct source *source);

/* The chosen source's catalog folder, which need not exist. */
const char *wire_catalog_folder(const struct settings *settings);
