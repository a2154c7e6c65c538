#include <ctype.h>
#include <sodium.h>

#include "agent/auth/state.h"
#include "agent/auth/users.h"

#define MIN_TOKEN_LENGTH 16
#define MIN_DISTINCT_CHARACTERS 6

struct secret_digest auth_token_digest(struct str token)
{
    return secret_digest(STR("token"), token);
}

struct secret_digest auth_session_digest(const struct auth *auth, bool is_operator,
                                         struct str secret)
{
    return secret_digest(is_operator ? secret_digest_str(&auth->operator_digest) : STR("session"),
                         secret);
}

static bool check_token(const char *token, struct err *err)
{
    bool is_printable = true;
    size_t distinct = 0;

    for (const char *at = token; *at; at++) {
        is_printable = is_printable && isprint((unsigned char)*at);
        distinct += strchr(token, *at) == at;
    }
    if (!is_printable)
        err_set(err, ERR_INVALID, "ASSAY_TOKEN holds a character that no header can carry");
    else if (strlen(token) < MIN_TOKEN_LENGTH || distinct < MIN_DISTINCT_CHARACTERS)
        err_set(err, ERR_INVALID,
                "ASSAY_TOKEN is too easy to guess: it needs %d characters, %d of them different",
                MIN_TOKEN_LENGTH, MIN_DISTINCT_CHARACTERS);
    else
        return true;
    return err_hint(err, "Use the output of `openssl rand -hex 24`.");
}

struct auth *auth_new(const struct auth_config *config, struct err *err)
{
    if (sodium_init() < 0) {
        err_set(err, ERR_INTERNAL, "cannot start libsodium");
        return NULL;
    }
    if (config->token && !check_token(config->token, err))
        return NULL;

    struct auth *auth = NEW(struct auth);
    auth->config = *config;
    auth->directory = directory_new(config->loop, config->store);
    auth->hasher = hasher_new(config->loop);
    auth->attempts = rates_new();
    if (config->token)
        auth->operator_digest = auth_token_digest(str_of(config->token));
    return auth;
}

void auth_close(struct auth *auth)
{
    if (!auth)
        return;
    directory_close(auth->directory);
    hasher_free(auth->hasher);
    rates_free(auth->attempts);
    arena_free(&auth->arena);
    free(auth);
}

void auth_refresh(struct auth *auth, store_cb done, void *ctx)
{
    directory_refresh(auth->directory, done, ctx);
}

const struct roll *auth_roll(const struct auth *auth)
{
    return directory_roll(auth->directory);
}

const char *auth_make_first_token(struct auth *auth)
{
    const struct roll *roll = auth_roll(auth);

    if (auth->config.token)
        return NULL;
    for (size_t i = 0; i < roll->user_count; i++) {
        if (roll->users[i].account.role == ROLE_ADMINISTRATOR && !roll->users[i].is_disabled)
            return NULL;
    }

    struct str token = secret_random(&auth->arena, SECRET_BYTES);
    auth->operator_digest = auth_token_digest(token);
    return token.ptr;
}

struct str auth_fold_name(struct arena *arena, struct str name)
{
    struct str folded = arena_copy(arena, str_trim(name));

    for (size_t i = 0; i < folded.len; i++)
        ((char *)folded.ptr)[i] = (char)tolower((unsigned char)folded.ptr[i]);
    return folded;
}

const struct user *auth_user_named(const struct auth *auth, struct str name)
{
    struct arena arena = { 0 };
    const struct user *user =
        map_get(&auth_roll(auth)->users_by_name, auth_fold_name(&arena, name));

    arena_free(&arena);
    return user;
}

const struct user *auth_user_with_id(const struct auth *auth, struct str id)
{
    return map_get(&auth_roll(auth)->users_by_id, id);
}

static const struct account *account_of(const struct auth *auth, const struct user *user)
{
    return user && !user->is_disabled && !directory_is_stale(auth->directory) ? &user->account
                                                                              : NULL;
}

static const struct store_credential *find_credential(const struct auth *auth,
                                                      struct secret_digest digest)
{
    const struct store_credential *found =
        map_get(&auth_roll(auth)->credentials_by_digest, secret_digest_str(&digest));

    return !found || store_credential_has_ended(found) || directory_is_stale(auth->directory)
               ? NULL
               : found;
}

static struct identity holder_of(const struct auth *auth, struct secret_digest digest)
{
    const struct store_credential *found = find_credential(auth, digest);

    return (struct identity){ found ? account_of(auth, auth_user_with_id(auth, found->user_id))
                                    : NULL,
                              found };
}

static struct identity identify_token(const struct auth *auth, struct str token)
{
    struct secret_digest digest = auth_token_digest(token);

    if (secret_digest_is(&digest, secret_digest_str(&auth->operator_digest)))
        return (struct identity){ &account_operator };
    return holder_of(auth, digest);
}

static struct identity identify_session(const struct auth *auth, struct str secret)
{
    struct identity identity = holder_of(auth, auth_session_digest(auth, false, secret));

    if (identity.credential)
        return identity;
    identity.credential = find_credential(auth, auth_session_digest(auth, true, secret));
    identity.account = identity.credential ? &account_operator : NULL;
    return identity;
}

struct identity auth_identify(const struct auth *auth, struct proof proof)
{
    if (proof.kind == PROOF_TOKEN)
        return identify_token(auth, proof.text);
    if (proof.kind == PROOF_SESSION)
        return identify_session(auth, proof.text);
    return (struct identity){ account_of(auth, auth_user_named(auth, proof.text)) };
}

void auth_watch(struct auth *auth, loop_cb changed, void *ctx)
{
    directory_watch(auth->directory, changed, ctx);
}

bool auth_keeps_reach(const struct auth *auth, const struct account *account)
{
    return account_is_operator(account) || directory_keeps_reach(auth->directory, account);
}

bool auth_is_revoked(const struct auth *auth, struct str digest)
{
    return digest.len && !map_get(&auth_roll(auth)->credentials_by_digest, digest);
}

struct look_up {
    struct auth *auth;
    struct proof proof;
    store_cb done;
    void *ctx;
};

static void end_look_up(void *ctx, const struct err *err)
{
    struct look_up *op = ctx;

    op->done(op->ctx, err);
    free(op);
}

/* A page's first requests come together, and all but one find the user made. */
static void on_viewer_added(void *ctx, const struct outcome *outcome, const struct err *err)
{
    struct look_up *op = ctx;

    (void)outcome;
    if (err && err->code == ERR_CONFLICT)
        auth_refresh(op->auth, end_look_up, op);
    else
        end_look_up(op, err);
}

static void on_refreshed(void *ctx, const struct err *err)
{
    struct look_up *op = ctx;
    struct auth *auth = op->auth;

    if (!err && op->proof.kind == PROOF_PROXY && auth->config.proxy_adds_users &&
        !auth_user_named(auth, op->proof.text))
        users_add_viewer(auth, op->proof.text, on_viewer_added, op);
    else
        end_look_up(op, err);
}

void auth_look_up(struct auth *auth, struct proof proof, store_cb done, void *ctx)
{
    struct look_up *op = NEW(struct look_up);

    *op = (struct look_up){ auth, proof, done, ctx };
    auth_refresh(auth, on_refreshed, op);
}
