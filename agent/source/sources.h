/* The sources that the service answers from, by name. */
#pragma once

#include "agent/auth/account.h"
#include "agent/source/source.h"

struct sources;

struct sources *sources_new(void);
/* Call once every operation on every source has called back. */
void sources_close(struct sources *sources);

/* Takes over the source. */
void sources_add(struct sources *sources, struct source *source);

/* The source as this account sees it: under its database role, if it has one. An empty name means
 * the first that it may use. One that it may not use is ERR_NOT_FOUND, like one that does not
 * exist. The pointer is valid until sources_close. */
struct source *sources_find(struct sources *sources, struct str name, const struct account *account,
                            struct err *err);
/* The names in order, for index 0, 1 and so on; ptr is NULL past the last. */
struct str sources_name_at(const struct sources *sources, size_t index);
