/* What differs between the engines that may lie behind an MCP server. */
#pragma once

#include "agent/db/db.h"

#define REMOTE_DIALECT_COUNT 3

struct remote_dialect {
    const char *name;
    const char *default_schema; /* Where the engine cannot be asked. */
    /* Runs on this engine alone, and gives the columns of db_describe but the last. */
    const char *facts_sql;
};

/* By enum db_engine. */
extern const struct remote_dialect remote_dialects[REMOTE_DIALECT_COUNT];

/* NULL names the default. */
MUST_USE bool remote_dialect_find(const char *name, enum db_engine *engine, struct err *err);
/* The name, quoted if a query may have to. */
struct str remote_dialect_spell(struct arena *arena, enum db_engine engine, struct str name);
