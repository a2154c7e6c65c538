/* assay user and assay token */
#include <time.h>

#include "agent/auth/tokens.h"
#include "agent/auth/users.h"
#include "base/json_write.h"
#include "cli/access.h"
#include "cli/password_prompt.h"
#include "cli/terminal.h"
#include "cli/wiring.h"

struct errand {
    struct invocation *invocation;
    struct str operand;
    const cJSON *fields;
    struct auth *auth;
    struct actor actor;
    const char *deed; /* What is said once it is done, as in "Added ada." */
    struct buf out;
    struct err err;
    bool done;
};

/* The start function sets done, now or through a callback. */
static int run_errand(struct errand *errand, void (*start)(struct errand *errand))
{
    struct invocation *invocation = errand->invocation;
    struct store *store = errand->err.code ? NULL : wire_store(invocation, &errand->err);

    errand->operand = str_of(invocation->operand);
    errand->actor = (struct actor){ store, account_operator.name, "cli" };
    errand->auth = store ? access_open_for_command(invocation, store, &errand->err) : NULL;
    if (errand->auth) {
        start(errand);
        command_wait(invocation->loop, &errand->done, NULL, NULL);
    }
    auth_close(errand->auth);
    store_close(store);
    if (errand->err.code)
        return command_fail(invocation, &errand->err);
    buf_putc(&errand->out, '\n');
    command_print(&errand->out);
    return EXIT_SUCCESS;
}

static bool succeeded(struct errand *errand, const struct err *err)
{
    errand->done = true;
    if (err)
        errand->err = *err;
    return !err;
}

static void on_done(void *ctx, const struct outcome *outcome, const struct err *err)
{
    struct errand *errand = ctx;

    if (!succeeded(errand, err))
        return;
    if (errand->invocation->json)
        users_write(&errand->out, outcome->user);
    else if (outcome->user)
        buf_printf(&errand->out, "%s %s (%s).", errand->deed, outcome->user->account.name.ptr,
                   role_name(outcome->user->account.role));
    else
        buf_printf(&errand->out, "%s %s.", errand->deed, errand->operand.ptr);
}

static void put_sources(struct buf *json, struct str list)
{
    struct str name;

    json_put_raw(json, "sources", str_is(list, "*") ? STR("null") : STR("["));
    if (str_is(list, "*"))
        return;
    while (str_next(&list, ',', &name)) {
        json_comma(json);
        json_write_str(json, str_trim(name));
    }
    buf_putc(json, ']');
}

static bool put_budget(struct buf *json, struct str budget, struct err *err)
{
    uint64_t tokens;

    if (str_is(budget, "default"))
        json_put_raw(json, "dailyTokens", STR("null"));
    else if (str_to_u64(budget, &tokens) && tokens <= INT64_MAX)
        json_put_int(json, "dailyTokens", (int64_t)tokens);
    else
        return err_set(err, ERR_INVALID, "--budget must be a whole number, or default");
    return true;
}

static bool put_password(struct buf *json, struct err *err)
{
    struct buf password = { 0 };
    bool ok = password_prompt(&password, err);

    json_put_str(json, "password", buf_str(&password));
    buf_free(&password);
    return ok;
}

static bool check_not_both(const struct invocation *invocation, const char *one, const char *other,
                           struct err *err)
{
    return !command_option(invocation, one) || !command_option(invocation, other) ||
           err_set(err, ERR_INVALID, "--%s and --%s cannot be used together", one, other);
}

static bool check_options(const struct invocation *invocation, struct err *err)
{
    if (strchr(invocation->operand, ' ')) {
        err_set(err, ERR_INVALID, "give one user's name, and nothing else");
        return err_hint(err, "A password is read from the terminal or from standard input.");
    }
    return check_not_both(invocation, "disable", "enable", err) &&
           check_not_both(invocation, "password", "no-password", err);
}

/* The options as the fields that the API takes. */
static bool put_options(struct buf *json, const struct invocation *invocation, bool is_new,
                        struct err *err)
{
    const char *role = command_option(invocation, "role");
    const char *sources = command_option(invocation, "sources");
    const char *database_role = command_option(invocation, "database-role");
    const char *budget = command_option(invocation, "budget");
    bool disables = command_option(invocation, "disable");

