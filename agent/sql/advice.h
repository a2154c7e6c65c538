/* The wording that all guards share. A model reads it to repair its query. */
#pragma once

#include "agent/checks/names.h"
#include "catalog/catalog.h"

#define ADVICE_NEAREST 3
#define ADVICE_LISTED 40

struct advice_name {
    struct str qualifier; /* May be empty. */
    struct str name;
    size_t distance;
};

/* Gathers the names that could be used instead of one that cannot. Zero it and set wanted, which
 * may be empty. The names are borrowed. */
struct advice {
    struct str wanted;
    bool ignore_case; /* So capitals need no quotes. */
    struct advice_name nearest[ADVICE_NEAREST];
    size_t nearest_count;
    struct advice_name listed[ADVICE_LISTED];
    size_t offered;
};

void advice_offer(struct advice *advice, struct str qualifier, struct str name);
/* The unknown name that is spelt so, in any case; NULL if there is none, or no names. */
const struct names_unknown *advice_find_unknown(const struct names *names, struct str name);
/* Offers the columns that an unknown name could have meant, as spell gives them: empty if hidden.
 */
void advice_offer_columns(struct advice *advice, const struct names *names,
                          const struct names_unknown *unknown,
                          struct str (*spell)(const void *ctx, const struct names_column *column),
                          const void *ctx);

/* All that follow return false, to end a failing function. */

/* Adds the nearest names to the hint; failing those, a list of all, if plural names their kind. */
bool advice_give(const struct advice *advice, const char *plural, struct err *err);
/* Adds to the hint the catalog's tables that are nearest to one that cannot be used. */
bool advise_tables(const struct catalog *catalog, const struct catalog_naming *naming,
                   struct str schema, struct str name, struct err *err);

/* A hidden table reads the same as one that the catalog lacks. The schema may be empty. */
bool refuse_table(const struct catalog *catalog, const struct catalog_naming *naming,
                  struct str schema, struct str name, struct err *err);
/* The caller adds the columns that can be used. */
bool refuse_column(struct str table, struct str column, struct err *err);
/* For a route that takes columns without naming them, such as "*". Names none of them. */
bool refuse_route(struct str table, const char *route, struct err *err);
/* For a column of a system view, or another route to one. */
bool refuse_definitions(struct str route, struct err *err);
bool refuse_view(struct str view, struct err *err);

/* Sets the error's position from a byte offset into the text. */
bool point_at(struct str text, int offset, struct err *err);

/* That position, in characters from 1. A negative offset gives 0. */
int position_of(struct str text, int offset);
