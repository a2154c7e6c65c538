/* One request and its reply. */
#pragma once

#include "base/arena.h"
#include "base/err.h"
#include "base/loop.h"

struct http_field {
    struct str name;
    struct str value;
};

struct http_exchange {
    struct str method; /* HEAD reads as GET; its reply loses the body. */
    struct str path;   /* Still percent-encoded. */
    struct str query;
    struct http_field *headers;
    size_t header_count;
    size_t max_body; /* on_head sets this; it starts at 0. */
    struct str body;
    struct arena body_arena; /* For what is made from the body; see http_forget_body. */
    const char *caching;     /* The reply's Cache-Control; no-store unless the handler sets it. */
    uint64_t started_ns;     /* When its head had arrived, by uv_hrtime; 0 if it never did. */
    struct arena arena;      /* Lives until the exchange ends. */
    void *data;              /* The handler's own. */
};

/* ptr is NULL if absent. Query values are decoded. */
struct str http_header(const struct http_exchange *exchange, const char *name);
struct str http_cookie(const struct http_exchange *exchange, const char *name);
struct str http_query(struct http_exchange *exchange, const char *name);
/* Undoes percent-encoding. */
struct str http_decode(struct arena *arena, struct str encoded);

/* The bytes that one client's open requests and unread replies hold, on all its connections. */
struct http_share {
    size_t held, max;
};

/* For on_head, once it knows the client, which is then no longer dropped to make room for others.
 * The share must outlive the server. This and the next fail with ERR_RATE_LIMITED. */
MUST_USE bool http_count_against(struct http_exchange *exchange, struct http_share *share,
                                 struct err *err);
/* Counts memory that the handler is about to take in the body's arena. */
MUST_USE bool http_hold(struct http_exchange *exchange, size_t bytes, struct err *err);
/* Frees the body and its arena early, for a reply that takes long. */
void http_forget_body(struct http_exchange *exchange);

/* The other end of the connection, which may be a proxy. */
const struct sockaddr *http_peer(const struct http_exchange *exchange);

bool http_is_gone(const struct http_exchange *exchange);
/* Calls back at most once, if the client leaves before the exchange ends. */
void http_on_abort(struct http_exchange *exchange, loop_cb aborted, void *ctx);

/* The value must hold no line break. */
void http_add_header(struct http_exchange *exchange, const char *name, struct str value);

/* These three end the exchange. The type is NULL for an empty reply. */
void http_reply(struct http_exchange *exchange, int status, const char *type, struct str body);
/* A 200 reply that is not copied, however slowly it is read. The body must outlive the server. */
void http_reply_constant(struct http_exchange *exchange, const char *type, struct str body);
/* An error of load gets Retry-After. */
void http_reply_error(struct http_exchange *exchange, int status, const struct err *err);

/* A 200 reply of unknown length. A client that stops reading is dropped. */
void http_stream_begin(struct http_exchange *exchange, const char *type);
/* The same, when the length is known. */
void http_stream_begin_sized(struct http_exchange *exchange, const char *type, size_t size);
/* False under HTTP/1.0, where a reply of unknown length that is aborted looks like one that ended.
 */
bool http_shows_abort(const struct http_exchange *exchange);
void http_stream_write(struct http_exchange *exchange, struct str bytes);
/* Sends the last bytes, if any, and ends the exchange. */
void http_stream_end(struct http_exchange *exchange, struct str bytes);
/* Ends the exchange by dropping the connection, so that what was sent cannot look whole. */
void http_stream_abort(struct http_exchange *exchange);
/* Calls back once, when nothing is left queued or the client has gone. Do not end the exchange
 * before then. */
void http_on_drain(struct http_exchange *exchange, loop_cb drained, void *ctx);
