/* An open connection on the loop, which runs one command at a time and never waits. */
#pragma once

#include "agent/db/mysql/dial.h"

enum my_event {
    MY_WAITING, /* Until on_ready. */
    MY_COLUMNS,
    MY_ROW,
    MY_DONE,
    MY_FAILED, /* The connector has the error. */
};

enum my_call {
    MY_CALL_NONE,
    MY_CALL_QUERY,
    MY_CALL_FETCH,
    MY_CALL_RESET,
};

/* A zeroed link is closed. */
struct my_link {
    struct my_connection connection;
    MYSQL_RES *result; /* From MY_COLUMNS on. */
    MYSQL_ROW row;     /* At MY_ROW. */

    /* Its own. */
    enum my_call call;
    int awaited; /* What the suspended call waits for; 0 if none is. */
    struct str sql;
    uv_poll_t *watch;
    int watched;
    loop_cb on_ready;
    void *ctx;
};

/* With no command under way, on_ready means that the server has hung up. */
void my_link_open(struct my_link *link, uv_loop_t *loop, const struct my_connection *connection,
                  loop_cb on_ready, void *ctx);
/* Leaves a running query to the server. */
void my_link_close(struct my_link *link);

/* These two choose the command that my_link_next then runs. The text is borrowed until it ends. */
void my_link_query(struct my_link *link, struct str sql);
/* Drops the session's variables, settings and locks. */
void my_link_reset(struct my_link *link);
/* No on_ready follows until my_link_next is called again. */
void my_link_pause(struct my_link *link);
enum my_event my_link_next(struct my_link *link);
