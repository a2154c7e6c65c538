/* A statement for a remote source, and what the server says just now of the tables that it names.
 */
#pragma once

#include "agent/checks/names.h"
#include "agent/sql/guard.h"
#include "agent/sql/mysql/statement.h"
#include "agent/sql/postgres/statement.h"
#include "agent/sql/remote/scan.h"

struct remote_relation {
    struct str written_schema, written_name;
    /* The rest is empty if the server has no such table. */
    struct names_relation relation; /* Its columns as the parse tree spells them. */
    struct catalog_texts columns;
    struct str schema, name;
    bool is_view;
    const struct catalog_table *entry;
    bool *hidden; /* For each column. */
    bool hides_any;
    const struct facts_table *facts;
};

struct remote_reading {
    enum db_engine engine;
    struct remote_scan scan;
    struct my_statement mysql;
    struct str parsed; /* In PostgreSQL's grammar, into which the other dialects are translated. */
    struct statement statement;
    struct catalog_naming naming;
    struct remote_relation *relations; /* Each name that may be a table's, once. */
    size_t relation_count;
    struct names names;
    struct facts *facts;
};

/* Refuses all but one query that only reads and calls only harmless functions. Any thread. */
MUST_USE bool remote_read(struct sql_job *job, struct err *err);
/* NULL if the statement does not write that name. */
struct remote_relation *remote_find(const struct remote_reading *reading, struct str schema,
                                    struct str name);

static inline struct remote_relation *remote_relation_of(const struct names_table *table)
{
    return CONTAINER_OF(table->relation, struct remote_relation, relation);
}

/* Sets the error's position from an offset into the parsed text, if that is the statement's own. */
bool remote_point_at(const struct remote_reading *reading, int offset, struct err *err);
