#include "agent/auth/sessions.h"

#include <time.h>

#include "agent/auth/operation.h"

/* Wrong guesses a minute. One address cannot use up what a name is allowed. */
#define GUESSES_BY_ADDRESS_AND_NAME 5
#define GUESSES_BY_ADDRESS 30
#define GUESSES_BY_NAME 20
#define GUESSES_BY_USER 5
/* Each is a write, which every replica then reads. */
#define SESSIONS_A_MINUTE 120

struct attempt {
    struct operation op;
    struct visitor visitor;
    struct str name;
    struct str secret; /* The password, token or session that is offered. */
    bool operator_only;
    struct allowance allowances[3];
    size_t allowance_count;
};

static struct attempt *attempt_new(struct auth *auth, const char *action, struct str secret,
                                   outcome_cb done, void *ctx)
{
    struct attempt *attempt = NEW(struct attempt);

    operation_init(&attempt->op, auth, &(struct actor){ auth->config.store, .via = "page" }, action,
                   done, ctx);
    attempt->secret = secret;
    return attempt;
}

static void count_against(struct attempt *attempt, const char *kind, struct str who,
                          unsigned per_minute)
{
    attempt->allowances[attempt->allowance_count++] =
        (struct allowance){ arena_printf(&attempt->op.arena, "%s %.*s", kind, STR_ARG(who)),
                            per_minute };
}

/* If any allowance is used up, it ends the attempt and returns false. */
static bool pass_throttle(struct attempt *attempt)
{
    struct operation *op = &attempt->op;
    unsigned wait_s = rates_take(op->auth->attempts, attempt->allowances, attempt->allowance_count,
                                 uv_now(op->auth->config.loop));

    if (!wait_s)
        return true;
    err_set(&op->err, ERR_RATE_LIMITED, "there have been too many attempts");
    err_hint(&op->err, "Try again in %u s.", wait_s);
    op->err.retry_after_s = wait_s;
    operation_end(op, &op->err);
    return false;
}

static void forgive(struct attempt *attempt)
{
    rates_give_back(attempt->op.auth->attempts, attempt->allowances, attempt->allowance_count);
    attempt->allowance_count = 0;
}

static void name_actor(struct operation *op, const struct account *account)
{
    op->subject = op->actor.user = arena_copy(&op->arena, account->name);
}

static void begin_session(struct attempt *attempt, const struct account *account,
                          int64_t latest_end)
{
    count_against(attempt, "sessions", account->id, SESSIONS_A_MINUTE);
    if (!pass_throttle(attempt))
        return;
    operation_add_credential(
        &attempt->op, account, PROOF_SESSION,
        operation_earlier_end(time(NULL) + (time_t)SESSION_SECONDS, latest_end));
    operation_commit(&attempt->op);
}

/* The hash's salt makes this impossible to guess, even for whoever guesses the password. */
static struct secret_digest device_digest(struct str password_hash)
{
    return secret_digest(STR("device"), password_hash);
}

struct str sessions_device_mark(struct arena *arena, const struct user *user)
{
    struct secret_digest digest = device_digest(user->password_hash);

    return arena_copy(arena, secret_digest_str(&digest));
}

static void count_guess(struct attempt *attempt, struct str hash)
{
    struct secret_digest mark = device_digest(hash);
    struct str address = attempt->visitor.address;

    if (secret_digest_is(&mark, attempt->visitor.device_mark) && hash.len) {
        count_against(attempt, "device", attempt->name, GUESSES_BY_USER);
        return;
    }
    count_against(attempt, "pair",
                  arena_printf(&attempt->op.arena, "%.*s %s", STR_ARG(address), attempt->name.ptr),
                  GUESSES_BY_ADDRESS_AND_NAME);
    count_against(attempt, "name", attempt->name, GUESSES_BY_NAME);
    count_against(attempt, "address", address, GUESSES_BY_ADDRESS);
}

/* Notes whose password is to be checked, and gives its hash, which is empty if none will do. */
static struct str expect_password(struct operation *op, const struct user *user)
{
    if (user) {
        name_actor(op, &user->account);
        op->change.user.id = arena_copy(&op->arena, user->account.id);
    }
    op->change.checked_hash =
        arena_copy(&op->arena, user && !user->is_disabled ? user->password_hash : STR(""));
    return op->change.checked_hash;
}

static void on_password_checked(void *ctx, struct str hash, const struct err *err)
{
    struct attempt *attempt = ctx;
    struct operation *op = &attempt->op;
    const struct user *user = auth_user_with_id(op->auth, op->change.user.id);

    if (err || hash.len)
        forgive(attempt);
    if (!err && hash.len && user) {
        begin_session(attempt, &user->account, 0);
        return;
    }
    err_set(&op->err, ERR_UNAUTHORIZED, "the name or the password is wrong");
    operation_end(op, err ? err : &op->err);
}

