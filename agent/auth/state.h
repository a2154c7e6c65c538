/* Private to agent/auth. */
#pragma once

#include "agent/auth/auth.h"
#include "agent/auth/password.h"
#include "agent/auth/rate.h"
#include "agent/auth/secret.h"

#define MAX_NAME 128
#define ID_BYTES 12
#define TOKEN_PREFIX "assay_"

struct auth {
    struct auth_config config;
    struct directory *directory;
    struct hasher *hasher;
    struct rates *attempts;
    struct secret_digest operator_digest; /* Zeroed, it matches no token. */
    struct arena arena;
};

struct secret_digest auth_token_digest(struct str token);
/* The operator's sessions are digested with the token, so that they end when it is changed. */
struct secret_digest auth_session_digest(const struct auth *auth, bool is_operator,
                                         struct str secret);
/* In lower case. */
struct str auth_fold_name(struct arena *arena, struct str name);
