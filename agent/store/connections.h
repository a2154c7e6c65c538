/* The sources that were added at run time. */
#pragma once

#include "agent/store/store.h"

#define STORE_CONNECTIONS_TOPIC "connections"
#define STORE_MAX_CONNECTIONS 200

struct store_connection {
    struct str name;
    struct str sealed; /* Its URL and token, which the store cannot read. */
    struct str updated_by, updated_at;
};

typedef void (*store_connections_cb)(void *ctx, const struct store_connection *connections,
                                     size_t count, const struct err *err);

enum store_connection_change {
    STORE_CONNECTION_ADD,     /* ERR_CONFLICT if the name is taken. */
    STORE_CONNECTION_REPLACE, /* This and the next are ERR_NOT_FOUND if it is not. */
    STORE_CONNECTION_DELETE,
};

/* Both call back with all that there are, oldest first. */
void store_list_connections(struct store *store, store_connections_cb done, void *ctx);
void store_change_connection(struct store *store, enum store_connection_change change,
                             const struct store_connection *connection, store_connections_cb done,
                             void *ctx);