/* An unknown name stays out of the audit log, since it is often a password in the wrong box. */
static void check_name_and_password(struct operation *op)
{
    struct attempt *attempt = (struct attempt *)op;
    struct str hash = expect_password(op, auth_user_named(op->auth, attempt->name));

    count_guess(attempt, hash);
    if (pass_throttle(attempt))
        password_check(op->auth->hasher, attempt->secret, hash, on_password_checked, attempt);
}

static struct attempt *new_sign_in(struct auth *auth, struct visitor visitor, const char *means,
                                   struct str secret, outcome_cb done, void *ctx)
{
    struct attempt *attempt = attempt_new(auth, "signin", secret, done, ctx);

    attempt->visitor = visitor;
    attempt->op.detail =
        arena_printf(&attempt->op.arena, "by %s from %.*s", means, STR_ARG(visitor.address));
    return attempt;
}

void sessions_begin_with_password(struct auth *auth, struct visitor visitor, struct str name,
                                  struct str password, outcome_cb done, void *ctx)
{
    struct attempt *attempt = new_sign_in(auth, visitor, "password", password, done, ctx);

    attempt->name = auth_fold_name(&attempt->op.arena, name);
    operation_start(&attempt->op, check_name_and_password);
}

/* A token cannot be guessed, so wrong ones are counted only to spare the audit log. */
static void check_token(struct operation *op)
{
    struct attempt *attempt = (struct attempt *)op;
    struct identity holder =
        auth_identify(op->auth, (struct proof){ PROOF_TOKEN, attempt->secret });

    if (holder.account && !(attempt->operator_only && holder.credential)) {
        name_actor(op, holder.account);
        if (holder.credential)
            op->change.credential.token_id = arena_copy(&op->arena, holder.credential->id);
        begin_session(attempt, holder.account, holder.credential ? holder.credential->expires : 0);
        return;
    }
    count_against(attempt, "address", attempt->visitor.address, GUESSES_BY_ADDRESS);
    if (!pass_throttle(attempt))
        return;
    err_set(&op->err, ERR_UNAUTHORIZED, "the token is wrong");
    err_hint(&op->err, "Use an API token, ASSAY_TOKEN, or the one that the server printed.");
    operation_end(op, &op->err);
}

void sessions_begin_with_token(struct auth *auth, struct visitor visitor, struct str token,
                               bool operator_only, outcome_cb done, void *ctx)
{
    struct attempt *attempt = new_sign_in(auth, visitor, "token", token, done, ctx);

    attempt->operator_only = operator_only;
    operation_start(&attempt->op, check_token);
}

static void remove_session(struct operation *op)
{
    struct identity holder =
        auth_identify(op->auth, (struct proof){ PROOF_SESSION, ((struct attempt *)op)->secret });

    if (!holder.account) {
        op->action = NULL;
        operation_end(op, NULL);
        return;
    }
    name_actor(op, holder.account);
    op->change.action = STORE_REMOVE_CREDENTIAL;
    op->change.credential.id = arena_copy(&op->arena, holder.credential->id);
    operation_commit(op);
}

void sessions_end(struct auth *auth, struct str secret, outcome_cb done, void *ctx)
{
    operation_start(&attempt_new(auth, "signout", secret, done, ctx)->op, remove_session);
}

static void on_current_checked(void *ctx, struct str hash, const struct err *err)
{
    struct attempt *attempt = ctx;
    struct operation *op = &attempt->op;

    if (!err && hash.len) {
        operation_commit(op);
        return;
    }
    err_set(&op->err, ERR_FORBIDDEN, "the current password is wrong");
    operation_end(op, err ? err : &op->err);
}

static void check_current_password(struct operation *op)
{
    struct attempt *attempt = (struct attempt *)op;
    struct str hash = expect_password(op, auth_user_named(op->auth, op->actor.user));

    if (!hash.len) {
        err_set(&op->err, ERR_FORBIDDEN, "this account has no password to change");
        err_hint(&op->err, "An administrator can give a user one.");
        operation_end(op, &op->err);
        return;
    }
    count_against(attempt, "change", op->change.user.id, GUESSES_BY_USER);
    if (pass_throttle(attempt))
        password_check(op->auth->hasher, attempt->secret, hash, on_current_checked, attempt);
}

void sessions_change_password(struct auth *auth, const struct actor *actor,
                              struct password_change change, outcome_cb done, void *ctx)
{
    struct operation *op = &attempt_new(auth, "user.password", change.current, done, ctx)->op;
    struct identity holder = auth_identify(auth, (struct proof){ PROOF_SESSION, change.session });

    op->actor = *actor;
    op->change.action = STORE_SET_USER;
    if (holder.credential)
        op->change.kept_session = arena_copy(&op->arena, holder.credential->id);
    if (password_check_strength(change.wanted, &op->err))
        op->new_password = change.wanted;
    operation_start(op, check_current_password);
}
