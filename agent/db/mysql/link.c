#include "agent/db/mysql/link.h"

#include "agent/db/watch.h"

#define KEEPALIVE_IDLE_S 60

static void on_socket(uv_poll_t *watch, int status, int events)
{
    struct my_link *link = watch->data;

    (void)events;
    /* libuv has stopped the watch, and the connector will read the socket's error itself. */
    if (status < 0)
        link->watched = 0;
    link->on_ready(link->ctx);
}

void my_link_open(struct my_link *link, uv_loop_t *loop, const struct my_connection *connection,
                  loop_cb on_ready, void *ctx)
{
    *link =
        (struct my_link){ *connection, .watched = UV_READABLE, .on_ready = on_ready, .ctx = ctx };
    link->watch = watch_new(loop, connection->fd, UV_READABLE, on_socket, link);
    /* Keeps idle connections alive through firewalls that forget them. */
    setsockopt(connection->fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){ KEEPALIVE_IDLE_S }, sizeof(int));
}

void my_link_query(struct my_link *link, struct str sql)
{
    link->call = MY_CALL_QUERY;
    link->sql = sql;
}

void my_link_reset(struct my_link *link)
{
    link->call = MY_CALL_RESET;
}

/* Starts or resumes the call. True if it has returned. */
static bool make_call(struct my_link *link, int *failed)
{
    MYSQL *mysql = link->connection.mysql;
    int ready = link->awaited;

    if (link->call == MY_CALL_FETCH)
        link->awaited = ready ? mysql_fetch_row_cont(&link->row, link->result, ready)
                              : mysql_fetch_row_start(&link->row, link->result);
    else if (link->call == MY_CALL_QUERY)
        link->awaited = ready ? mysql_real_query_cont(failed, mysql, ready)
                              : mysql_real_query_start(failed, mysql, link->sql.ptr, link->sql.len);
    else
        link->awaited = ready ? mysql_reset_connection_cont(failed, mysql, ready)
                              : mysql_reset_connection_start(failed, mysql);
    return !link->awaited;
}

static void watch_for(struct my_link *link, int events)
{
    if (link->watched != events)
        uv_poll_start(link->watch, events, on_socket);
    link->watched = events;
}

void my_link_pause(struct my_link *link)
{
    uv_poll_stop(link->watch);
    link->watched = 0;
}

enum my_event my_link_next(struct my_link *link)
{
    MYSQL *mysql = link->connection.mysql;
    int failed = 0;

    if (!make_call(link, &failed)) {
        watch_for(link, link->awaited & MYSQL_WAIT_WRITE ? UV_WRITABLE : UV_READABLE);
        return MY_WAITING;
    }
    if (link->call == MY_CALL_FETCH && link->row)
        return MY_ROW;
    if (link->call == MY_CALL_QUERY && !failed && mysql_field_count(mysql)) {
        link->result = mysql_use_result(mysql);
        link->call = MY_CALL_FETCH;
        return MY_COLUMNS;
    }
    mysql_free_result(link->result);
    link->result = NULL;
    link->call = MY_CALL_NONE;
    watch_for(link, UV_READABLE);
    return failed || mysql_errno(mysql) ? MY_FAILED : MY_DONE;
}

void my_link_close(struct my_link *link)
{
    int failed;

    if (!link->connection.mysql)
        return;
    watch_free(&link->watch);
    if (link->call != MY_CALL_NONE)
        shutdown(link->connection.fd, SHUT_RDWR);
    /* With the socket shut down, a suspended call returns, and so frees what it holds. */
    while (link->awaited)
        make_call(link, &failed);
    mysql_free_result(link->result);
    my_connection_close(&link->connection);
    *link = (struct my_link){ 0 };
}
