#include "agent/auth/directory.h"

#include "agent/store/leases.h"
#include "agent/store/topics.h"
#include "base/json.h"

#define REST_MS 20
#define MAX_WAITING 4096
#define LEAST_SPARE_ROOM 64

struct waiter {
    struct directory *directory;
    store_cb done;
    void *ctx;
    STAILQ_ENTRY(waiter) link;
};

struct read {
    STAILQ_HEAD(, waiter) waiters;
    size_t count;
    bool is_announced; /* The store has said that there is something new. */
};

struct directory {
    uv_loop_t *loop;
    struct store *store;
    struct store_watch *watch;
    struct roll roll;
    enum {
        IDLE,
        READING,
        RESTING,
        CLOSED, /* With a read still to call back. */
    } state;
    struct read current, next;
    struct timer *rest;
    bool is_stale;
    uint64_t read_at;
    loop_cb changed;
    void *changed_ctx;
};

static void take_sources(struct arena *arena, struct account *account, struct str json)
{
    const cJSON *list = json_parse(arena, json, &(struct err){ 0 });
    struct str *names = ARENA_NEW(arena, struct str, (size_t)cJSON_GetArraySize(list));

    JSON_EACH(name, list)
        names[account->source_count++] = json_str(name);
    account->sources = names;
}

static void take_user(struct roll *roll, struct user *user, const struct store_user *stored)
{
    struct arena *arena = &roll->arena;
    struct account *account = &user->account;

    account->id = arena_copy(arena, stored->id);
    account->name = arena_copy(arena, stored->name);
    account->database_role = arena_copy(arena, stored->database_role);
    account->has_own_budget = str_to_u64(stored->daily_tokens, &account->daily_tokens);
    if (stored->sources.len)
        take_sources(arena, account, stored->sources);
    user->password_hash = arena_copy(arena, stored->password_hash);
    user->is_disabled = !role_named(stored->role, &account->role) || str_is(stored->disabled, "1");
    user->created_at = arena_copy(arena, stored->created_at);
    *map_at(arena, &roll->users_by_name, account->name) = user;
    *map_at(arena, &roll->users_by_id, account->id) = user;
}

static void take_credential(struct roll *roll, struct store_credential *credential,
                            const struct store_credential *stored)
{
    struct arena *arena = &roll->arena;

    *credential = (struct store_credential){
        arena_copy(arena, stored->id),
        arena_copy(arena, stored->digest),
        arena_copy(arena, stored->user_id),
        arena_copy(arena, stored->token_id),
        arena_copy(arena, stored->label),
        arena_copy(arena, stored->created_at),
        stored->expires,
    };
    *map_at(arena, &roll->credentials_by_digest, credential->digest) = credential;
}

bool directory_keeps_reach(const struct directory *directory, const struct account *old)
{
    const struct user *user = map_get(&directory->roll.users_by_id, old->id);

    if (!user || user->is_disabled || !str_eq(old->database_role, user->account.database_role))
        return false;
    for (size_t i = 0; i < old->source_count; i++) {
        if (!account_may_use(&user->account, old->sources[i]))
            return false;
    }
    return old->sources || !user->account.sources;
}

/* A turn has its own copy of the account, so it would go on reading what its user no longer may. */
static void stop_overreaching_turns(struct directory *directory, const struct roll *before)
{
    for (size_t i = 0; i < before->user_count && leases_exist(directory->store); i++) {
        const struct account *old = &before->users[i].account;

        if (!before->users[i].is_disabled && !directory_keeps_reach(directory, old))
            leases_stop(directory->store, old->id, (struct str){ 0 });
    }
}

/* Reads and changes call back in the order in which they ran, so these are the newest yet. */
static void take_accounts(struct directory *directory, const struct store_accounts *accounts)
{
    struct roll *roll = &directory->roll, before = *roll;

    *roll = (struct roll){ .generation = accounts->generation,
                           .user_count = accounts->user_count,
                           .credential_count = accounts->credential_count };
    /* Once it is used up all are read again, which also drops the sessions that have ended. */
    roll->credential_room = roll->credential_count + roll->credential_count / 4 + LEAST_SPARE_ROOM;
    roll->users = ARENA_NEW(&roll->arena, struct user, roll->user_count);
    roll->credentials = ARENA_NEW(&roll->arena, struct store_credential, roll->credential_room);
    for (size_t i = 0; i < roll->user_count; i++)
        take_user(roll, &roll->users[i], &accounts->users[i]);
    for (size_t i = 0; i < roll->credential_count; i++)
        take_credential(roll, &roll->credentials[i], &accounts->credentials[i]);
    stop_overreaching_turns(directory, &before);
    arena_free(&before.arena);
    if (directory->changed)
        directory->changed(directory->changed_ctx);
}

