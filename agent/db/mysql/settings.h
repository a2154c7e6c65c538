/* The session's settings: read-only, bounded, and reading text as the guard does. */
#pragma once

#include "agent/db/db.h"

/* The zone is NULL for the server's own. */
void my_write_settings(struct buf *sql, bool is_mariadb, const struct db_limits *limits,
                       const char *time_zone);
