/* A result's lines of CSV. Private to agent/export. */
#pragma once

#include "agent/db/rows.h"
#include "base/buf.h"

void csv_add_heading(struct buf *out, const struct db_rows *rows);
void csv_add_rows(struct buf *out, const struct db_rows *rows);
