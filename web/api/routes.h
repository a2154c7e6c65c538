/* What the routes share. Private to web/api. */
#pragma once

#include <sys/queue.h>

#include "agent/mcp/mcp.h"
#include "agent/source/probe.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/map.h"
#include "web/api/api.h"
#include "web/http/server.h"

/* Work of which only so much may be under way. */
enum place {
    PLACE_EXPORT,
    PLACE_DRIFT_CHECK,
    PLACE_INQUIRY,
    PLACE_COUNT,
};

/* One account's. */
struct tally {
    struct http_share memory;
    unsigned places[PLACE_COUNT];
};

struct api {
    struct api_config config;
    struct http_server *server;
    LIST_HEAD(live_turns, live_turn) turns[1024]; /* By the hash of their chats' ids. */
    size_t turn_count;
    unsigned places[PLACE_COUNT];
    struct map tallies; /* By account id. */
    struct arena arena;
    struct mcp mcp;
    loop_cb closed; /* Set while closing. */
    void *closed_ctx;
};

/* Lives in its exchange's arena, so it is gone once a reply is sent. */
struct api_call {
    struct api *api;
    struct http_exchange *http;
    const struct route *route;
    const struct account *account; /* NULL on a route that anyone may call. */
    struct proof proof;
    uint64_t accounts_generation; /* When the proof was checked. */
    struct str credential;        /* The digest of its token or session; empty for none. */
    bool awaits_own_turn;
    struct actor actor;
    struct source *source; /* As the account sees it, on routes that use one. */
    struct str parameter;  /* What the route's wildcard stood for, decoded. */
    const cJSON *body;     /* An object, on routes that take JSON. */
};

#define SMALL_BODY (4 * KIB)

enum access {
    ANYONE,
    VIEWERS,
    EDITORS,
    ADMINISTRATORS,
};

struct route {
    const char *method;
    const char *pattern;
    void (*handle)(struct api_call *call);
    enum access access;
    size_t max_json;  /* 0 if it takes no JSON. */
    size_t max_bytes; /* Of a body that is not JSON. */
    bool uses_source;
};

extern const struct route api_routes[];
extern const size_t api_route_count;

/* Fails unless the path and the query decode to text, which any store can be asked about. */
MUST_USE bool api_check_target(struct http_exchange *http, struct err *err);
/* Fills in the call's body. */
MUST_USE bool api_read_body(struct api_call *call, struct err *err);
/* For a call that will last, and has no more use for it. */
void api_forget_body(struct api_call *call);
/* A member that is one short line of text. If it is absent, the label is left as it is. */
MUST_USE bool api_read_label(const cJSON *body, const char *key, struct str *label,
                             struct err *err);

struct tally *api_tally(const struct api_call *call);
MUST_USE bool api_take_place(struct api_call *call, enum place place, struct err *err);
void api_leave_place(struct api_call *call, enum place place);

/* The source that the body or the query names; empty if neither does. */
struct str api_source_name(struct api_call *call);

/* The chat that the path names. */
static inline struct store_chat_key api_chat_key(const struct api_call *call)
{
    return (struct store_chat_key){ call->parameter, call->account->id };
}

/* A query parameter from 0 to max, left as it is if absent. If it is bad, replies and returns
 * false. */
MUST_USE bool api_number_parameter(struct api_call *call, const char *name, uint64_t max,
                                   uint64_t *value);

void api_reply_error(struct api_call *call, const struct err *err);
/* Replies with the error, or else with the JSON. Frees json either way. */
void api_reply(struct api_call *call, struct buf *json, const struct err *err);
/* Replies with the error, or else with 204. */
void api_reply_empty(struct api_call *call, const struct err *err);
/* Audits the statement, and replies with its result or its error. */
void api_reply_result(struct api_call *call, struct str sql, const struct sql_result *result,
                      const struct err *err);
/* A required string member of the body. If it is missing, replies and returns false. */
MUST_USE bool api_text_field(struct api_call *call, const char *name, struct str *value);

/* Cancels the operation if the client leaves. Its callback must reply at once. */
void api_cancel_on_abort(struct api_call *call, struct source_op *op);
/* Calls reply, with the call as its ctx, once the source has what is needed or cannot get it. */
void api_with_source(struct api_call *call, enum source_need need, source_cb reply);

/* Calls reply, with the call as its ctx, once the account's sources have been tested. */
void api_probe(struct api_call *call, const struct account *account, probe_cb reply);
/* Appends the members name, engine, database, demo, ok and error. */
void api_put_finding(struct buf *out, const struct probe_finding *finding);
/* Appends the members path, line and column. */
void api_put_place(struct buf *out, const struct problem *problem);

/* Counts the reply, and logs it if that is wanted. */
void api_note_reply(void *ctx, struct http_exchange *http, int status);

/* Each ends its call with one reply, now or later. */
void route_healthz(struct api_call *call);
void route_status(struct api_call *call);
void route_suggestions(struct api_call *call);
void route_chat(struct api_call *call);
void route_chat_resume(struct api_call *call);
void route_chat_stop(struct api_call *call);
void route_ask(struct api_call *call);
void route_list_chats(struct api_call *call);
void route_read_chat(struct api_call *call);
void route_change_chat(struct api_call *call);
void route_chat_feedback(struct api_call *call);
void route_delete_chat(struct api_call *call);
void route_search(struct api_call *call);
void route_sql(struct api_call *call);
void route_export(struct api_call *call);
void route_list_files(struct api_call *call);
void route_read_file(struct api_call *call);
void route_write_file(struct api_call *call);
void route_delete_file(struct api_call *call);
void route_read_edit(struct api_call *call);
void route_discard_edit(struct api_call *call);
void route_export_catalog(struct api_call *call);
void route_list_connections(struct api_call *call);
void route_add_connection(struct api_call *call);
void route_test_connection(struct api_call *call);
void route_replace_connection(struct api_call *call);
void route_delete_connection(struct api_call *call);
void route_test_model(struct api_call *call);
void route_setup(struct api_call *call);
void route_save_query(struct api_call *call);
void route_audit(struct api_call *call);
void route_export_audit(struct api_call *call);
void route_mcp(struct api_call *call);
void route_metrics(struct api_call *call);
void route_openapi(struct api_call *call);
void route_page(struct api_call *call);
