/* The inside of a catalog, for this module alone. It changes only while it is being loaded. */
#pragma once

#include <stdatomic.h>

#include "base/map.h"
#include "catalog/catalog.h"

struct catalog {
    atomic_uint references;
    uint64_t serial;
    struct arena arena;
    struct snapshot *snapshot;
    struct catalog_file *files;
    size_t file_count;
    bool without_samples;

    struct catalog_table *tables;
    size_t table_count;
    size_t visible_table_count, visible_view_count;
    struct map spellings; /* See revision_spellings. */

    struct catalog_relationship *relationships;
    size_t relationship_count;
    struct catalog_example *examples;
    size_t example_count;
    struct catalog_term *terms;
    size_t term_count;
    struct catalog_place *withheld;
    size_t withheld_count;
    struct catalog_place *stray_lists;
    size_t stray_list_count;

    struct catalog_query *queries;
    size_t query_count;
    struct map questions; /* From a question's canonical form to its query. */

    struct str overview, glossary; /* As the model may read them. */
    struct str digest;
    bool digest_is_whole;
    struct search_index *index;
};

/* A chain of tables whose names differ only in case, or in how they spell the usual schema. */
struct spelling {
    size_t table;
    const struct spelling *next;
};

/* No schema, or the one that PostgreSQL or SQLite starts with. */
bool revision_is_usual_schema(struct str schema);
const struct spelling *revision_spellings(const struct catalog *catalog, struct str schema,
                                          struct str name);
/* Copies the struct but not what it points to, and returns its index. Earlier tables may move. */
size_t revision_add_table(struct catalog *catalog, const struct catalog_table *table);
/* Call once the table has its columns. */
void revision_index_columns(struct arena *arena, struct catalog_table *table);
/* The rule of catalog_hides_column, given the column's entry (or NULL), and whether an entry that
 * differs from it only in case says `hidden: true`. */
bool revision_column_is_hidden(struct str name, const struct catalog_column *entry,
                               bool namesake_hidden);
