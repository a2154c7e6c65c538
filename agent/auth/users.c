#include "agent/auth/users.h"

#include <ctype.h>

#include "agent/auth/operation.h"
#include "base/json_write.h"
#include "base/nearest.h"
#include "base/utf8.h"

#define NAME_MARKS "._-@+'|:\\"
#define MAX_SOURCES 200
/* PostgreSQL would cut a longer one short, and so might take it for another. */
#define MAX_DATABASE_ROLE 63
#define MAX_DAILY_TOKENS 1e15

static bool set_name(struct operation *op, struct str given)
{
    struct str name = auth_fold_name(&op->arena, given);
    bool is_fit = name.len && name.len <= MAX_NAME && isalnum((unsigned char)name.ptr[0]);

    for (size_t i = 0; is_fit && i < name.len; i++)
        is_fit = isalnum((unsigned char)name.ptr[i]) ||
                 str_contains(STR(NAME_MARKS), str_slice(name, i, i + 1));
    if (!is_fit)
        return err_set(&op->err, ERR_INVALID,
                       "a user's name is 1 to %d ASCII letters, digits and marks among %s, and "
                       "starts with a letter or digit",
                       MAX_NAME, NAME_MARKS);
    if (str_eq(name, account_operator.name)) {
        err_set(&op->err, ERR_INVALID, "the name %s stands for whoever holds ASSAY_TOKEN",
                name.ptr);
        return err_hint(&op->err, "Use the person's own name.");
    }
    op->subject = op->change.user.name = name;
    return true;
}

static bool read_name(struct operation *op, const cJSON *value)
{
    if (op->change.action != STORE_ADD_USER)
        return err_set(&op->err, ERR_INVALID, "a user's name cannot be changed");
    return set_name(op, json_str(value));
}

static bool read_role(struct operation *op, const cJSON *value)
{
    enum role role;

    if (!role_named(json_str(value), &role))
        return err_set(&op->err, ERR_INVALID, "the role must be viewer, editor or administrator");
    op->change.user.role = str_of(role_name(role));
    return true;
}

static bool read_password(struct operation *op, const cJSON *value)
{
    op->change.user.password_hash = STR("");
    op->new_password = json_str(value);
    return cJSON_IsNull(value) || password_check_strength(op->new_password, &op->err);
}

static bool read_sources(struct operation *op, const cJSON *value)
{
    bool is_fit = cJSON_IsArray(value) && cJSON_GetArraySize(value) <= MAX_SOURCES;
    struct buf json = { 0 };

    JSON_EACH(name, value)
        is_fit = is_fit && json_str(name).len && json_str(name).len <= MAX_NAME;
    if (!is_fit && !cJSON_IsNull(value))
        return err_set(&op->err, ERR_INVALID,
                       "the sources must be a list of at most %d names, or null for all",
                       MAX_SOURCES);
    if (is_fit)
        json_write_node(&json, value);
    op->change.user.sources = arena_copy(&op->arena, buf_str(&json));
    buf_free(&json);
    return true;
}

static bool read_database_role(struct operation *op, const cJSON *value)
{
    struct str role = cJSON_IsNull(value) ? STR("") : json_str(value);

    if (!role.ptr || role.len > MAX_DATABASE_ROLE)
        return err_set(&op->err, ERR_INVALID,
                       "the database role must be a name of at most %d bytes, or null for none",
                       MAX_DATABASE_ROLE);
    /* To SET ROLE, this word means the service's own role, with all of its rights. */
    if (str_is_nocase(role, "none")) {
        err_set(&op->err, ERR_INVALID, "PostgreSQL has no role called none");
        return err_hint(&op->err, "Leave the database role empty to have none.");
    }
    op->change.user.database_role = role;
    return true;
}

static bool read_daily_tokens(struct operation *op, const cJSON *value)
{
    double count = cJSON_IsNumber(value) ? value->valuedouble : -1;

    if (cJSON_IsNull(value))
        op->change.user.daily_tokens = STR("");
    else if (count >= 0 && count <= MAX_DAILY_TOKENS && count == (double)(int64_t)count)
        op->change.user.daily_tokens = arena_printf(&op->arena, "%lld", (long long)count);
    else
        return err_set(&op->err, ERR_INVALID,
                       "the daily tokens must be a whole number: 0 for no limit, or else null for "
                       "the service's own");
    return true;
}

static bool read_disabled(struct operation *op, const cJSON *value)
{
    op->change.user.disabled = cJSON_IsTrue(value) ? STR("1") : STR("0");
    return cJSON_IsBool(value) || err_set(&op->err, ERR_INVALID, "disabled must be true or false");
}

static const struct field {
    const char *name;
    bool (*read)(struct operation *op, const cJSON *value);
} known_fields[] = {
    { "name", read_name },
    { "role", read_role },
    { "password", read_password },
    { "sources", read_sources },
    { "databaseRole", read_database_role },
    { "dailyTokens", read_daily_tokens },
    { "disabled", read_disabled },
};

