#include "agent/store/users.h"

#include <time.h>

#include "agent/store/topics.h"
#include "base/timestamp.h"

#define USER_COLUMNS \
    "id, name, role, password_hash, sources, database_role, daily_tokens, disabled, created_at"
#define CREDENTIAL_COLUMNS "id, digest, user_id, token_id, label, created_at, expires"
#define IS_SESSION "(expires > 0 AND token_id <> id)"

struct accounts_job {
    struct store_job job;
    uint64_t known;
    const struct store_account_change *change;
    struct store_accounts accounts;
    struct store_credential added;
    store_accounts_cb done;
};

bool store_credential_is_session(const struct store_credential *credential)
{
    return credential->expires && !str_eq(credential->token_id, credential->id);
}

bool store_credential_has_ended(const struct store_credential *credential)
{
    return credential->expires && credential->expires <= time(NULL);
}

static struct store_user user_at(const struct db_rows *rows, size_t row)
{
    const struct str *cells = &rows->cells[row * rows->column_count];

    return (struct store_user){ cells[0], cells[1], cells[2], cells[3], cells[4],
                                cells[5], cells[6], cells[7], cells[8] };
}

static struct store_credential credential_at(const struct db_rows *rows, size_t row)
{
    const struct str *cells = &rows->cells[row * rows->column_count];

    return (struct store_credential){ cells[0],
                                      cells[1],
                                      cells[2],
                                      cells[3],
                                      cells[4],
                                      cells[5],
                                      (int64_t)store_number_at(rows, row, 6) };
}

/* The generation is read first, so the rows are never older than it says. */
static bool read_accounts(struct store_job *job, struct db_blocking *db)
{
    struct accounts_job *op = (struct accounts_job *)job;
    struct store_accounts *accounts = &op->accounts;
    const struct db_rows *rows = store_query(job, db, "SELECT generation FROM accounts", NULL);

    if (!rows)
        return false;
    accounts->generation = store_number_at(rows, 0, 0);
    if (accounts->generation == op->known || accounts->added)
        return true;

    rows = store_query(job, db, "SELECT " USER_COLUMNS " FROM users ORDER BY name", NULL);
    if (!rows)
        return false;
    for (size_t i = 0; i < rows->row_count; i++)
        *ARENA_PUSH(&job->arena, accounts->users, accounts->user_count) = user_at(rows, i);

    rows = store_query(job, db,
                       "SELECT " CREDENTIAL_COLUMNS " FROM credentials ORDER BY created_at", NULL);
    for (size_t i = 0; rows && i < rows->row_count; i++)
        *ARENA_PUSH(&job->arena, accounts->credentials, accounts->credential_count) =
            credential_at(rows, i);
    return rows != NULL;
}

/* Runs a statement that must give a row. */
static const struct db_rows *require_row(struct store_job *job, struct db_blocking *db,
                                         const char *sql, const struct str *params,
                                         enum err_code code, const char *otherwise)
{
    const struct db_rows *rows = store_query(job, db, sql, params);

    if (rows && !rows->row_count) {
        err_set(&job->err, code, "%s", otherwise);
        return NULL;
    }
    return rows;
}

static bool add_user(struct store_job *job, struct db_blocking *db,
                     const struct store_account_change *change)
{
    const struct store_user *user = &change->user;

    return require_row(job, db,
                       "INSERT INTO users (" USER_COLUMNS
                       ") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)"
                       " ON CONFLICT (name) DO NOTHING RETURNING id",
                       (struct str[]){ user->id, user->name, user->role, user->password_hash,
                                       user->sources, user->database_role, user->daily_tokens,
                                       user->disabled, timestamp_in(&job->arena, 0) },
                       ERR_CONFLICT, "there is a user of that name already");
}

static struct str either(struct str given, struct str old)
{
    return given.ptr ? given : old;
}

