/* Who gives way when there are too many connections. Anyone can open one and say nothing, or say it
 * slowly, so such connections make room for new ones rather than keep them out. */
#include <sys/resource.h>

#include "web/http/connection.h"

#define MAX_CONNECTIONS 20000
/* Each may hold a head, and a little of a body. */
#define MAX_STRANGERS 1024
/* For the store, the databases and the helpers. */
#define RESERVED_FILES 64

static enum standing standing_of(const struct connection *connection)
{
    if (connection->dropped)
        return GONE;
    if (connection->state == LINGERING ||
        (connection->state == AWAITING_HEAD && !connection->input.len))
        return IDLE;
    return connection->state == HANDLING || connection->share ? SERVED : STRANGER;
}

/* False if there is none. */
static bool drop_oldest(struct http_server *server, enum standing standing)
{
    struct connection *oldest = TAILQ_FIRST(&server->crowds[standing].members);

    if (oldest)
        connection_drop(oldest);
    return oldest != NULL;
}

static void join(struct connection *connection, enum standing standing)
{
    struct crowd *crowd = &connection->server->crowds[standing];

    connection->standing = standing;
    TAILQ_INSERT_TAIL(&crowd->members, connection, link);
    crowd->count++;
}

void crowd_leave(struct connection *connection)
{
    struct crowd *crowd = &connection->server->crowds[connection->standing];

    TAILQ_REMOVE(&crowd->members, connection, link);
    crowd->count--;
}

void crowd_update(struct connection *connection)
{
    enum standing standing = standing_of(connection);

    if (standing == connection->standing)
        return;
    if (standing == STRANGER && connection->server->crowds[STRANGER].count == MAX_STRANGERS)
        drop_oldest(connection->server, STRANGER);
    crowd_leave(connection);
    join(connection, standing);
}

/* A turn holds a second socket, to the model. */
static size_t connection_limit(void)
{
    struct rlimit files = { RLIM_INFINITY, RLIM_INFINITY };

    getrlimit(RLIMIT_NOFILE, &files);
    return min_size(MAX_CONNECTIONS,
                    (max_size(files.rlim_cur, RESERVED_FILES + 2) - RESERVED_FILES) / 2);
}

static size_t open_count(const struct http_server *server)
{
    return server->crowds[IDLE].count + server->crowds[STRANGER].count +
           server->crowds[SERVED].count;
}

bool crowd_admit(struct connection *connection, struct err *err)
{
    struct http_server *server = connection->server;
    size_t limit = connection_limit();
    bool has_room = true;

    while (has_room && open_count(server) >= limit)
        has_room = drop_oldest(server, IDLE) || drop_oldest(server, STRANGER);
    join(connection, IDLE);
    if (has_room)
        return true;
    err_set(err, ERR_BUSY, "the server is at its limit of %zu connections", limit);
    return limit < MAX_CONNECTIONS &&
           err_hint(err, "Its limit on open files (ulimit -n) allows no more.");
}
