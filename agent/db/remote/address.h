/* An MCP source's URL and settings, checked. */
#pragma once

#include "agent/db/driver.h"
#include "agent/net/mcp_client.h"

struct remote_address {
    struct mcp_client_config client;
    struct db_remote_config settings; /* What is not set is NULL. */
};

/* Copies what it needs of the source's config, and sets the source's name and engine. */
MUST_USE bool remote_address_read(struct db_source *source, struct remote_address *address,
                                  struct err *err);
