/* What the URLs of PostgreSQL and MySQL share, as people paste them. No error quotes a password.
 * Private to agent/db. */
#pragma once

#include "base/arena.h"
#include "base/err.h"

#define SERVER_URL_CONNECT_TIMEOUT_S 10

struct server_url {
    /* Set these two first. */
    const char *scheme;
    const char *parameter_letters; /* What the names of its parameters are made of. */

    struct str user, password;
    const char *rest; /* From the host on. */
};

/* The text is the URL after its scheme's colon. The credentials run to the last @ before the
 * parameters. */
MUST_USE bool server_url_split(struct arena *arena, struct str text, struct server_url *url,
                               struct err *err);
/* Whether a parameter's name may be shown. It may be the rest of a password with a bare & or ?. */
bool server_url_may_quote(const struct server_url *url);
/* False if a % stands for itself, in which case all do. */
bool server_url_is_encoded(struct str text);

/* The fault reads like "is malformed". Returns false. */
bool server_url_reject(const struct server_url *url, const char *fault, struct err *err);
/* Leaves the port as it is if the text is empty. */
MUST_USE bool server_url_read_port(const struct server_url *url, struct str text, unsigned *port,
                                   struct err *err);
/* Empty text and 0 give the default. */
MUST_USE bool server_url_read_timeout(struct str text, unsigned *seconds, struct err *err);
