/* A PostgreSQL URL, taken apart so that names can be resolved and hosts tried without blocking. */
#pragma once

#include "base/arena.h"
#include "base/err.h"

struct pg_option {
    const char *keyword;
    const char *value;
};

/* Any of the three may be empty, for libpq's default. */
struct pg_host {
    const char *name; /* Or the folder of a Unix socket. */
    const char *ip;
    const char *port;
};

struct pg_address {
    const struct address_policy *policy; /* Set before parsing; NULL if the URL is trusted. */
    struct pg_host *hosts;
    size_t host_count;
    struct pg_option *options; /* Everything else, the password included. */
    size_t option_count;
    const char *database;
    unsigned connect_timeout_s;
    bool prefer_standby;
};

/* The text is the URL after its scheme's colon. Errors never quote the password. */
MUST_USE bool pg_address_parse(struct arena *arena, struct str text, struct pg_address *address,
                               struct err *err);