static void call_back(struct waiter *waiter, const struct err *err)
{
    waiter->done(waiter->ctx, err);
    free(waiter);
}

static void rest(struct directory *directory, uint64_t ms)
{
    directory->state = RESTING;
    timer_start(directory->rest, ms);
}

static void on_read(void *ctx, const struct store_accounts *accounts, const struct err *err)
{
    struct directory *directory = ctx;
    struct waiter *next = STAILQ_FIRST(&directory->current.waiters);

    if (directory->state == CLOSED) {
        free(directory);
        return;
    }
    if (accounts)
        take_accounts(directory, accounts);
    if (!err)
        directory->read_at = uv_now(directory->loop);
    directory->is_stale = err && (directory->is_stale || directory->current.is_announced);
    rest(directory, accounts ? 0 : REST_MS);
    for (struct waiter *waiter; (waiter = next);) {
        next = STAILQ_NEXT(waiter, link);
        call_back(waiter, err);
    }
}

static void read_if_due(struct directory *directory)
{
    if (directory->state != IDLE || !(directory->next.count || directory->next.is_announced))
        return;
    directory->state = READING;
    directory->current = directory->next;
    directory->next = (struct read){ .waiters = STAILQ_HEAD_INITIALIZER(directory->next.waiters) };
    store_read_accounts(directory->store, directory->roll.generation, on_read, directory);
}

static void on_rested(void *ctx)
{
    struct directory *directory = ctx;

    directory->state = IDLE;
    read_if_due(directory);
}

static void on_announced(void *ctx)
{
    struct directory *directory = ctx;

    directory->next.is_announced = true;
    /* The poll that ends a silence must not vouch for accounts from before it. */
    directory->is_stale = directory_is_stale(directory);
    /* A change made here is announced just before it brings the accounts along. */
    if (directory->state == IDLE)
        rest(directory, 0);
}

struct directory *directory_new(uv_loop_t *loop, struct store *store)
{
    struct directory *directory = NEW(struct directory);

    directory->loop = loop;
    directory->store = store;
    directory->watch = store_watch(store, STORE_ACCOUNTS_TOPIC, on_announced, directory);
    directory->rest = timer_new(loop, on_rested, directory);
    STAILQ_INIT(&directory->next.waiters);
    return directory;
}

void directory_close(struct directory *directory)
{
    store_unwatch(directory->watch);
    timer_free(directory->rest);
    arena_free(&directory->roll.arena);
    if (directory->state == READING)
        directory->state = CLOSED;
    else
        free(directory);
}

void directory_watch(struct directory *directory, loop_cb changed, void *ctx)
{
    directory->changed = changed;
    directory->changed_ctx = ctx;
}

const struct roll *directory_roll(const struct directory *directory)
{
    return &directory->roll;
}

bool directory_is_stale(const struct directory *directory)
{
    return directory->is_stale || (store_is_silent(directory->store) &&
                                   uv_now(directory->loop) - directory->read_at > STORE_SILENCE_MS);
}

static struct waiter *waiter_new(struct directory *directory, store_cb done, void *ctx)
{
    struct waiter *waiter = NEW(struct waiter);

    *waiter = (struct waiter){ directory, done, ctx };
    return waiter;
}

static void turn_away(void *waiter)
{
    struct err err;

    err_set(&err, ERR_BUSY, "too many requests are waiting to be identified");
    call_back(waiter, &err);
}

static void await_read(struct waiter *waiter)
{
    struct directory *directory = waiter->directory;

    STAILQ_INSERT_TAIL(&directory->next.waiters, waiter, link);
    directory->next.count++;
    read_if_due(directory);
}

void directory_refresh(struct directory *directory, store_cb done, void *ctx)
{
    struct waiter *waiter = waiter_new(directory, done, ctx);

    if (directory->next.count >= MAX_WAITING)
        loop_defer(directory->loop, turn_away, waiter);
    else
        await_read(waiter);
}

/* False if the roll lacks an earlier change, or room. */
static bool take_addition(struct roll *roll, const struct store_accounts *accounts)
{
    if (accounts->generation != roll->generation + 1 ||
        roll->credential_count == roll->credential_room)
        return false;
    take_credential(roll, &roll->credentials[roll->credential_count++], accounts->added);
    roll->generation++;
    return true;
}

static void on_changed(void *ctx, const struct store_accounts *accounts, const struct err *err)
{
    struct waiter *waiter = ctx;

    if (accounts && !accounts->added) {
        take_accounts(waiter->directory, accounts);
    } else if (accounts && !take_addition(&waiter->directory->roll, accounts)) {
        await_read(waiter);
        return;
    }
    call_back(waiter, err);
}

void directory_change(struct directory *directory, const struct store_account_change *change,
                      store_cb done, void *ctx)
{
    store_change_accounts(directory->store, change, on_changed, waiter_new(directory, done, ctx));
}
