/* How much of a relation may be read, given the catalog and, for a view, all that lies below it. */
#pragma once

#include "agent/sql/postgres/code.h"

struct exposure {
    bool sealed;             /* Even its rows' number depends on hidden data. */
    struct code_fault fault; /* A view runs a refused function. */
    bool *hidden;            /* For each column. */
    bool hides_columns;
};

/* Worked out once for each pair of schema and catalog. Returns NULL if the body of a view is
 * needed first, after adding its OID to missing, a list with commas between. */
const struct exposure *exposure_of(const struct sql_job *job, struct live_object *relation,
                                   struct buf *missing);

/* Whether a column of a resolved table is hidden. False while its exposure is not worked out. */
bool exposure_hides(const struct sql_job *job, const struct names_table *table, size_t column);
/* The first table of the query with a hidden column of this name; or NULL. */
const struct names_table *exposure_find_hidden(const struct sql_job *job, const struct names *names,
                                               struct str column);
