/* Where an endpoint that was entered through the page or the API may lead: to public addresses, and
 * to what the operator has allowed. The operator's own settings are trusted, and have no policy.
 * Every refusal is ERR_FORBIDDEN, and quotes nothing of a URL but its host. */
#pragma once

#include "agent/net/address_class.h"
#include "base/err.h"

/* Immutable, so any thread may use it. */
struct address_policy;

/* The text is ASSAY_ALLOWED_HOSTS, or NULL: addresses, ranges like 10.0.0.0/8, and names like
 * db.internal or *.corp.example, separated by commas. Fails with ERR_INVALID. */
MUST_USE struct address_policy *address_policy_new(const char *allowed, struct err *err);
/* Shares it: each share is given back with address_policy_free. NULL stays NULL. */
struct address_policy *address_policy_share(const struct address_policy *policy);
void address_policy_free(struct address_policy *policy);

/* The check that counts: call it on each address that the host resolved to, and then connect to
 * that very address. A metadata address passes only if it is listed by itself. */
MUST_USE bool address_policy_check(const struct address_policy *policy, const char *host,
                                   const struct sockaddr *address, struct err *err);

/* These two refuse early what can be told without a look-up. */

/* Refuses an empty host, a Unix socket, and a forbidden address in any spelling. */
MUST_USE bool address_policy_check_host(const struct address_policy *policy, const char *host,
                                        struct err *err);
/* Requires https, no credentials and such a host. A malformed URL is ERR_INVALID. */
MUST_USE bool address_policy_check_url(const struct address_policy *policy, const char *url,
                                       struct err *err);
