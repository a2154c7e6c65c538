/* Tells from their names and input schemas which of a server's tools list tables, describe one and
 * run a query, and writes the calls to them. Pure. */
#pragma once

#include "agent/db/db.h"
#include "agent/net/mcp_client.h"

enum remote_job {
    REMOTE_LIST,
    REMOTE_DESCRIBE,
    REMOTE_QUERY,
    REMOTE_JOB_COUNT,
};

/* What a parameter is for. */
enum remote_role {
    REMOTE_SQL,
    REMOTE_TABLE,
    REMOTE_SCHEMA,
    REMOTE_OBJECT_TYPE, /* Of a tool that searches for tables, views, columns or indexes. */
    REMOTE_DETAIL,
    REMOTE_CURSOR,
    REMOTE_LIMIT,
    REMOTE_ROLE_COUNT,
};

struct remote_tool {
    struct str name;
    const cJSON *parameters[REMOTE_ROLE_COUNT]; /* Members of its schema's properties, or NULL. */
    bool needs_schema;
};

/* The tools point into the definitions. */
MUST_USE bool remote_tools_choose(const cJSON *const *definitions, size_t count,
                                  const struct db_remote_config *settings,
                                  struct remote_tool tools[REMOTE_JOB_COUNT], struct err *err);

/* Whether the tool has that parameter, and lists this among its values. */
bool remote_tool_offers(const struct remote_tool *tool, enum remote_role role, const char *value);

/* Passes each value that is not empty and that the tool has a parameter for. The limit is lowered
 * to the most that the tool takes. */
struct mcp_client_request remote_tool_call(struct arena *arena, const struct remote_tool *tool,
                                           const struct str values[REMOTE_ROLE_COUNT],
                                           size_t limit);
/* Whether such a call gave as many items as the tool ever gives, with no way to ask for more. */
bool remote_tool_may_have_cut(const struct remote_tool *tool, size_t limit, const cJSON *items);
