/* The reverse proxies whose word is taken on who a client is. */
#pragma once

#include "web/http/exchange.h"

struct proxies;

/* The ranges are ASSAY_TRUSTED_PROXIES, and the header is ASSAY_PROXY_USER_HEADER, which is
 * borrowed. Either may be NULL. */
MUST_USE struct proxies *proxies_new(const char *ranges, const char *user_header, struct err *err);
void proxies_free(struct proxies *proxies);

/* The client's address as text; for IPv6 its /64, all of which one host may hold. */
struct str proxies_client_address(const struct proxies *proxies, struct http_exchange *http);
/* The name is empty unless a trusted proxy gave one. Fails if the request has two. */
MUST_USE bool proxies_user(const struct proxies *proxies, const struct http_exchange *http,
                           struct str *name, struct err *err);
