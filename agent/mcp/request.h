/* One JSON-RPC request, and the methods that answer it. Private to agent/mcp. */
#pragma once

#include "agent/mcp/mcp.h"
#include "base/json_write.h"

enum rpc_code {
    RPC_RESOURCE_NOT_FOUND = -32002,
    RPC_HEADER_MISMATCH = -32020,
    RPC_UNSUPPORTED_VERSION = -32022,
    RPC_INVALID_REQUEST = -32600,
    RPC_UNKNOWN_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL_ERROR = -32603,
    RPC_PARSE_ERROR = -32700,
};

struct mcp_request {
    struct mcp_exchange *exchange;
    const struct mcp_caller *caller;
    struct arena *arena; /* The exchange's. */
    struct str id;       /* As JSON. */
    struct str method;
    const cJSON *params;
    bool is_modern; /* Of the generation with no handshake. */
    enum mcp_verdict verdict;
    /* The reply so far, ending in the open object of its result. */
    struct buf out;

    /* How to hasten what it now waits for. */
    loop_cb cancel;
    void *op;
    bool cancelled;
    bool withdrawn; /* By the client's own notification. */
    LIST_ENTRY(mcp_request) link;
};

/* Each request ends with one of these two, and may be gone after it. The data is JSON, or empty. */
void mcp_succeed(struct mcp_request *request);
void mcp_fail(struct mcp_request *request, enum rpc_code code, const struct err *err,
              struct str data);
/* Notes what the request waits for, and cancels that if the request already is. */
void mcp_await(struct mcp_request *request, loop_cb cancel, void *op);

/* Checks the request's generation and headers, and runs its method. */
void mcp_dispatch(struct mcp_request *request);
/* Appends the members that the generation adds to every result. */
void mcp_put_generation(struct mcp_request *request);

void mcp_list_tools(struct mcp_request *request);
void mcp_call_tool(struct mcp_request *request);
void mcp_list_resources(struct mcp_request *request);
void mcp_read_resource(struct mcp_request *request);
void mcp_list_prompts(struct mcp_request *request);
void mcp_get_prompt(struct mcp_request *request);
void mcp_complete(struct mcp_request *request);
/* Appends the member that orients a client's model. */
void mcp_put_instructions(struct mcp_request *request);

/* The sources within the caller's reach, for index 0, 1 and so on; ptr is NULL past the last. */
struct str mcp_source_at(const struct mcp_caller *caller, size_t index);
/* An empty name means the first within reach. */
struct source *mcp_find_source(const struct mcp_caller *caller, struct str name, struct err *err);

/* Some clients send null for what they leave out. */
static inline const cJSON *mcp_optional(const cJSON *object, const char *key)
{
    const cJSON *member = json_get(object, key);

    return cJSON_IsNull(member) ? NULL : member;
}

/* A viewer may only ask. */
static inline bool mcp_may_explore(const struct mcp_caller *caller)
{
    return caller->account->role >= ROLE_EDITOR;
}
