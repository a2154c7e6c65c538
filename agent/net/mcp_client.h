/* An MCP client over streamable HTTP, for the stateless protocol and for the revisions with a
 * handshake. It finds out which the server speaks at the first request, and makes one at a time. */
#pragma once

#include "agent/net/exact_json.h"
#include "base/loop.h"

struct address_policy;
struct mcp_client;

/* All of it is copied. */
struct mcp_client_config {
    const char *url;
    const char *token;                   /* Visible ASCII, or NULL. */
    const char *server;                  /* How messages name it, like "the MCP server at HOST". */
    const struct address_policy *policy; /* NULL if the URL is trusted. */
};

/* An argument that the tool's schema marks with x-mcp-header. */
struct mcp_client_header {
    struct str name; /* An HTTP token. */
    struct str value;
};

/* Borrowed until the callback. */
struct mcp_client_request {
    const char *method;
    struct str tool;    /* For tools/call. */
    struct str members; /* The other members of params, as JSON without braces. */
    const struct mcp_client_header *headers;
    size_t header_count;
    size_t max_bytes;  /* Of the reply. No more than 16 MiB is ever read. */
    uint64_t deadline; /* As uv_now; it covers any handshake too. */
    /* Optional: makes the callback's result from the server's. It may run off the loop. */
    const void *(*study)(struct arena *arena, const cJSON *result);
};

/* The result is exact JSON, or what study made of it. Errors: ERR_INVALID if the server turned the
 * request itself down; ERR_TIMEOUT, ERR_TOO_LARGE, ERR_FORBIDDEN, ERR_UNAVAILABLE. They may quote
 * the server. */
typedef void (*mcp_client_cb)(void *ctx, const void *result, const struct err *err);

struct mcp_client *mcp_client_new(uv_loop_t *loop, const struct mcp_client_config *config);
void mcp_client_ask(struct mcp_client *client, const struct mcp_client_request *request,
                    mcp_client_cb done, void *ctx);
/* At any time, even from the callback, and no callback follows. Tells the server to drop an
 * unanswered request and the session, which keeps the loop alive for a moment. */
void mcp_client_close(struct mcp_client *client);