/* A misspelt field is refused, since it was probably meant to restrict the user. */
static bool read_field(struct operation *op, const cJSON *value)
{
    struct nearest nearest = { .wanted = utf8_prefix(str_of(value->string), MAX_NAME) };

    for (size_t i = 0; i < ARRAY_LEN(known_fields); i++) {
        if (str_is(nearest.wanted, known_fields[i].name))
            return known_fields[i].read(op, value);
        nearest_offer(&nearest, str_of(known_fields[i].name));
    }
    err_set(&op->err, ERR_INVALID, "a user has no \"%.*s\"", STR_ARG(nearest.wanted));
    return nearest.best.len && err_hint(&op->err, "Did you mean %s?", nearest.best.ptr);
}

static struct str describe_fields(struct arena *arena, const cJSON *fields)
{
    struct buf text = { 0 };

    JSON_EACH(value, fields) {
        buf_printf(&text, "%s%s: ", text.len ? ", " : "", value->string);
        if (strcmp(value->string, "password") == 0 && !cJSON_IsNull(value))
            buf_puts(&text, "set");
        else
            json_write_node(&text, value);
    }

    struct str described = arena_copy(arena, buf_str(&text));
    buf_free(&text);
    return described;
}

static bool read_fields(struct operation *op, const cJSON *fields)
{
    JSON_EACH(value, fields) {
        if (!read_field(op, value))
            return false;
    }
    op->detail = describe_fields(&op->arena, fields);
    return true;
}

static struct operation *new_addition(struct auth *auth, const struct actor *actor, outcome_cb done,
                                      void *ctx)
{
    struct operation *op = NEW(struct operation);

    operation_init(op, auth, actor, "user.create", done, ctx);
    op->change.action = STORE_ADD_USER;
    op->change.user = (struct store_user){ .id = secret_random(&op->arena, ID_BYTES),
                                           .role = str_of(role_name(ROLE_VIEWER)),
                                           .disabled = STR("0") };
    return op;
}

void users_add(struct auth *auth, const struct actor *actor, const cJSON *fields, outcome_cb done,
               void *ctx)
{
    struct operation *op = new_addition(auth, actor, done, ctx);

    if (read_fields(op, fields) && !op->change.user.name.len)
        err_set(&op->err, ERR_INVALID, "a new user needs a \"name\"");
    operation_start(op, operation_commit);
}

void users_add_viewer(struct auth *auth, struct str name, outcome_cb done, void *ctx)
{
    struct operation *op =
        new_addition(auth, &(struct actor){ auth->config.store, .via = "page" }, done, ctx);

    if (set_name(op, name))
        op->actor.user = op->subject;
    else
        op->action = NULL;
    op->detail = STR("named by the proxy");
    operation_start(op, operation_commit);
}

static void commit_to_subject(struct operation *op)
{
    const struct user *user = auth_user_named(op->auth, op->subject);

    if (!user) {
        err_set(&op->err, ERR_NOT_FOUND, "there is no user %.*s", STR_ARG(op->subject));
        operation_end(op, &op->err);
        return;
    }
    op->change.user.id = arena_copy(&op->arena, user->account.id);
    operation_commit(op);
}

void users_change(struct auth *auth, const struct actor *actor, struct str name,
                  const cJSON *fields, outcome_cb done, void *ctx)
{
    struct operation *op = NEW(struct operation);

    operation_init(op, auth, actor, "user.change", done, ctx);
    op->change.action = STORE_SET_USER;
    op->subject = auth_fold_name(&op->arena, name);
    if (read_fields(op, fields) && !json_first(fields))
        err_set(&op->err, ERR_INVALID, "nothing to change was given");
    operation_start(op, commit_to_subject);
}

void users_remove(struct auth *auth, const struct actor *actor, struct str name, outcome_cb done,
                  void *ctx)
{
    struct operation *op = NEW(struct operation);

    operation_init(op, auth, actor, "user.remove", done, ctx);
    op->change.action = STORE_REMOVE_USER;
    op->subject = auth_fold_name(&op->arena, name);
    operation_start(op, commit_to_subject);
}

void users_put_account(struct buf *out, const struct account *account)
{
    json_put_str(out, "name", account->name);
    json_put_text(out, "role", role_name(account->role));
    if (account->sources)
        json_put_strs(out, "sources", account->sources, account->source_count);
    else
        json_put_raw(out, "sources", STR("null"));
    if (account->database_role.len)
        json_put_str(out, "databaseRole", account->database_role);
    else
        json_put_raw(out, "databaseRole", STR("null"));
    if (account->has_own_budget)
        json_put_int(out, "dailyTokens", (int64_t)account->daily_tokens);
    else
        json_put_raw(out, "dailyTokens", STR("null"));
}

void users_write(struct buf *out, const struct user *user)
{
    buf_putc(out, '{');
    users_put_account(out, &user->account);
    json_put_bool(out, "hasPassword", user->password_hash.len);
    json_put_bool(out, "disabled", user->is_disabled);
    json_put_str(out, "createdAt", user->created_at);
    buf_putc(out, '}');
}

void users_write_all(struct buf *out, const struct roll *roll)
{
    buf_puts(out, "{\"users\":[");
    for (size_t i = 0; i < roll->user_count; i++) {
        json_comma(out);
        users_write(out, &roll->users[i]);
    }
    buf_puts(out, "]}");
}
