/* An HTTP client on the event loop. It reuses connections, speaks only http and https, follows no
 * redirect, and asks for no compression. It reads the proxy variables as curl does, but reaches
 * this machine directly. */
#pragma once

#include "base/loop.h"
#include "base/str.h"

struct address_policy;
struct net;
struct net_op;
struct net_head;

/* Loads nothing until the first request. */
struct net *net_new(uv_loop_t *loop);
/* A client for endpoints that were entered at run time: each URL, and each address about to be
 * connected to, must pass the policy. It shares no connection with another
 * client, and uses no proxy, which would hide the address. A NULL policy gives net_new's client. */
struct net *net_new_with_policy(uv_loop_t *loop, const struct address_policy *policy);
/* Call once every operation has called back; the last callback may do so. */
void net_close(struct net *net);

struct net_request {
    const char *method;
    const char *url;
    const char *const *headers; /* Each "Name: value", with no line break. */
    size_t header_count;
    /* Borrowed until on_done, or see net_head_follows_body. A NULL ptr sends none. */
    struct str body;
    /* The response comes in small pieces. A small buffer will do, and while they come fast, each
     * may wait 25 ms to be read with the next. */
    bool trickles;
    unsigned connect_timeout_ms;
    unsigned stall_timeout_ms; /* The longest silence from the server. */
    unsigned total_timeout_ms; /* 0 for none; under a policy, for ten minutes. */
};

enum net_fault {
    NET_CANCELLED,
    NET_NO_HOST,     /* The name does not resolve. */
    NET_UNREACHABLE, /* Refused, unroutable, or not connected in time. */
    NET_PROXY,
    NET_CERTIFICATE,
    NET_TLS,
    NET_NOT_HTTP,
    NET_STALLED,   /* Silent for too long. */
    NET_OVERDUE,   /* Past the total time limit. */
    NET_BROKEN,    /* Lost before the response was complete. */
    NET_FORBIDDEN, /* By the policy. The detail is its whole message, with the remedy. */
};

struct net_error {
    enum net_fault fault;
    const char *detail; /* Holds no URL or credential. */
};

/* All of these may start and cancel operations. Only on_done follows net_cancel. */
struct net_handlers {
    /* Once, before any of the body. */
    void (*on_head)(void *ctx, const struct net_head *head);
    void (*on_body)(void *ctx, struct str chunk);
    /* The error is NULL if a whole response arrived, whatever its status. */
    void (*on_done)(void *ctx, const struct net_error *error);
};

/* The handlers must outlive the operation. */
struct net_op *net_start(struct net *net, const struct net_request *request,
                         const struct net_handlers *handlers, void *ctx);
void net_cancel(struct net_op *op);

int net_head_status(const struct net_head *head);
/* True if the request's whole body has been sent, which is then no longer borrowed. */
bool net_head_follows_body(const struct net_head *head);
/* The name's case is ignored. Zeroed if absent; else NUL-terminated, and valid during on_head. */
struct str net_head_get(const struct net_head *head, const char *name);
