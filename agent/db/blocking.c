#include "agent/db/blocking_engine.h"
#include "agent/db/url.h"

struct db_blocking *db_blocking_open(const char *url, struct err *err)
{
    struct db_url parts = db_url_split(url);
    const struct blocking_engine *engine =
        db_url_is_postgres(parts) ? &blocking_postgres : &blocking_sqlite;

    if (engine == &blocking_sqlite &&
        !(db_url_is_sqlite(parts) && db_url_file(parts.address).len)) {
        err_set(err, ERR_INVALID,
                "ASSAY_STORE names neither an SQLite file nor a PostgreSQL database");
        err_hint(err, "Write sqlite:PATH or postgres://USER:PASSWORD@HOST/DATABASE.");
        return NULL;
    }

    struct db_blocking *db = mem_zalloc(engine->size);
    db->engine = engine;
    if (engine->open(db, parts.address, err))
        return db;
    db_blocking_close(db);
    return NULL;
}

void db_blocking_close(struct db_blocking *db)
{
    if (!db)
        return;
    db->engine->close(db);
    arena_free(&db->arena);
    free(db);
}

const char *db_blocking_name(const struct db_blocking *db)
{
    return db->name.ptr;
}

bool db_blocking_is_postgres(const struct db_blocking *db)
{
    return db->engine == &blocking_postgres;
}

void db_blocking_set_limit(struct db_blocking *db, unsigned seconds)
{
    db->limit_s = seconds;
}

bool db_blocking_begin(struct db_blocking *db, bool writes, struct err *err)
{
    return db->engine->begin(db, writes, err);
}

bool db_blocking_end(struct db_blocking *db, bool ok, struct err *err)
{
    return db->engine->end(db, ok, err);
}

bool db_blocking_run(struct db_blocking *db, struct db_statement statement, struct db_rows **rows,
                     struct err *err)
{
    return db->engine->run(db, statement, rows, err);
}

bool db_blocking_script(struct db_blocking *db, const char *sql, struct err *err)
{
    return db->engine->script(db, sql, err);
}

bool db_blocking_flush(struct db_blocking *db, struct err *err)
{
    return !db->engine->flush || db->engine->flush(db, err);
}

bool db_blocking_lock(struct db_blocking *db, struct str name, struct err *err)
{
    return !db->engine->lock || db->engine->lock(db, name, err);
}

bool db_blocking_make_durable(struct db_blocking *db, struct err *err)
{
    return !db->engine->make_durable || db->engine->make_durable(db, err);
}
