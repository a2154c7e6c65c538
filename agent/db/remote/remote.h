/* The driver for a database behind an MCP server. Besides SQL, which it hands to the server's query
 * tool, db_query takes the requests below, which it answers from the other tools. */
#pragma once

#include "agent/db/introspect_queries.h"

/* One row of two constants, without asking the server. */
#define REMOTE_ASK_NOTHING "!nothing"
/* The row of db_describe. */
#define REMOTE_ASK_FACTS "!facts"
/* The rows of the steps of introspection. */
#define REMOTE_ASK_TABLES "!tables"
#define REMOTE_ASK_COLUMNS "!columns"
#define REMOTE_ASK_INDEXES "!indexes"
#define REMOTE_ASK_FOREIGN_KEYS "!foreign keys"
/* Followed by a JSON array of {"schema", "name"}, as a statement wrote them. Gives a row for each
 * present column of each that exists, in order. */
#define REMOTE_ASK_ABOUT "!about "

enum remote_about_column {
    REMOTE_ABOUT_POSITION, /* In the array. */
    REMOTE_ABOUT_DEFAULT_SCHEMA,
    REMOTE_ABOUT_SCHEMA,
    REMOTE_ABOUT_TABLE,
    REMOTE_ABOUT_IS_VIEW,
    REMOTE_ABOUT_COLUMN,
};

extern const struct introspect_queries introspect_remote;
