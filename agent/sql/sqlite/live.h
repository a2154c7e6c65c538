/* A SQLite file's tables. The engine reports what a statement reads, so no verdict rests on them.
 */
#pragma once

#include "agent/sql/guard.h"

extern const struct catalog_naming sqlite_naming;

/* A table or view that the catalog shows. */
struct sqlite_relation {
    struct names_relation relation; /* Its columns in lower case. */
    const struct catalog_table *entry;
    struct catalog_texts columns; /* From the catalog, unless it is an ordinary table. */
    struct str keys;              /* As sql_schema_describe takes them. */
};

void sqlite_write_check(struct buf *sql, struct str last_mark);
extern const char sqlite_load_sql[];
void *sqlite_build(struct arena *arena, const struct db_rows *rows);

/* NULL if the catalog lacks it. */
const struct catalog_table *sqlite_entry(const struct sql_job *job, struct str name);
/* Whether any table or column of the file is hidden. */
bool sqlite_hides_anything(const struct sql_job *job);
/* False for a view or a virtual table. */
bool sqlite_is_table(struct sql_job *job, struct str name);
/* NULL unless the job's catalog shows it. Valid until the schema is paired with another. */
struct sqlite_relation *sqlite_find(struct sql_job *job, struct str name);
/* A names_lookup, whose ctx is a job. */
struct names_relation *sqlite_lookup(void *ctx, struct str schema, struct str name);

static inline const struct sqlite_relation *sqlite_relation_of(const struct names_table *table)
{
    return (const struct sqlite_relation *)table->relation;
}
