/* Random secrets, and the digests that are kept in their place. Start libsodium first. */
#pragma once

#include "base/arena.h"

#define SECRET_BYTES 24
#define SECRET_DIGEST_LENGTH 64

struct secret_digest {
    char hex[SECRET_DIGEST_LENGTH];
};

/* So many random bytes, at most SECRET_BYTES, in hexadecimal. */
struct str secret_random(struct arena *arena, size_t bytes);

/* A digest made for one purpose matches none made for another. */
struct secret_digest secret_digest(struct str purpose, struct str secret);
/* Takes the same time wherever the two differ. */
bool secret_digest_is(const struct secret_digest *digest, struct str hex);

static inline struct str secret_digest_str(const struct secret_digest *digest)
{
    return (struct str){ digest->hex, sizeof(digest->hex) };
}
