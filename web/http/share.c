/* The memory that a known client's requests and unread replies hold. */
#include "web/http/connection.h"

void share_recount(struct connection *connection)
{
    size_t held = connection->body.len + connection->held_by_handler +
                  (connection->dropped ? 0 : connection_queued(connection));

    if (connection->share)
        connection->share->held += held - connection->held;
    connection->held = held;
}

void share_set(struct connection *connection, struct http_share *share)
{
    if (connection->share)
        connection->share->held -= connection->held;
    connection->share = share;
    if (share)
        share->held += connection->held;
}

bool share_has_room(const struct http_share *share, size_t bytes)
{
    return !share || share->held + bytes <= share->max;
}

bool share_refuse(const struct http_share *share, struct err *err)
{
    err_set(err, ERR_RATE_LIMITED,
            "your open requests and unread replies would hold more than the limit of %zu MiB",
            share->max / MIB);
    err->retry_after_s = 1;
    return err_hint(err, "Send fewer large requests at once, and read their replies.");
}

bool http_count_against(struct http_exchange *exchange, struct http_share *share, struct err *err)
{
    share_set(connection_of(exchange), share);
    return share_has_room(share, 0) || share_refuse(share, err);
}

bool http_hold(struct http_exchange *exchange, size_t bytes, struct err *err)
{
    struct connection *connection = connection_of(exchange);

    if (!share_has_room(connection->share, bytes))
        return share_refuse(connection->share, err);
    connection->held_by_handler += bytes;
    share_recount(connection);
    return true;
}

void http_forget_body(struct http_exchange *exchange)
{
    struct connection *connection = connection_of(exchange);

    exchange->body = STR("");
    arena_free(&exchange->body_arena);
    buf_free(&connection->body);
    connection->held_by_handler = 0;
    share_recount(connection);
}
