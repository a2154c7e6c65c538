/* Seals credentials under a key that is not in the store. */
#pragma once

#include "base/arena.h"
#include "base/err.h"

/* Where the key comes from. The text is borrowed. */
struct vault {
    const char *secret;   /* ASSAY_SECRET_KEY; may be NULL. */
    const char *key_file; /* Used in its place, and made when first needed; may be NULL. */
};

/* Fails if the secret is too short to be a key. */
MUST_USE bool vault_check(const struct vault *vault, struct err *err);

/* The result is text in the arena, and opens only under the same name. Its ptr is NULL on failure.
 * Both may read the key file. */
struct str vault_seal(const struct vault *vault, struct arena *arena, struct str name,
                      struct str plain, struct err *err);
struct str vault_open(const struct vault *vault, struct arena *arena, struct str name,
                      struct str sealed, struct err *err);
