/* What each engine supplies to agent/db/blocking.h. */
#pragma once

#include "agent/db/blocking.h"

/* The first member of the engine's own struct, from NEW. */
struct db_blocking {
    const struct blocking_engine *engine;
    struct arena arena;
    struct str name;
    unsigned limit_s;
};

struct blocking_engine {
    size_t size;
    bool (*open)(struct db_blocking *db, struct str address, struct err *err);
    void (*close)(struct db_blocking *db);
    bool (*begin)(struct db_blocking *db, bool writes, struct err *err);
    bool (*end)(struct db_blocking *db, bool ok, struct err *err);
    bool (*run)(struct db_blocking *db, struct db_statement statement, struct db_rows **rows,
                struct err *err);
    bool (*script)(struct db_blocking *db, const char *sql, struct err *err);
    /* These are NULL where there is nothing to do. */
    bool (*flush)(struct db_blocking *db, struct err *err);
    bool (*lock)(struct db_blocking *db, struct str name, struct err *err);
    bool (*make_durable)(struct db_blocking *db, struct err *err);
};

extern const struct blocking_engine blocking_sqlite, blocking_postgres;
