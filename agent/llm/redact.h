/* Makes a server's words safe to show. Private to this module. */
#pragma once

#include "agent/llm/endpoint.h"

/* Appends text as one short line, without the endpoint's secrets or long pieces of them. */
void redact_add(struct buf *out, const struct endpoint *endpoint, struct str text);
