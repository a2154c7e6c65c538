/* Bytes as every engine shows them here, which is how PostgreSQL does: \x00ff. */
#pragma once

#include "base/buf.h"

void db_write_hex(struct buf *out, struct str bytes);
