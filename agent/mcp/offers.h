/* The tools as an MCP client sees them. Private to agent/mcp. */
#pragma once

#include "agent/mcp/request.h"

#define MCP_ASK "ask"
#define MCP_CHART "generateChart"
#define MCP_SEARCH "searchCatalog"

unsigned mcp_tool_policy(const struct mcp_caller *caller);
/* ERR_FORBIDDEN if the account's role rules the tool out; ERR_NOT_FOUND if it is not offered. */
MUST_USE bool mcp_check_tool(const struct mcp_caller *caller, struct str name, struct err *err);

/* Runs a turn for a call of MCP_ASK. */
void mcp_ask(struct mcp_request *request, const cJSON *arguments, struct str source);
