/* Writes parts of the catalog as compact text for a model, leaving out what is hidden. */
#pragma once

#include "catalog/revision.h"

/* A cautious estimate for English and identifiers: 3.5 bytes a token. */
#define TOKENS_TO_BYTES(tokens) ((size_t)(tokens)*7 / 2)

/* As SQL must spell it. */
void describe_name(struct buf *out, struct str name);
void describe_table_name(struct buf *out, const struct catalog_table *table);
/* On one line; past max bytes it ends in an ellipsis. */
void describe_prose(struct buf *out, struct str text, size_t max);

/* Each of these writes whole lines. Descriptions are cut at max_prose bytes. */
void describe_table_heading(struct buf *out, const struct catalog_table *table, size_t max_prose);
void describe_column(struct buf *out, const struct catalog_table *table,
                     const struct catalog_column *column, size_t max_prose);
/* Its keys of several columns, and its rules. */
void describe_table_notes(struct buf *out, const struct catalog_table *table, size_t max_prose);
void describe_relationship(struct buf *out, const struct catalog_relationship *relationship,
                           size_t max_prose);
void describe_query(struct buf *out, const struct catalog_query *query);
