/* One JSON-RPC message to an MCP server over HTTP, and its reply, whether that comes as JSON or as
 * a stream of events. Private to this module. */
#pragma once

#include "agent/net/exact_json.h"
#include "agent/net/net.h"

struct mcp_post;

struct mcp_post_reply {
    int status;
    bool is_stream;
    struct str session;   /* Mcp-Session-Id, or empty. */
    const cJSON *message; /* The response, as exact JSON; NULL if there was none. */
    const void *result;   /* Its result, or what study made of that. */
};

struct mcp_post_handlers {
    /* For each request that the server makes meanwhile. The session is that of the reply. */
    void (*on_request)(void *ctx, const cJSON *message, struct str session);
    void (*on_done)(void *ctx, const struct mcp_post_reply *reply, const struct err *err);
};

struct mcp_post_options {
    struct net_request request; /* Its body is copied. */
    uint64_t id;                /* That of the response to wait for; 0 for none. */
    size_t max_bytes;
    const char *server; /* How messages name it. Must outlive the operation. */
    const void *(*study)(struct arena *arena, const cJSON *result); /* See mcp_client_request. */
};

struct mcp_post *mcp_post_start(uv_loop_t *loop, struct net *net,
                                const struct mcp_post_options *options,
                                const struct mcp_post_handlers *handlers, void *ctx);
void mcp_post_cancel(struct mcp_post *post);
