/* The result of a tool call. Private to agent/mcp. */
#pragma once

#include "agent/mcp/request.h"

/* Appends structured content, which is a JSON object, and a text. An empty text repeats the JSON,
 * for clients that read text alone. */
void mcp_put_content(struct mcp_request *request, struct str structured, struct str text);
/* Appends a failure that the client's model should read. */
void mcp_put_failure(struct mcp_request *request, struct str text);
/* Ends the request with such a failure. In private mode it leaves out what may quote rows. */
void mcp_fail_call(struct mcp_request *request, const struct err *err);

/* Appends a result as private mode shows it: no value from its rows. */
void mcp_write_private_result(struct buf *out, const struct sql_result *result, unsigned number);
