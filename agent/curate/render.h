/* Writes what a survey found as the catalog's YAML. */
#pragma once

#include "agent/curate/survey.h"
#include "catalog/snapshot.h"

/* A whole catalog, in the arena. */
struct catalog_file *render_catalog(struct arena *arena, const struct survey *survey,
                                    const char *database, size_t *count);
void render_table(struct buf *out, const struct survey *survey, const struct schema_table *table);

/* Entries of a table's file. Each writes nothing where there is nothing to say. */
void render_row_estimate(struct buf *out, const struct schema_table *table);
void render_partitions(struct buf *out, const struct schema_table *table);
void render_definition(struct buf *out, const struct schema_table *table);
/* An entry of a column's, at this indentation. */
void render_sample(struct buf *out, int indent, const struct survey *survey,
                   const struct schema_column *column);

/* Items, indented to stand under a top-level key. Those of hidden columns write nothing. */
void render_column(struct buf *out, const struct survey *survey, const struct schema_table *table,
                   const struct schema_column *column);
void render_index(struct buf *out, const struct survey *survey, const struct schema_index *index);
void render_join(struct buf *out, const struct survey *survey, const struct schema_join *join);
void render_enum(struct buf *out, const struct schema_enum *type);

/* The function_categories entry, of the functions that are not in skip, by name. */
void render_functions(struct buf *out, const struct schema *schema, const struct map *skip);