    /* Before a password is typed twice for nothing. */
    if (role && !role_named(str_of(role), &(enum role){ 0 }))
        return err_set(err, ERR_INVALID, "--role must be viewer, editor or administrator");
    if (is_new)
        json_put_text(json, "name", invocation->operand);
    if (role)
        json_put_text(json, "role", role);
    if (sources)
        put_sources(json, str_of(sources));
    if (database_role)
        json_put_text(json, "databaseRole", database_role);
    if (disables || command_option(invocation, "enable"))
        json_put_bool(json, "disabled", disables);
    if (budget && !put_budget(json, str_of(budget), err))
        return false;
    if (command_option(invocation, "no-password"))
        json_put_raw(json, "password", STR("null"));
    else if (is_new || command_option(invocation, "password"))
        return put_password(json, err);
    return true;
}

static int run_with_fields(struct errand *errand, bool is_new, void (*start)(struct errand *errand))
{
    struct invocation *invocation = errand->invocation;
    struct buf json = { 0 };

    if (!check_options(invocation, &errand->err))
        return command_misused(invocation, &errand->err);
    buf_putc(&json, '{');
    if (put_options(&json, invocation, is_new, &errand->err)) {
        buf_putc(&json, '}');
        errand->fields = json_parse(&invocation->settings.arena, buf_str(&json), &errand->err);
    }
    buf_free(&json);
    return run_errand(errand, start);
}

static void add_user(struct errand *errand)
{
    users_add(errand->auth, &errand->actor, errand->fields, on_done, errand);
}

static int run_user_add(struct invocation *invocation)
{
    return run_with_fields(&(struct errand){ invocation, .deed = "Added" }, true, add_user);
}

static void change_user(struct errand *errand)
{
    users_change(errand->auth, &errand->actor, errand->operand, errand->fields, on_done, errand);
}

static int run_user_set(struct invocation *invocation)
{
    return run_with_fields(&(struct errand){ invocation, .deed = "Changed" }, false, change_user);
}

static void remove_user(struct errand *errand)
{
    users_remove(errand->auth, &errand->actor, errand->operand, on_done, errand);
}

static int run_user_remove(struct invocation *invocation)
{
    return run_errand(&(struct errand){ invocation, .deed = "Removed" }, remove_user);
}

static void add_user_line(struct buf *out, const struct user *user)
{
    const struct account *account = &user->account;

    buf_printf(out, "%-24s %s%s%s", account->name.ptr, role_name(account->role),
               user->is_disabled ? "; disabled" : "",
               user->password_hash.len ? "" : "; no password");
    if (account->sources)
        buf_puts(out, account->source_count ? "; sources " : "; no sources");
    for (size_t i = 0; account->sources && i < account->source_count; i++) {
        buf_puts(out, i ? ", " : "");
        terminal_add_text(out, account->sources[i], false);
    }
    if (account->database_role.len) {
        buf_puts(out, "; database role ");
        terminal_add_text(out, account->database_role, false);
    }
    if (account->daily_tokens)
        buf_printf(out, "; %llu tokens a day", (unsigned long long)account->daily_tokens);
    else if (account->has_own_budget)
        buf_puts(out, "; no limit on tokens");
}

static void list_users(struct errand *errand)
{
    const struct roll *roll = auth_roll(errand->auth);

    errand->done = true;
    if (errand->invocation->json) {
        users_write_all(&errand->out, roll);
        return;
    }
    for (size_t i = 0; i < roll->user_count; i++) {
        buf_puts(&errand->out, i ? "\n" : "");
        add_user_line(&errand->out, &roll->users[i]);
    }
    if (!roll->user_count)
        buf_puts(&errand->out, "There are no users. Add one with `assay user add NAME`.");
}

static int run_user_list(struct invocation *invocation)
{
    return run_errand(&(struct errand){ invocation }, list_users);
}

static void on_token_made(void *ctx, const struct outcome *outcome, const struct err *err)
{
    struct errand *errand = ctx;

    if (!succeeded(errand, err))
        return;
    if (errand->invocation->json)
        tokens_write(&errand->out, outcome);
    else
        buf_add(&errand->out, outcome->secret);
}

