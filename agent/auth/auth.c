#include "agent/auth/auth.h"

#include <ctype.h>
#include <sodium.h>

#include "base/mem.h"

#define RANDOM_BYTES 24
#define DIGEST_BYTES crypto_generichash_BYTES

struct auth {
    char *token;
    char cookie[2 * DIGEST_BYTES + 1];
};

static void digest(unsigned char out[DIGEST_BYTES], struct str text, struct str key)
{
    crypto_generichash(out, DIGEST_BYTES, (const unsigned char *)text.ptr, text.len,
                       (const unsigned char *)key.ptr, key.len);
}

/* Comparing digests hides the secret's length too. */
static bool same_secret(struct str offered, const char *secret)
{
    unsigned char a[DIGEST_BYTES], b[DIGEST_BYTES];

    digest(a, offered, (struct str){ 0 });
    digest(b, str_of(secret), (struct str){ 0 });
    return sodium_memcmp(a, b, DIGEST_BYTES) == 0;
}

static char *random_token(void)
{
    unsigned char bytes[RANDOM_BYTES];
    size_t size = 2 * sizeof(bytes) + 1;

    randombytes_buf(bytes, sizeof(bytes));
    return sodium_bin2hex(mem_zalloc(size), size, bytes, sizeof(bytes));
}

struct auth *auth_new(const char *token, struct err *err)
{
    unsigned char cookie[DIGEST_BYTES];

    if (sodium_init() < 0) {
        err_set(err, ERR_INTERNAL, "cannot start libsodium");
        return NULL;
    }
    for (const char *at = token; at && *at; at++) {
        if (!isprint((unsigned char)*at)) {
            err_set(err, ERR_INVALID, "ASSAY_TOKEN holds a character that no header can carry");
            err_hint(err, "Use printable ASCII, such as the output of `openssl rand -hex 24`.");
            return NULL;
        }
    }
    struct auth *auth = NEW(struct auth);
    auth->token = token ? mem_strdup(token) : random_token();
    digest(cookie, str_of(auth->token), STR("assay sign-in cookie"));
    sodium_bin2hex(auth->cookie, sizeof(auth->cookie), cookie, sizeof(cookie));
    return auth;
}

void auth_free(struct auth *auth)
{
    if (auth)
        free(auth->token);
    free(auth);
}

const char *auth_token(const struct auth *auth)
{
    return auth->token;
}

const char *auth_cookie(const struct auth *auth)
{
    return auth->cookie;
}

bool auth_accepts_token(const struct auth *auth, struct str token)
{
    return same_secret(token, auth->token);
}

bool auth_accepts_cookie(const struct auth *auth, struct str cookie)
{
    return same_secret(cookie, auth->cookie);
}
