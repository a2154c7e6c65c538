/* The parts of an http or https URL, read as the client will read them. */
#pragma once

#include "base/arena.h"

/* Each is NUL-terminated, and empty where the URL has none. */
struct url {
    struct str scheme;
    struct str user;
    struct str password;
    struct str plain_password; /* Percent-decoded. */
    struct str host;
    struct str port;
    struct str path;
    struct str query;
};

/* False for a malformed URL or another scheme. */
MUST_USE bool url_parse(struct arena *arena, const char *text, struct url *url);
/* The whole URL, to connect to. */
struct str url_whole(struct arena *arena, const struct url *url);
/* Without the credentials and the query, to show. */
struct str url_shown(struct arena *arena, const struct url *url);
