#include "agent/store/connections.h"

#include "agent/store/topics.h"
#include "base/timestamp.h"

struct connection_job {
    struct store_job job;
    enum store_connection_change change;
    const struct store_connection *changed;
    struct store_connection *all;
    size_t count;
    store_connections_cb done;
};

static bool list(struct store_job *job, struct db_blocking *db)
{
    struct connection_job *op = (struct connection_job *)job;
    const struct db_rows *rows = store_query(
        job, db,
        "SELECT name, sealed, updated_by, updated_at FROM connections ORDER BY created_at, name",
        NULL);

    for (size_t i = 0; rows && i < rows->row_count; i++)
        *ARENA_PUSH(&job->arena, op->all, op->count) =
            (struct store_connection){ db_cell(rows, i, 0), db_cell(rows, i, 1),
                                       db_cell(rows, i, 2), db_cell(rows, i, 3) };
    return rows != NULL;
}

static bool change_one(struct store_job *job, struct db_blocking *db)
{
    static const char *const statements[] = {
        [STORE_CONNECTION_ADD] =
            "INSERT INTO connections (name, sealed, updated_by, updated_at, created_at)"
            " VALUES ($1, $2, $3, $4, $4) ON CONFLICT DO NOTHING RETURNING name",
        [STORE_CONNECTION_REPLACE] = "UPDATE connections SET sealed = $2, updated_by = $3,"
                                     " updated_at = $4 WHERE name = $1 RETURNING name",
        [STORE_CONNECTION_DELETE] = "DELETE FROM connections WHERE name = $1 RETURNING name",
    };
    struct connection_job *op = (struct connection_job *)job;
    struct str name = op->changed->name;
    const struct db_rows *rows =
        store_query(job, db, statements[op->change],
                    (struct str[]){ name, op->changed->sealed, op->changed->updated_by,
                                    timestamp_in(&job->arena, 0) });

    if (!rows)
        return false;
    if (!rows->row_count && op->change == STORE_CONNECTION_ADD) {
        err_set(&job->err, ERR_CONFLICT, "there is already a source called \"%.*s\"",
                STR_ARG(name));
        return err_hint(&job->err, "Choose another name, or replace that one's credential.");
    }
    if (!rows->row_count)
        return err_set(&job->err, ERR_NOT_FOUND, "there is no connection called \"%.*s\"",
                       STR_ARG(name));
    if (!list(job, db))
        return false;
    if (op->change == STORE_CONNECTION_ADD && op->count > STORE_MAX_CONNECTIONS) {
        err_set(&job->err, ERR_CONFLICT, "there are already %d connections", STORE_MAX_CONNECTIONS);
        return err_hint(&job->err, "Remove one first.");
    }
    return store_announce(job, db, STORE_CONNECTIONS_TOPIC);
}

static void finish(struct store_job *job, const struct err *err)
{
    struct connection_job *op = (struct connection_job *)job;

    op->done(job->ctx, op->all, op->count, err);
}

static void submit(struct store *store, struct connection_job *op, store_connections_cb done,
                   void *ctx)
{
    op->job = (struct store_job){ .writes = op->changed != NULL,
                                  .run = op->changed ? change_one : list,
                                  .finish = finish,
                                  .ctx = ctx };
    op->done = done;
    store_submit(store, &op->job);
}

void store_list_connections(struct store *store, store_connections_cb done, void *ctx)
{
    submit(store, NEW(struct connection_job), done, ctx);
}

void store_change_connection(struct store *store, enum store_connection_change change,
                             const struct store_connection *connection, store_connections_cb done,
                             void *ctx)
{
    struct connection_job *op = NEW(struct connection_job);

    op->change = change;
    op->changed = connection;
    submit(store, op, done, ctx);
}
