/* The tables, views and stored functions of the URL's database, as far as the account sees them. */
#pragma once

#include "agent/sql/guard.h"

struct my_relation {
    struct str name;
    struct catalog_texts columns;
    struct str *formulas; /* For each column; empty unless it is generated. */
    struct str keys;      /* As sql_schema_describe takes them. */
    bool is_view;
    struct str definition; /* Empty if the account lacks SHOW VIEW. */
    struct my_relation *next;
};

struct my_live {
    struct str database;
    bool folds_names; /* Those of tables and databases, by lower_case_table_names. */
    struct my_relation *relations;
    struct map by_name;
    struct map functions; /* By name, in lower case. */
};

void my_live_write_check(struct buf *sql, struct str last_mark);
extern const char my_live_load_sql[];
void *my_live_build(struct arena *arena, const struct db_rows *rows);

/* Whether a table's or function's qualifier, which may be empty, means this database. */
bool my_live_owns(const struct my_live *live, struct str schema);
/* NULL if there is none. */
const struct my_relation *my_live_find(const struct my_live *live, struct str name);
/* Whether the server might take one name for the other. How it folds letters beyond ASCII depends
 * on its version, and even on a table's width, so such letters are matched loosely. */
bool my_names_may_match(struct str a, struct str b);
