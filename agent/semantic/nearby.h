/* Finds the rows whose text is nearest in meaning to a query, among those that the asker can read.
 * Every value in the result comes through the gateway. */
#pragma once

#include "agent/semantic/semantic.h"
#include "agent/store/audit.h"

#define NEARBY_MAX_ROWS 100
#define NEARBY_MAX_TEXT (8 * KIB)

struct nearby_op;

struct nearby_request {
    struct source *source; /* As the asker sees it. */
    struct catalog *catalog;
    const struct actor *actor;
    struct str table, column, text;
    size_t count;
    struct catalog_texts shown; /* Columns to return beside that one; none for all. */
    bool is_private;
};

/* Copies the list of columns, and borrows the rest until it calls back. Writes the audit. */
struct nearby_op *nearby_start(struct semantic *semantic, const struct nearby_request *request,
                               sql_cb done, void *ctx);
void nearby_cancel(struct nearby_op *op);
