/* What the catalog shows of a live table or view. Kept until the schema is paired with another. */
#pragma once

#include "agent/sql/mysql/live.h"

struct my_exposure {
    struct names_relation relation; /* For the checks: its columns in lower case. */
    const struct my_relation *live;
    const struct catalog_table *entry; /* NULL if the catalog lacks it. */
    bool *hides;                       /* For each column. */
    bool hides_any;
    /* Of a view: */
    bool judged;
    const struct err *fault; /* Why it cannot be queried; or NULL. */
};

struct catalog_naming my_naming(const struct my_live *live);
struct my_exposure *my_exposure_of(const struct sql_job *job, const struct my_relation *relation);
/* Whether any of the database's tables or columns is hidden. */
bool my_hides_anything(const struct sql_job *job);
