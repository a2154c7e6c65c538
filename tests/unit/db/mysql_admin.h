/* A scratch database on the server of scripts/with-mariadb, and root's connection to it. */
#pragma once

#include "base/arena.h"

struct mysql_admin {
    struct st_mysql *connection; /* NULL until it is opened. */
    const char *database;
    const char *place; /* HOST:PORT */
    const char *url;
    unsigned port;
    bool is_mariadb;
};

extern struct mysql_admin mysql_admin;

/* What it gives lives in the arena. */
void mysql_admin_open(struct arena *arena);
void mysql_admin_close(void);
/* Runs statements, in which "x" is a name and || joins text. Gives the last first cell, or "". */
const char *mysql_admin_run(const char *sql);
