#include "agent/auth/operation.h"

void operation_init(struct operation *op, struct auth *auth, const struct actor *actor,
                    const char *action, outcome_cb done, void *ctx)
{
    op->auth = auth;
    op->actor = *actor;
    op->action = action;
    op->change.keeps_administrator = auth->config.keeps_administrator;
    op->change.proxy_signs_in = auth->config.proxy_signs_in;
    op->done = done;
    op->ctx = ctx;
}

void operation_end(struct operation *op, const struct err *err)
{
    struct outcome outcome = {
        auth_user_with_id(op->auth, op->change.user.id),
        map_get(&auth_roll(op->auth)->credentials_by_digest, op->change.credential.digest),
        op->secret,
    };

    /* Shedding load must not add to it. */
    if (op->action && !(err && (err->code == ERR_BUSY || err->code == ERR_RATE_LIMITED)))
        audit_record(&op->actor, op->action, op->subject, op->detail, err);
    op->done(op->ctx, err ? NULL : &outcome, err);
    arena_free(&op->arena);
    free(op);
}

static void on_refreshed(void *ctx, const struct err *err)
{
    struct operation *op = ctx;

    if (err)
        operation_end(op, err);
    else
        op->prepare(op);
}

static void fail(void *ctx)
{
    struct operation *op = ctx;

    operation_end(op, &op->err);
}

void operation_start(struct operation *op, void (*prepare)(struct operation *op))
{
    op->prepare = prepare;
    if (op->err.code)
        loop_defer(op->auth->config.loop, fail, op);
    else
        auth_refresh(op->auth, on_refreshed, op);
}

void operation_add_credential(struct operation *op, const struct account *account,
                              enum proof_kind kind, int64_t expires)
{
    struct store_credential *credential = &op->change.credential;
    struct arena *arena = &op->arena;

    op->secret = arena_printf(arena, "%s%s", kind == PROOF_SESSION ? "" : TOKEN_PREFIX,
                              secret_random(arena, SECRET_BYTES).ptr);

    struct secret_digest digest =
        kind == PROOF_SESSION
            ? auth_session_digest(op->auth, account == &account_operator, op->secret)
            : auth_token_digest(op->secret);
    op->change.action = STORE_ADD_CREDENTIAL;
    op->change.user.id = credential->user_id = arena_copy(arena, account->id);
    credential->id = secret_random(arena, ID_BYTES);
    credential->digest = arena_copy(arena, secret_digest_str(&digest));
    credential->expires = expires;
    if (kind == PROOF_TOKEN)
        credential->token_id = credential->id;
}

int64_t operation_earlier_end(int64_t a, int64_t b)
{
    return !a || (b && b < a) ? b : a;
}

static void on_committed(void *op, const struct err *err)
{
    operation_end(op, err);
}

static void on_hashed(void *ctx, struct str hash, const struct err *err)
{
    struct operation *op = ctx;

    if (err) {
        operation_end(op, err);
        return;
    }
    op->change.user.password_hash = arena_copy(&op->arena, hash);
    directory_change(op->auth->directory, &op->change, on_committed, op);
}

void operation_commit(struct operation *op)
{
    if (op->new_password.len)
        password_hash(op->auth->hasher, op->new_password, on_hashed, op);
    else
        directory_change(op->auth->directory, &op->change, on_committed, op);
}
