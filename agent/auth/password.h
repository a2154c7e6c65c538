/* Argon2id, off the loop. One hash runs at a time, since each takes 32 MiB and a whole core. Past a
 * short queue the callback gets ERR_BUSY. Arguments are borrowed until the callback. */
#pragma once

#include "base/err.h"
#include "base/loop.h"

#define PASSWORD_MAX_BYTES 1024

struct hasher;

/* The hash is empty if a check finds the password wrong. */
typedef void (*password_cb)(void *ctx, struct str hash, const struct err *err);

struct hasher *hasher_new(uv_loop_t *loop);
/* Call once every operation has called back. */
void hasher_free(struct hasher *hasher);

/* Whether it will do as a new password. */
MUST_USE bool password_check_strength(struct str password, struct err *err);

void password_hash(struct hasher *hasher, struct str password, password_cb done, void *ctx);
/* The hash is NUL-terminated. An empty one matches nothing, but takes as long as any other. */
void password_check(struct hasher *hasher, struct str password, struct str hash, password_cb done,
                    void *ctx);
