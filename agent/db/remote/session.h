/* One place in the pool: a client of its own, what it has learned of the server, and the request
 * that it is taking through as many calls as that needs. */
#pragma once

#include "agent/db/remote/address.h"
#include "agent/db/remote/structure.h"
#include "agent/db/remote/tools.h"

/* Tools and tables come in pages, and a server may never stop turning them. */
#define REMOTE_MAX_PAGES 100

struct remote_session;

/* One of the two is NULL. A failure that the tool itself reports is ERR_SQL. */
typedef void (*remote_step)(struct remote_session *session, const struct remote_payload *payload,
                            const struct err *err);

/* All of this is forgotten when the request ends. */
struct remote_task {
    const struct db_request *request;
    uint64_t deadline;
    unsigned limit_ms;              /* The limit that the current call would run into. */
    const struct remote_tool *tool; /* Of the current call. */
    size_t item_limit;
    remote_step next;
    unsigned pages;
    unsigned probes;
    struct collector collector;
    struct arena arena;
    /* For a request about the structure. */
    remote_writer write;
    bool listing_views;
    const cJSON *wanted; /* The next that was asked about, if it is not about all. */
    size_t wanted_count;
    bool about_all;
    size_t described_items; /* Of the current table. */
    struct remote_subject subject;
};

struct remote_session {
    struct db_slot slot;
    struct mcp_client *client;
    struct arena learned; /* Holds the definitions and the facts. */
    const cJSON **definitions;
    size_t definition_count, definition_bytes;
    struct remote_tool tools[REMOTE_JOB_COUNT];
    struct str facts[DB_DESCRIBE_EXCESS_RIGHTS + 1];
    bool is_acquainted; /* The tools are chosen and the facts known. */
    bool is_postgres;   /* See postgres.h. */
    struct remote_listing listing;
    uint64_t listing_expires_at;
    struct remote_task task;
    struct arena scratch; /* For one call and its reply. */
};

/* Each step ends in one of these. */
void remote_call(struct remote_session *session, enum remote_job job,
                 const struct str values[REMOTE_ROLE_COUNT], size_t limit, remote_step next);
/* Calls on_page with the result of tools/list. */
void remote_ask_for_tools(struct remote_session *session, struct str cursor, mcp_client_cb on_page);
/* With the rows in the task's collector. */
void remote_succeed(struct remote_session *session);
void remote_fail(struct remote_session *session, const struct err *failure);
/* Ends a statement with the rows of its reply, unless it failed. */
void remote_deliver(struct remote_session *session, const struct remote_payload *payload,
                    const struct err *failure);
/* In explore.c: for a failure that the statement which waits for the structure is not to blame for.
 */
void remote_fail_exploring(struct remote_session *session, enum remote_job job,
                           const struct err *failure);

/* Counts a further page; false once there have been too many. */
MUST_USE bool remote_turn_page(struct remote_session *session, struct err *err);

/* Takes up the request, once the session is acquainted with the server. */
void remote_serve(struct remote_session *session);
/* In acquaint.c: chooses the tools and learns the facts, then serves. */
void remote_acquaint(struct remote_session *session);
/* In explore.c: serves a request about the structure. False if it is not one. */
MUST_USE bool remote_explore(struct remote_session *session);
void remote_forget_listing(struct remote_session *session);
