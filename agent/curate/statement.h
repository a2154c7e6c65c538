/* Just enough reading of SQL to prepare a catalog's queries for planning. The gateway judges them.
 */
#pragma once

#include "base/buf.h"

/* Takes the next statement off rest, without the comments around it or its semicolon. False if none
 * is left. */
bool statement_next(struct str *rest, struct str *statement);
/* As opposed to a fragment, like a WHERE clause. */
bool statement_is_query(struct str statement);
/* Appends it with NULL for each placeholder: '<name>', <name>, {{name}}, :name or $1. */
void statement_fill_placeholders(struct buf *out, struct str statement);
