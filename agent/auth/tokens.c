#include "agent/auth/tokens.h"

#include <time.h>

#include "agent/auth/operation.h"
#include "base/json_write.h"

#define MAX_LABEL 200
#define MAX_DAYS 3660
#define DAY_S 86400

struct token_operation {
    struct operation op;
    const struct account *asker;
};

static struct operation *new_operation(struct auth *auth, const struct account *asker,
                                       const struct actor *actor, const char *action,
                                       outcome_cb done, void *ctx)
{
    struct token_operation *token = NEW(struct token_operation);

    token->asker = asker;
    operation_init(&token->op, auth, actor, action, done, ctx);
    return &token->op;
}

const struct account *tokens_reach(const struct account *asker)
{
    return asker->role == ROLE_ADMINISTRATOR ? NULL : asker;
}

static const struct account *reach_of(const struct operation *op)
{
    return tokens_reach(((const struct token_operation *)op)->asker);
}

static void prepare_creation(struct operation *op)
{
    const struct user *user = auth_user_named(op->auth, op->subject);
    const struct account *only = reach_of(op);

    if (only && !(user && str_eq(user->account.id, only->id))) {
        err_set(&op->err, ERR_FORBIDDEN, "only an administrator may make another user's token");
    } else if (str_eq(op->subject, account_operator.name)) {
        err_set(&op->err, ERR_INVALID, "a token belongs to a user, and %s is none",
                op->subject.ptr);
        err_hint(&op->err, "Add a user, and name them.");
    } else if (!user) {
        err_set(&op->err, ERR_NOT_FOUND, "there is no user %s", op->subject.ptr);
    } else {
        const struct store_credential *token = &op->change.credential;

        operation_add_credential(op, &user->account, PROOF_TOKEN, token->expires);
        op->detail = arena_printf(&op->arena, "%s %.*s", token->id.ptr, STR_ARG(token->label));
        operation_commit(op);
        return;
    }
    operation_end(op, &op->err);
}

/* When the token that this credential is, or was begun with, expires; 0 if never. */
static int64_t end_of_token_behind(const struct roll *roll, struct str digest)
{
    const struct store_credential *used = map_get(&roll->credentials_by_digest, digest);

    for (size_t i = 0; used && i < roll->credential_count; i++) {
        if (str_eq(roll->credentials[i].id, used->token_id))
            return roll->credentials[i].expires;
    }
    return 0;
}

void tokens_create(struct auth *auth, const struct account *asker, const struct actor *actor,
                   const struct token_request *request, outcome_cb done, void *ctx)
{
    struct operation *op = new_operation(auth, asker, actor, "token.create", done, ctx);
    struct store_credential *token = &op->change.credential;

    op->subject = auth_fold_name(&op->arena, request->user);
    token->label = request->label;
    if (request->label.len > MAX_LABEL)
        err_set(&op->err, ERR_INVALID, "a token's label is at most %d bytes", MAX_LABEL);
    else if (request->expires && !(request->days > 0 && request->days <= MAX_DAYS))
        err_set(&op->err, ERR_INVALID, "a token's days must be a number above 0, up to %d",
                MAX_DAYS);
    else if (request->expires)
        token->expires = time(NULL) + 1 + (int64_t)(request->days * DAY_S);
    token->expires = operation_earlier_end(
        token->expires, end_of_token_behind(auth_roll(auth), request->asked_with));
    operation_start(op, prepare_creation);
}

const struct user *tokens_owner(const struct auth *auth, const struct store_credential *credential,
                                const struct account *owner)
{
    if (store_credential_is_session(credential) || store_credential_has_ended(credential) ||
        (owner && !str_eq(owner->id, credential->user_id)))
        return NULL;
    return auth_user_with_id(auth, credential->user_id);
}

static void prepare_revocation(struct operation *op)
{
    const struct roll *roll = auth_roll(op->auth);

    for (size_t i = 0; i < roll->credential_count; i++) {
        const struct store_credential *token = &roll->credentials[i];
        const struct user *user = tokens_owner(op->auth, token, reach_of(op));

        if (user && str_eq(token->id, op->change.credential.id)) {
            op->subject = arena_copy(&op->arena, user->account.name);
            op->detail = arena_printf(&op->arena, "%s %s", token->id.ptr, token->label.ptr);
            operation_commit(op);
            return;
        }
    }
    /* The id is not repeated, since it may be the token itself. */
    err_set(&op->err, ERR_NOT_FOUND, "there is no token with that id");
    err_hint(&op->err, "The list of tokens gives their ids.");
    operation_end(op, &op->err);
}

void tokens_revoke(struct auth *auth, const struct account *asker, const struct actor *actor,
                   struct str id, outcome_cb done, void *ctx)
{
    struct operation *op = new_operation(auth, asker, actor, "token.revoke", done, ctx);

    op->change.action = STORE_REMOVE_CREDENTIAL;
    op->change.credential.id = id;
    operation_start(op, prepare_revocation);
}

static void put_expiry(struct buf *out, time_t expires)
{
    char json[sizeof("\"YYYY-MM-DDThh:mm:ss.000Z\"")] = "null";
    struct tm utc;

    if (expires)
        strftime(json, sizeof(json), "\"%Y-%m-%dT%H:%M:%S.000Z\"", gmtime_r(&expires, &utc));
    json_put_raw(out, "expiresAt", str_of(json));
}

void tokens_write(struct buf *out, const struct outcome *token)
{
    buf_putc(out, '{');
    json_put_str(out, "id", token->credential->id);
    json_put_str(out, "user", token->user ? token->user->account.name : STR(""));
    json_put_str(out, "label", token->credential->label);
    json_put_str(out, "createdAt", token->credential->created_at);
    put_expiry(out, token->credential->expires);
    if (token->secret.len)
        json_put_str(out, "token", token->secret);
    buf_putc(out, '}');
}

void tokens_write_all(struct buf *out, const struct auth *auth, const struct account *owner)
{
    const struct roll *roll = auth_roll(auth);

    buf_puts(out, "{\"tokens\":[");
    for (size_t i = 0; i < roll->credential_count; i++) {
        const struct user *user = tokens_owner(auth, &roll->credentials[i], owner);

        if (user) {
            json_comma(out);
            tokens_write(out, &(struct outcome){ user, &roll->credentials[i] });
        }
    }
    buf_puts(out, "]}");
}