static void create_token(struct errand *errand)
{
    const char *days = command_option(errand->invocation, "days");
    struct token_request request = { errand->operand,
                                     str_of(command_option(errand->invocation, "label")), days };
    uint64_t count;

    request.days = str_to_u64(str_of(days), &count) ? (double)count : 0;
    tokens_create(errand->auth, &account_operator, &errand->actor, &request, on_token_made, errand);
}

static int run_token_create(struct invocation *invocation)
{
    return run_errand(&(struct errand){ invocation }, create_token);
}

static void add_expiry(struct buf *out, time_t expires)
{
    char note[sizeof(" (expires YYYY-MM-DD)")] = "";
    struct tm utc;

    if (expires)
        strftime(note, sizeof(note), " (expires %Y-%m-%d)", gmtime_r(&expires, &utc));
    buf_puts(out, note);
}

static void list_tokens(struct errand *errand)
{
    const struct roll *roll = auth_roll(errand->auth);
    struct buf *out = &errand->out;

    errand->done = true;
    if (errand->invocation->json) {
        tokens_write_all(out, errand->auth, NULL);
        return;
    }
    for (size_t i = 0; i < roll->credential_count; i++) {
        const struct store_credential *token = &roll->credentials[i];
        const struct user *user = tokens_owner(errand->auth, token, NULL);

        if (user) {
            buf_printf(out, "%s%s  %.10s  %-24s ", out->len ? "\n" : "", token->id.ptr,
                       token->created_at.ptr, user->account.name.ptr);
            terminal_add_text(out, token->label, false);
            add_expiry(out, token->expires);
        }
    }
    if (!out->len)
        buf_puts(out, "There are no tokens. Make one with `assay token create USER`.");
}

static int run_token_list(struct invocation *invocation)
{
    return run_errand(&(struct errand){ invocation }, list_tokens);
}

static void revoke_token(struct errand *errand)
{
    tokens_revoke(errand->auth, &account_operator, &errand->actor, errand->operand, on_done,
                  errand);
}

static int run_token_revoke(struct invocation *invocation)
{
    return run_errand(&(struct errand){ invocation, .deed = "Revoked" }, revoke_token);
}

// clang-format off
#define USER_OPTIONS \
    { "role", "ROLE", "viewer, editor or administrator; a new user is a viewer" }, \
    { "sources", "NAMES", "The only sources to allow, separated by commas; * for all" }, \
    { "database-role", "ROLE", "The PostgreSQL role that queries run as; empty for none" }, \
    { "budget", "N", "Model tokens a day; 0 for no limit, default for ASSAY_DAILY_TOKENS" }, \
    { "no-password", NULL, "For a user who has only tokens or single sign-on" }
// clang-format on

const struct command command_user_add = {
    .name = "user add",
    .operand = "NAME",
    .summary = "Adds a user, with a password from the terminal or standard input",
    .has_json = true,
    .options = { USER_OPTIONS },
    .run = run_user_add,
};

const struct command command_user_list = {
    .name = "user list",
    .summary = "Lists the users",
    .has_json = true,
    .run = run_user_list,
};

const struct command command_user_set = {
    .name = "user set",
    .operand = "NAME",
    .summary = "Changes a user",
    .has_json = true,
    .options = { USER_OPTIONS,
                 { "password", NULL, "Read a new password from the terminal or standard input" },
                 { "disable", NULL, "Refuse the user, but keep their chats and tokens" },
                 { "enable", NULL, "Undo --disable" } },
    .run = run_user_set,
};

const struct command command_user_remove = {
    .name = "user remove",
    .operand = "NAME",
    .summary = "Removes a user, and deletes their chats and tokens",
    .run = run_user_remove,
};

const struct command command_token_create = {
    .name = "token create",
    .operand = "USER",
    .summary = "Makes an API token for a user, and prints it this once",
    .has_json = true,
    .options = { { "label", "TEXT", "What it is for" },
                 { "days", "N",
                   "Whole days until it expires; by default it lasts until revoked" } },
    .run = run_token_create,
};

const struct command command_token_list = {
    .name = "token list",
    .summary = "Lists the API tokens",
    .has_json = true,
    .run = run_token_list,
};

const struct command command_token_revoke = {
    .name = "token revoke",
    .operand = "ID",
    .summary = "Revokes an API token",
    .run = run_token_revoke,
};
