/* The tables, views and stored functions of the URL's database, as far as the account sees them. */
#pragma once

#include "agent/sql/guard.h"

/* What can be checked by itself. */
struct my_part {
    uint64_t digest;     /* The sum of its rows' digests. */
    uint64_t seen_at_ns; /* When a spot check last found it unchanged. */
};

struct my_relation {
    struct str name;
    struct catalog_texts columns;
    struct str *formulas; /* For each column; empty unless it is generated. */
    struct str keys;      /* As sql_schema_describe takes them. */
    bool is_view;
    struct str definition; /* Empty if the account lacks SHOW VIEW. */
    struct my_part part;
    struct my_relation *next;
};

struct my_live {
    struct str database;
    bool folds_names; /* Those of tables and databases, by lower_case_table_names. */
    struct my_relation *relations;
    struct map by_name;
    struct map functions; /* By name, in lower case. */
    struct my_part functions_part;
};

void my_live_write_check(struct buf *sql, struct str last_mark);
extern const char my_live_load_sql[];
void *my_live_build(struct arena *arena, const struct db_rows *rows);
/* A query for rows of a table's name, which is empty for a function, and a digest. No name may hold
 * a backslash. */
void my_live_write_digests(struct buf *sql, const struct str *tables, size_t count,
                           bool with_functions);
uint64_t my_live_digest(struct str cell);

/* Whether a table's or function's qualifier, which may be empty, means this database. */
bool my_live_owns(const struct my_live *live, struct str schema);
/* NULL if there is none. */
struct my_relation *my_live_find(const struct my_live *live, struct str name);
