/* A MySQL URL, with its parameters in the spellings of the usual clients. */
#pragma once

#include "base/arena.h"
#include "base/err.h"

struct address_policy;

/* From the weakest up. */
enum my_tls {
    MY_TLS_UNSAID, /* Preferred, but on this machine only if the server insists. */
    MY_TLS_DISABLED,
    MY_TLS_PREFERRED,
    MY_TLS_REQUIRED,
    MY_TLS_VERIFY_CA,
    MY_TLS_VERIFY_IDENTITY,
};

enum my_text {
    MY_HOST,
    MY_USER,
    MY_PASSWORD,
    MY_DATABASE,
    MY_SOCKET, /* From here on, paths. */
    MY_CA,
    MY_CA_FOLDER,
    MY_CERTIFICATE,
    MY_KEY,
    MY_TEXT_COUNT,
};

struct my_address {
    const char *texts[MY_TEXT_COUNT]; /* NULL if not given; the first three never are. */
    unsigned port;
    unsigned connect_timeout_s;
    enum my_tls tls;
    const struct address_policy *policy; /* NULL if the address is trusted. */
};

/* The text is the URL after its scheme's colon. Errors never quote the password. */
MUST_USE bool my_address_parse(struct arena *arena, struct str text,
                               const struct address_policy *policy, struct my_address *address,
                               struct err *err);
struct my_address my_address_copy(struct arena *arena, const struct my_address *address);
