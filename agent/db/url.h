/* The outline of a database's URL, whether a source's or the store's. */
#pragma once

#include "base/str.h"

struct db_url {
    struct str scheme; /* Without a client library's suffix, like +psycopg. Empty if it has none. */
    struct str address; /* What follows the colon. */
};

struct db_url db_url_split(const char *url);
bool db_url_is_postgres(struct db_url url);
bool db_url_is_sqlite(struct db_url url);
/* The file that an SQLite address names; may be empty. */
struct str db_url_file(struct str address);
