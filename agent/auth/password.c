#include "agent/auth/password.h"

#include <sodium.h>
#include <sys/queue.h>

#include "base/mem.h"
#include "base/utf8.h"

#define MIN_CHARACTERS 12
#define PASSES 3
#define MEMORY (32 * MIB)
#define MAX_QUEUED 64

struct hashing {
    uv_work_t work;
    struct hasher *hasher;
    struct str password;
    bool checks;
    struct str hash; /* What to check against, and then the outcome. */
    char made[crypto_pwhash_STRBYTES];
    struct err err;
    password_cb done;
    void *ctx;
    STAILQ_ENTRY(hashing) link;
};

struct hasher {
    uv_loop_t *loop;
    STAILQ_HEAD(, hashing) queue; /* Its first is running. */
    size_t queued;
};

struct hasher *hasher_new(uv_loop_t *loop)
{
    struct hasher *hasher = NEW(struct hasher);

    hasher->loop = loop;
    STAILQ_INIT(&hasher->queue);
    return hasher;
}

void hasher_free(struct hasher *hasher)
{
    free(hasher);
}

bool password_check_strength(struct str password, struct err *err)
{
    if (password.len > PASSWORD_MAX_BYTES)
        return err_set(err, ERR_INVALID, "a password is at most %d bytes", PASSWORD_MAX_BYTES);
    if (utf8_count(password) >= MIN_CHARACTERS)
        return true;
    err_set(err, ERR_INVALID, "a password needs at least %d characters", MIN_CHARACTERS);
    return err_hint(err, "A few unrelated words make a good one.");
}

static void compute(uv_work_t *work)
{
    struct hashing *op = work->data;
    struct str password = op->password;

    if (op->hash.len) {
        if (crypto_pwhash_str_verify(op->hash.ptr, password.ptr, password.len) != 0)
            op->hash = STR("");
    } else if (crypto_pwhash_str_alg(op->made, password.ptr, password.len, PASSES, MEMORY,
                                     crypto_pwhash_ALG_ARGON2ID13) != 0) {
        err_set(&op->err, ERR_BUSY, "there is not enough memory to hash a password");
    } else if (!op->checks) {
        op->hash = str_of(op->made);
    }
}

static void finish(void *ctx)
{
    struct hashing *op = ctx;

    op->done(op->ctx, op->hash, op->err.code ? &op->err : NULL);
    free(op);
}

static void on_computed(uv_work_t *work, int status)
{
    struct hasher *hasher = ((struct hashing *)work->data)->hasher;

    (void)status;
    STAILQ_REMOVE_HEAD(&hasher->queue, link);
    if (--hasher->queued)
        uv_queue_work(hasher->loop, &STAILQ_FIRST(&hasher->queue)->work, compute, on_computed);
    finish(work->data);
}

static void enqueue(struct hasher *hasher, const struct hashing *wanted)
{
    struct hashing *op = NEW(struct hashing);

    *op = *wanted;
    op->work.data = op;
    op->hasher = hasher;
    if (hasher->queued >= MAX_QUEUED) {
        err_set(&op->err, ERR_BUSY, "too many passwords are waiting to be checked");
        op->err.retry_after_s = 5;
        loop_defer(hasher->loop, finish, op);
        return;
    }
    STAILQ_INSERT_TAIL(&hasher->queue, op, link);
    if (++hasher->queued == 1)
        uv_queue_work(hasher->loop, &op->work, compute, on_computed);
}

void password_hash(struct hasher *hasher, struct str password, password_cb done, void *ctx)
{
    enqueue(hasher, &(struct hashing){ .password = password, .done = done, .ctx = ctx });
}

void password_check(struct hasher *hasher, struct str password, struct str hash, password_cb done,
                    void *ctx)
{
    enqueue(hasher,
            &(struct hashing){
                .password = password, .checks = true, .hash = hash, .done = done, .ctx = ctx });
}
