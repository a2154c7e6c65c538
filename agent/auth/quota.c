#include "agent/auth/quota.h"

#include <inttypes.h>
#include <time.h>

#include "agent/auth/rate.h"
#include "agent/store/leases.h"
#include "agent/store/topics.h"
#include "agent/store/users.h"
#include "base/log.h"
#include "base/map.h"

#define DAY_S 86400
/* What a running turn is expected to cost, until it ends and is charged. */
#define TOKENS_SET_ASIDE 50000
#define USUAL_RUNNING_TURNS 100

struct quota {
    uv_loop_t *loop;
    struct store *store;
    struct quota_limits limits;
    struct rates *turns, *requests;
    struct store_watch *watches[2];
    unsigned references; /* The owner's, and one for each job in the store. */
    store_cb ready;
    void *ready_ctx;

    /* The least that each account is known to have spent on the day, by its id. */
    struct quota_day day;
    time_t day_number;
    struct map spent;
    struct arena arena;
};

struct quota_day quota_days_ago(unsigned days)
{
    time_t then = time(NULL) - (time_t)days * DAY_S;
    struct quota_day day;
    struct tm utc;

    strftime(day.text, sizeof(day.text), "%Y-%m-%d", gmtime_r(&then, &utc));
    return day;
}

static struct str today(struct quota *quota)
{
    time_t day_number = time(NULL) / DAY_S;

    if (day_number != quota->day_number) {
        quota->day_number = day_number;
        quota->day = quota_days_ago(0);
        quota->spent = (struct map){ 0 };
        arena_free(&quota->arena);
    }
    return str_of(quota->day.text);
}

static uint64_t *spent_today(struct quota *quota, struct str id)
{
    today(quota);

    uint64_t *tokens = map_get(&quota->spent, id);
    if (!tokens) {
        tokens = ARENA_NEW(&quota->arena, uint64_t, 1);
        *map_at(&quota->arena, &quota->spent, arena_copy(&quota->arena, id)) = tokens;
    }
    return tokens;
}

static void unref(struct quota *quota)
{
    if (--quota->references)
        return;
    rates_free(quota->turns);
    rates_free(quota->requests);
    arena_free(&quota->arena);
    free(quota);
}

static void on_totals(void *ctx, const struct store_usage *rows, size_t count,
                      const struct err *err)
{
    struct quota *quota = ctx;
    store_cb ready = quota->ready;

    for (size_t i = 0; i < count; i++) {
        uint64_t *tokens = spent_today(quota, rows[i].user_id);

        if (str_eq(rows[i].day, today(quota)) && rows[i].tokens > *tokens)
            *tokens = rows[i].tokens;
    }
    quota->ready = NULL;
    if (ready)
        ready(quota->ready_ctx, err);
    else if (err)
        log_line("usage may be undercounted: %s", err->message);
    unref(quota);
}

static void read_totals(void *ctx)
{
    struct quota *quota = ctx;

    quota->references++;
    store_read_usage(quota->store, today(quota), STR(""), on_totals, quota);
}

struct quota *quota_open(uv_loop_t *loop, struct store *store, struct quota_limits limits,
                         store_cb ready, void *ctx)
{
    struct quota *quota = NEW(struct quota);

    *quota = (struct quota){
        .loop = loop,
        .store = store,
        .limits = limits,
        .turns = rates_new(),
        .requests = rates_new(),
        /* A changed account may have a smaller budget, which it has spent elsewhere. */
        .watches = { store_watch(store, STORE_USAGE_TOPIC, read_totals, quota),
                     store_watch(store, STORE_ACCOUNTS_TOPIC, read_totals, quota) },
        .references = 1,
        .ready = ready,
        .ready_ctx = ctx,
    };
    read_totals(quota);
    return quota;
}

void quota_close(struct quota *quota)
{
    if (!quota)
        return;
    for (size_t i = 0; i < ARRAY_LEN(quota->watches); i++)
        store_unwatch(quota->watches[i]);
    unref(quota);
}

static bool admit(struct quota *quota, struct rates *rates, struct allowance allowance,
                  const char *things, struct err *err)
{
    unsigned wait_s = rates_take(rates, &allowance, 1, uv_now(quota->loop));

    if (!wait_s)
        return true;
    err_set(err, ERR_RATE_LIMITED, "you have reached your limit of %s, which is %u a minute",
            things, allowance.per_minute);
    err->retry_after_s = wait_s;
    return err_hint(err, "Try again in %u s.", wait_s);
}

bool quota_admit_request(struct quota *quota, const struct account *account, struct err *err)
{
    return account_is_operator(account) ||
           admit(quota, quota->requests,
                 (struct allowance){ account->id, quota->limits.requests_per_minute }, "requests",
                 err);
}

uint64_t quota_budget(const struct quota *quota, const struct account *account)
{
    return account->has_own_budget ? account->daily_tokens : quota->limits.daily_tokens;
}

static bool check_budget(struct quota *quota, struct str id, uint64_t budget, struct err *err)
{
    uint64_t spent = *spent_today(quota, id);

    if (spent >= budget) {
        err_set(err, ERR_RATE_LIMITED, "you have used today's budget of %" PRIu64 " model tokens",
                budget);
        err->retry_after_s = (unsigned)(DAY_S - time(NULL) % DAY_S);
        return err_hint(err, "It is renewed at midnight UTC, and an administrator can raise it.");
    }
    if (leases_count(quota->store, id) * TOKENS_SET_ASIDE < budget - spent)
        return true;
    err_set(err, ERR_RATE_LIMITED, "your running questions may use the rest of today's budget");
    err->retry_after_s = 1;
    return err_hint(err, "Wait for one of them, or stop it.");
}

/* Whoever raises the rate, or turns it off, expects as many at once. */
static bool check_running(const struct quota *quota, const struct account *account, struct err *err)
{
    size_t limit = max_size(USUAL_RUNNING_TURNS, quota->limits.turns_per_minute);

    if (!quota->limits.turns_per_minute || account_is_operator(account) ||
        leases_count(quota->store, account->id) < limit)
        return true;
    err_set(err, ERR_RATE_LIMITED, "%zu questions of yours are running, which is the limit", limit);
    err->retry_after_s = 1;
    return err_hint(err, "Wait for one of them, or stop it.");
}

bool quota_admit_turn(struct quota *quota, const struct account *account, struct err *err)
{
    uint64_t budget = quota_budget(quota, account);

    return check_running(quota, account, err) &&
           (!budget || check_budget(quota, account->id, budget, err)) &&
           admit(quota, quota->turns,
                 (struct allowance){ account->id, quota->limits.turns_per_minute }, "questions",
                 err);
}

void quota_charge(struct quota *quota, const struct account *account, uint64_t turns,
                  uint64_t tokens)
{
    struct store_usage spent = { today(quota), account->id, account->name, turns, tokens };

    *spent_today(quota, account->id) += tokens;
    quota->references++;
    store_add_usage(quota->store, &spent, quota_budget(quota, account), on_totals, quota);
}
