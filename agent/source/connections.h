/* Keeps the sources that administrators add at run time in step with the store. */
#pragma once

#include "agent/source/sources.h"
#include "agent/source/vault.h"
#include "agent/store/connections.h"

/* What an administrator enters. Text that was not given is NULL. */
struct connection {
    const char *name; /* NULL for one that is only being tested. */
    const char *url;
    const char *token, *dialect; /* Of a remote MCP server. */
};

struct connections_config {
    uv_loop_t *loop;
    struct store *store;
    struct vault vault;
    const char *only; /* If set, the one name that is wanted. */
    bool follows;     /* It takes up changes that others make. */
    /* Applies the service's settings and its policy on addresses and paths. */
    struct source *(*open)(void *ctx, const struct connection *connection, struct err *err);
    void *ctx;
};

/* The sources take it over. Calls back once what the store holds now is among them. */
void connections_start(struct sources *sources, const struct connections_config *config,
                       store_cb ready, void *ctx);
/* For sources_close. */
void connections_close(struct connections *connections);

/* NULL unless the source of this name was added at run time. It lasts until the loop next runs. */
const struct store_connection *connections_find(const struct connections *connections,
                                                struct str name);
/* A source that is not among the others. The caller closes it. */
MUST_USE struct source *connections_try(struct connections *connections,
                                        const struct connection *connection, struct err *err);
/* Fails if the change could not be made to a source of this name. */
MUST_USE bool connections_check_change(const struct connections *connections,
                                       enum store_connection_change change, struct str name,
                                       struct err *err);
/* Calls back once the change is stored, and in force here. It cannot be cancelled. */
void connections_change(struct connections *connections, enum store_connection_change change,
                        const struct connection *connection, struct str by, store_cb done,
                        void *ctx);
