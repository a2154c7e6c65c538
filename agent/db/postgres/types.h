/* The names and kinds of column types. The server reports a domain as its base type. */
#pragma once

#include <libpq-fe.h>

#include "agent/db/rows.h"
#include "base/map.h"

/* Gives the rows for pg_types_learn, from an array of OIDs in $1. */
#define PG_TYPES_SQL \
    "SELECT t, pg_catalog.format_type(t, NULL) FROM pg_catalog.unnest($1::pg_catalog.oid[]) t"

/* The names learnt from one database. */
struct pg_types {
    struct arena *arena;
    struct map names;
};

enum db_kind pg_type_kind(Oid oid);
/* NULL until it has been learnt. */
const char *pg_type_name(const struct pg_types *types, Oid oid);
void pg_types_learn(struct pg_types *types, const PGresult *result);
