/* A rig whose database lies behind an MCP server, which is built on the official SDK. */
#pragma once

/* For cmocka. Needs Node 22 on the PATH, as under scripts/with-postgres. */
int remote_rig_set_up(void **state);
int remote_rig_tear_down(void **state);
