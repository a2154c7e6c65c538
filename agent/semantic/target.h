/* A column that is searched by meaning, as a source's catalog describes it. */
#pragma once

#include "agent/source/source.h"
#include "agent/store/indexes.h"

/* It borrows from the source and the catalog. */
struct target {
    const struct source *source;
    const struct catalog_table *table;
    const struct catalog_column *column;
};

/* Takes the names as a person or a model writes them. What is hidden is not found. A pgvector
 * column stands for the column whose embeddings it holds. */
MUST_USE bool target_find(struct target *target, const struct source *source,
                          const struct catalog *catalog, struct str table, struct str column,
                          struct err *err);
/* False if the index is of another source, or of something that is hidden or gone. */
bool target_of_index(struct target *target, const struct source *source,
                     const struct catalog *catalog, const struct store_index *index);

/* With no table, that of the source's catalog. */
struct index_subject target_subject(const struct target *target);
/* The columns that identify a row; NULL, with an error, if no visible ones do. */
const struct catalog_texts *target_key(const struct target *target, struct err *err);
/* What an index records of that key. The source's facts must be known. */
struct str target_key_stamp(struct arena *arena, const struct target *target,
                            const struct catalog_texts *key);
MUST_USE bool target_key_fits(struct str stamp, const struct store_index *index, struct err *err);
/* Completes an error whose message says what is amiss, as in "was built with…". Returns false. */
bool target_reject_index(const struct store_index *index, struct err *err);
/* Appends TABLE.COLUMN. */
void target_write_name(struct buf *out, const struct target *target);
/* Whether the catalog names a pgvector column for it, and hides neither. */
bool target_has_pgvector(const struct target *target);
