/* The sources that the service answers from, by name. */
#pragma once

#include "agent/auth/account.h"
#include "agent/source/source.h"

struct connections;
struct sources;

struct sources *sources_new(void);
/* Call once every operation on every source has called back. */
void sources_close(struct sources *sources);
/* The same, but hands over the source that was opened first. */
struct source *sources_close_but_first(struct sources *sources);

/* Takes over the source. It replaces any of the same name, as does the next. */
void sources_add(struct sources *sources, struct source *source);
/* A source that could not be opened: looking for it gives the error. */
void sources_add_broken(struct sources *sources, struct str name, const struct err *err);
/* See source_revoke. */
void sources_remove(struct sources *sources, struct str name);

/* Takes over what keeps the sources that were added at run time; NULL until then. */
void sources_set_connections(struct sources *sources, struct connections *connections);
struct connections *sources_connections(const struct sources *sources);

/* Fails unless the name is fit for a source. */
MUST_USE bool sources_check_name(struct str name, struct err *err);

/* The source as this account sees it: under its database role, if it has one. An empty name means
 * the first that it may use. One that it may not use is ERR_NOT_FOUND, like one that does not
 * exist. The pointer is valid until sources_close. */
struct source *sources_find(struct sources *sources, struct str name, const struct account *account,
                            struct err *err);
/* The names in order, with the demo last, for index 0, 1 and so on; ptr is NULL past the last. */
struct str sources_name_at(const struct sources *sources, size_t index);
