/* An MCP server for both generations of the protocol. It knows no transport and keeps no session:
 * any request may come first. */
#pragma once

#include <sys/queue.h>

#include "agent/turn/turn.h"

#define MCP_MAX_MESSAGE (1 * MIB)

struct mcp_exchange;

/* The requests in flight, for a cancellation to find. A zeroed one is ready. */
struct mcp {
    LIST_HEAD(, mcp_request) requests;
};

/* What a transport with headers says of a message. A ptr is NULL if that header is absent. */
struct mcp_headers {
    struct str version;
    struct str method;
    struct str name;
};

struct mcp_caller {
    const struct agent *agent;
    const struct account *account;
    struct str source;                 /* The only one that it means to use; may be empty. */
    struct str page_url;               /* Where people find the page, with no slash at the end. */
    const struct mcp_headers *headers; /* NULL on a transport that has none. */
};

enum mcp_verdict {
    MCP_ANSWERED, /* With a result, or with the method's own error. */
    MCP_SILENT,   /* There is nothing to send. */
    MCP_MALFORMED,
    MCP_UNKNOWN_METHOD,
};

/* The reply is one line of JSON, without its line break. */
typedef void (*mcp_cb)(void *ctx, enum mcp_verdict verdict, struct str reply);

/* Answers one message, which it copies. The caller must last until the callback. */
struct mcp_exchange *mcp_start(struct mcp *mcp, const struct mcp_caller *caller, struct str message,
                               mcp_cb done, void *ctx);
/* Ends its queries and turns. */
void mcp_cancel(struct mcp_exchange *exchange);
/* The same for every exchange. */
void mcp_cancel_all(struct mcp *mcp);

/* Appends the reply to a message that the transport itself turns away. */
void mcp_write_refusal(struct buf *out, const struct err *err);
