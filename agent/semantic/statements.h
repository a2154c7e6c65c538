/* The statements that read a target through the gateway, in its engine's dialect. A row's key is
 * the SQL literals of its key columns, joined by commas. */
#pragma once

#include "agent/semantic/target.h"
#include "agent/semantic/vectors.h"

struct hit {
    const struct vector_row *row;
    float similarity;
};

/* The key of a row of one of the next two statements. */
struct str statement_read_key(struct arena *arena, const struct target *target,
                              const struct db_rows *rows, size_t row, size_t key_columns);
/* Selects the key columns, and the text if asked, of the rows after a key, which may be empty. */
void statement_page(struct buf *sql, const struct target *target, const struct catalog_texts *key,
                    bool with_text, struct str after, size_t limit);
/* Selects the key columns of those hits that the asker can see. */
void statement_visible(struct buf *sql, const struct target *target,
                       const struct catalog_texts *key, const struct hit *hits, size_t count);
/* Selects a row whose key holds a NULL. */
void statement_null_key(struct buf *sql, const struct target *target,
                        const struct catalog_texts *key);

/* These two select the columns and a similarity, nearest first. */
void statement_hits(struct buf *sql, const struct target *target, const struct catalog_texts *key,
                    const struct catalog_texts *columns, const struct hit *hits, size_t count);
/* An exact one passes over the table's approximate index. */
void statement_pgvector(struct buf *sql, const struct target *target,
                        const struct catalog_texts *columns, const struct vector_query *query,
                        size_t limit, bool exact);