static bool set_user(struct store_job *job, struct db_blocking *db,
                     const struct store_account_change *change)
{
    const struct store_user *given = &change->user;
    const struct db_rows *rows =
        require_row(job, db, "SELECT " USER_COLUMNS " FROM users WHERE id = $1", &given->id,
                    ERR_NOT_FOUND, "the user has been removed");

    if (!rows)
        return false;

    struct store_user old = user_at(rows, 0);
    struct str values[] = {
        old.id,
        either(given->role, old.role),
        either(given->password_hash, old.password_hash),
        either(given->sources, old.sources),
        either(given->database_role, old.database_role),
        either(given->daily_tokens, old.daily_tokens),
        either(given->disabled, old.disabled),
    };
    if (!store_execute(job, db,
                       "UPDATE users SET role = $2, password_hash = $3, sources = $4,"
                       " database_role = $5, daily_tokens = $6, disabled = $7 WHERE id = $1",
                       values))
        return false;
    if (!given->password_hash.ptr && !str_is(given->disabled, "1"))
        return true;
    return store_execute(job, db,
                         "DELETE FROM credentials WHERE user_id = $1 AND id <> $2 AND " IS_SESSION,
                         (struct str[]){ old.id, change->kept_session });
}

static bool remove_user(struct store_job *job, struct db_blocking *db,
                        const struct store_account_change *change)
{
    const struct str *id = &change->user.id;

    return store_execute(job, db, "DELETE FROM users WHERE id = $1", id) &&
           store_execute(job, db, "DELETE FROM credentials WHERE user_id = $1", id) &&
           store_execute(job, db, "DELETE FROM boards WHERE owner = $1", id) &&
           store_execute(job, db, "DELETE FROM runs WHERE owner = $1", id) &&
           store_execute(job, db, "DELETE FROM chats WHERE owner = $1", id);
}

static bool make_room_for_session(struct store_job *job, struct db_blocking *db,
                                  const struct store_credential *session, bool *ended_any)
{
    if (session->token_id.len &&
        !require_row(job, db, "SELECT id FROM credentials WHERE id = $1", &session->token_id,
                     ERR_UNAUTHORIZED, "the token has been revoked"))
        return false;

    const struct db_rows *oldest =
        store_query(job, db,
                    "DELETE FROM credentials WHERE user_id = $1 AND " IS_SESSION
                    "  AND id NOT IN (SELECT id FROM credentials WHERE user_id = $1 AND " IS_SESSION
                    "    ORDER BY created_at DESC LIMIT $2) RETURNING id",
                    (struct str[]){ session->user_id, store_number(job, STORE_MAX_SESSIONS - 1) });
    *ended_any = oldest && oldest->row_count;
    return oldest != NULL;
}

static bool check_room_for_token(struct store_job *job, struct db_blocking *db, struct str user_id)
{
    const struct db_rows *rows = store_query(
        job, db, "SELECT count(*) FROM credentials WHERE user_id = $1 AND NOT " IS_SESSION,
        &user_id);

    if (!rows || store_number_at(rows, 0, 0) < STORE_MAX_TOKENS)
        return rows != NULL;
    err_set(&job->err, ERR_CONFLICT, "a user may have at most %d tokens", STORE_MAX_TOKENS);
    return err_hint(&job->err, "Revoke one first.");
}

static bool add_credential(struct store_job *job, struct db_blocking *db,
                           const struct store_account_change *change)
{
    struct accounts_job *op = (struct accounts_job *)job;
    const struct store_credential *added = &op->added;
    bool ended_any = false;

    op->added = change->credential;
    op->added.created_at = timestamp_in(&job->arena, 0);

    if (!store_execute(job, db, "DELETE FROM credentials WHERE expires > 0 AND expires <= $1",
                       (struct str[]){ store_number(job, (uint64_t)time(NULL)) }))
        return false;

    bool has_room = store_credential_is_session(added)
                        ? make_room_for_session(job, db, added, &ended_any)
                        : check_room_for_token(job, db, added->user_id);
    op->accounts.added = ended_any ? NULL : added;
    return has_room &&
           store_execute(job, db,
                         "INSERT INTO credentials (" CREDENTIAL_COLUMNS ")"
                         " VALUES ($1, $2, $3, $4, $5, $6, $7)",
                         (struct str[]){ added->id, added->digest, added->user_id, added->token_id,
                                         added->label, added->created_at,
                                         store_number(job, (uint64_t)added->expires) });
}

