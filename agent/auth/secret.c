#include "agent/auth/secret.h"

#include <assert.h>
#include <sodium.h>

struct str secret_random(struct arena *arena, size_t bytes)
{
    unsigned char random[SECRET_BYTES];
    size_t size = 2 * bytes + 1;

    assert(bytes <= sizeof(random));
    randombytes_buf(random, bytes);
    return str_of(sodium_bin2hex(arena_alloc(arena, size), size, random, bytes));
}

struct secret_digest secret_digest(struct str purpose, struct str secret)
{
    unsigned char bytes[SECRET_DIGEST_LENGTH / 2];
    char hex[SECRET_DIGEST_LENGTH + 1];
    crypto_generichash_state state;
    struct secret_digest digest;

    crypto_generichash_init(&state, NULL, 0, sizeof(bytes));
    crypto_generichash_update(&state, (const unsigned char *)purpose.ptr, purpose.len);
    crypto_generichash_update(&state, (const unsigned char *)"\n", 1);
    crypto_generichash_update(&state, (const unsigned char *)secret.ptr, secret.len);
    crypto_generichash_final(&state, bytes, sizeof(bytes));
    memcpy(digest.hex, sodium_bin2hex(hex, sizeof(hex), bytes, sizeof(bytes)), sizeof(digest.hex));
    return digest;
}

bool secret_digest_is(const struct secret_digest *digest, struct str hex)
{
    return hex.len == sizeof(digest->hex) && sodium_memcmp(digest->hex, hex.ptr, hex.len) == 0;
}
