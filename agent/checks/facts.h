/* What the catalog and the database together say about tables' keys and joins. Some of it concerns
 * hidden columns, so it is for reasoning and not for showing. */
#pragma once

#include "base/map.h"
#include "catalog/catalog.h"

/* Positions among a table's columns. */
struct facts_columns {
    size_t *items;
    size_t count;
};

/* Columns that relationships connect, directly or not, have the same root. */
struct facts_family {
    struct str column;
    struct facts_family *parent;
};

/* A table's part in the catalog's relationships. */
struct facts_links {
    const struct catalog_table *entry;
    const struct catalog_relationship **relationships;
    size_t relationship_count;
    struct facts_family **families;
    size_t family_count;
    bool declared; /* Not all were guessed from names. */
};

struct facts_table {
    const struct catalog_table *entry;
    const struct str *columns;
    size_t column_count;
    struct facts_columns *keys;
    size_t key_count;
    struct facts_columns *repeats; /* The many side of each relationship. */
    size_t repeat_count;
    const struct facts_links *links; /* NULL if no relationship names it. */
    bool is_view;
};

struct facts {
    struct arena *arena;
    struct map links;
};

struct facts *facts_new(struct arena *arena, const struct catalog *catalog);
/* Borrows the table's live columns. Each of live_keys lists the columns of a unique index. */
struct facts_table *facts_describe(struct facts *facts, const struct catalog_table *entry,
                                   struct catalog_texts columns,
                                   const struct catalog_texts *live_keys, size_t live_key_count);

/* Gives "id" for the table users and the column user_id; other columns come back whole. */
struct str facts_after_table_name(struct str table, struct str column);
bool facts_columns_have(struct facts_columns columns, size_t position);
bool facts_is_in_key(const struct facts_table *table, size_t position);
/* Whether it is a key by itself. */
bool facts_is_key(const struct facts_table *table, size_t position);
/* The same for any two columns that hold the same thing; NULL if no relationship has the column. */
const struct facts_family *facts_family_of(const struct facts_table *table, size_t position);
/* NULL if the table's file does not list the column. */
const struct catalog_column *facts_entry_of(const struct facts_table *table, size_t position);
/* Whether the catalog gives the column a type whose name has one of these words, such as "date". */
bool facts_type_has(const struct facts_table *table, size_t position, const char *words);