static bool remove_credential(struct store_job *job, struct db_blocking *db,
                              const struct store_account_change *change)
{
    return store_execute(job, db, "DELETE FROM credentials WHERE id = $1 OR token_id = $1",
                         &change->credential.id);
}

static bool check_password_unchanged(struct store_job *job, struct db_blocking *db,
                                     const struct store_account_change *change)
{
    return !change->checked_hash.len ||
           require_row(job, db,
                       "SELECT id FROM users WHERE id = $1 AND password_hash = $2 AND disabled = 0",
                       (struct str[]){ change->user.id, change->checked_hash }, ERR_UNAUTHORIZED,
                       "the account has just been changed");
}

static bool find_administrator(struct store_job *job, struct db_blocking *db,
                               const struct store_account_change *change, bool *found)
{
    const struct db_rows *rows =
        store_query(job, db,
                    "SELECT id FROM users WHERE role = 'administrator' AND disabled = 0"
                    "  AND (CAST($1 AS BIGINT) = 1 OR password_hash <> ''"
                    "    OR id IN (SELECT user_id FROM credentials WHERE expires = 0)) LIMIT 1",
                    (struct str[]){ store_flag(change->proxy_signs_in) });

    *found = rows && rows->row_count;
    return rows != NULL;
}

static bool check_administrator_left(struct store_job *job, struct db_blocking *db,
                                     const struct store_account_change *change)
{
    bool found;

    if (!find_administrator(job, db, change, &found) || found)
        return found;
    err_set(&job->err, ERR_CONFLICT, "that would leave no administrator who can sign in");
    return err_hint(&job->err, "Make another administrator first.");
}

static bool change_accounts(struct store_job *job, struct db_blocking *db)
{
    static bool (*const steps[])(struct store_job *, struct db_blocking *,
                                 const struct store_account_change *) = {
        [STORE_ADD_USER] = add_user,
        [STORE_SET_USER] = set_user,
        [STORE_REMOVE_USER] = remove_user,
        [STORE_ADD_CREDENTIAL] = add_credential,
        [STORE_REMOVE_CREDENTIAL] = remove_credential,
    };
    const struct store_account_change *change = ((struct accounts_job *)job)->change;
    bool had_administrator = false;

    /* The row's lock makes changes take turns, on whichever replica they are made. */
    return store_execute(job, db, "UPDATE accounts SET generation = generation + 1", NULL) &&
           (!change->keeps_administrator ||
            find_administrator(job, db, change, &had_administrator)) &&
           check_password_unchanged(job, db, change) && steps[change->action](job, db, change) &&
           (!had_administrator || check_administrator_left(job, db, change)) &&
           read_accounts(job, db) && store_announce(job, db, STORE_ACCOUNTS_TOPIC);
}

static void finish(struct store_job *job, const struct err *err)
{
    struct accounts_job *op = (struct accounts_job *)job;

    op->done(job->ctx, err || op->accounts.generation == op->known ? NULL : &op->accounts, err);
}

void store_read_accounts(struct store *store, uint64_t known, store_accounts_cb done, void *ctx)
{
    struct accounts_job *op = NEW(struct accounts_job);

    op->job = (struct store_job){ .run = read_accounts, .finish = finish, .ctx = ctx };
    op->known = known;
    op->done = done;
    store_submit(store, &op->job);
}

void store_change_accounts(struct store *store, const struct store_account_change *change,
                           store_accounts_cb done, void *ctx)
{
    struct accounts_job *op = NEW(struct accounts_job);

    op->job =
        (struct store_job){ .writes = true, .run = change_accounts, .finish = finish, .ctx = ctx };
    op->change = change;
    op->done = done;
    store_submit(store, &op->job);
}
