#include "agent/source/connections.h"

#include "agent/store/topics.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/log.h"

#define STORE_RETRY_MS 1000
/* A key file or a database's file may yet appear. */
#define BROKEN_RETRY_MS 30000

/* The store's rows that are among the sources. */
struct known {
    struct store_connection *items;
    size_t count;
    struct arena arena;
};

struct connections {
    struct connections_config config;
    struct sources *sources; /* NULL once closed. */
    struct known known;
    struct store_watch *watch;
    struct timer *retry;
    size_t pending;
};

/* One job in the store. */
struct errand {
    struct connections *connections;
    struct store_connection changed;
    struct err err;
    store_cb done; /* May be NULL. */
    void *ctx;
    struct arena arena;
};

static const struct store_connection *find(const struct known *known, struct str name)
{
    for (size_t i = 0; i < known->count; i++) {
        if (str_eq(known->items[i].name, name))
            return &known->items[i];
    }
    return NULL;
}

const struct store_connection *connections_find(const struct connections *connections,
                                                struct str name)
{
    return find(&connections->known, name);
}

static bool is_configured(const struct connections *connections, struct str name)
{
    struct str other;

    for (size_t i = 0; (other = sources_name_at(connections->sources, i)).ptr; i++) {
        if (str_eq(other, name))
            return !connections_find(connections, name);
    }
    return false;
}

static struct source *open_stored(const struct connections_config *config,
                                  const struct store_connection *stored, struct err *err)
{
    struct arena arena = { 0 };
    struct str plain = vault_open(&config->vault, &arena, stored->name, stored->sealed, err);
    const cJSON *fields = plain.ptr ? json_parse(&arena, plain, err) : NULL;
    struct connection connection = { stored->name.ptr, json_get_str(fields, "url").ptr,
                                     json_get_str(fields, "token").ptr,
                                     json_get_str(fields, "dialect").ptr };
    struct source *source = fields ? config->open(config->ctx, &connection, err) : NULL;

    arena_free(&arena);
    return source;
}

static void take_up(struct connections *connections, const struct store_connection *stored)
{
    const struct store_connection *before = connections_find(connections, stored->name);
    bool is_new = !before || !str_eq(before->sealed, stored->sealed);
    struct err err;

    if (!is_new && sources_find(connections->sources, stored->name, &account_operator, &err))
        return;

    struct source *source = open_stored(&connections->config, stored, &err);
    if (source) {
        sources_add(connections->sources, source);
        return;
    }
    sources_add_broken(connections->sources, stored->name, &err);
    if (!connections->config.follows)
        return;
    timer_start(connections->retry, BROKEN_RETRY_MS);
    if (is_new)
        log_line("the source %s cannot be used: %s", stored->name.ptr, err.message);
}

static void apply(struct connections *connections, const struct store_connection *all, size_t count)
{
    const char *only = connections->config.only;
    struct known now = { 0 }, *before = &connections->known;

    for (size_t i = 0; i < count; i++) {
        const struct store_connection *row = &all[i];

        if ((only && !str_is(row->name, only)) || is_configured(connections, row->name))
            continue;
        *ARENA_PUSH(&now.arena, now.items, now.count) = (struct store_connection){
            arena_copy(&now.arena, row->name), arena_copy(&now.arena, row->sealed),
            arena_copy(&now.arena, row->updated_by), arena_copy(&now.arena, row->updated_at)
        };
        take_up(connections, &now.items[now.count - 1]);
    }
    for (size_t i = 0; i < before->count; i++) {
        if (!find(&now, before->items[i].name))
            sources_remove(connections->sources, before->items[i].name);
    }
    arena_free(&before->arena);
    *before = now;
}

static void free_if_idle(struct connections *connections)
{
    if (connections->sources || connections->pending)
        return;
    arena_free(&connections->known.arena);
    free(connections);
}

static void on_listed(void *ctx, const struct store_connection *all, size_t count,
                      const struct err *err)
{
    struct errand *errand = ctx;
    struct connections *connections = errand->connections;

    if (connections->sources && !err)
        apply(connections, all, count);
    else if (connections->sources && !errand->done)
        timer_start(connections->retry, STORE_RETRY_MS);
    if (errand->done)
        errand->done(errand->ctx, err);
    connections->pending--;
    free_if_idle(connections);
    arena_free(&errand->arena);
    free(errand);
}

static struct errand *errand_new(struct connections *connections, store_cb done, void *ctx)
{
    struct errand *errand = NEW(struct errand);

    *errand = (struct errand){ connections, .done = done, .ctx = ctx };
    connections->pending++;
    return errand;
}

static void refresh(void *ctx)
{
    struct connections *connections = ctx;

    store_list_connections(connections->config.store, on_listed,
                           errand_new(connections, NULL, NULL));
}

void connections_start(struct sources *sources, const struct connections_config *config,
                       store_cb ready, void *ctx)
{
    struct connections *connections = NEW(struct connections);

    connections->config = *config;
    connections->sources = sources;
    connections->retry = timer_new(config->loop, refresh, connections);
    if (config->follows)
        connections->watch =
            store_watch(config->store, STORE_CONNECTIONS_TOPIC, refresh, connections);
    sources_set_connections(sources, connections);
    store_list_connections(config->store, on_listed, errand_new(connections, ready, ctx));
}

void connections_close(struct connections *connections)
{
    if (!connections)
        return;
    if (connections->watch)
        store_unwatch(connections->watch);
    timer_free(connections->retry);
    connections->sources = NULL;
    free_if_idle(connections);
}

struct source *connections_try(struct connections *connections, const struct connection *connection,
                               struct err *err)
{
    struct connection nameless = *connection;

    nameless.name = NULL;
    return connections->config.open(connections->config.ctx, &nameless, err);
}

bool connections_check_change(const struct connections *connections,
                              enum store_connection_change change, struct str name, struct err *err)
{
    if (!sources_check_name(name, err))
        return false;
    if (connections->config.only)
        return err_set(err, ERR_CONFLICT,
                       "this service was started with --source, so it manages no connections");
    if (!is_configured(connections, name))
        return true;
    err_set(err, ERR_CONFLICT, "the source \"%.*s\" comes from the service's settings",
            STR_ARG(name));
    return err_hint(err, change == STORE_CONNECTION_ADD ? "Choose another name."
                                                        : "Change it there, and restart.");
}

static struct str seal(struct errand *errand, const struct connection *connection)
{
    struct buf plain = { 0 };

    buf_putc(&plain, '{');
    json_put_text(&plain, "url", connection->url);
    if (connection->token)
        json_put_text(&plain, "token", connection->token);
    if (connection->dialect)
        json_put_text(&plain, "dialect", connection->dialect);
    buf_putc(&plain, '}');

    struct str sealed = vault_seal(&errand->connections->config.vault, &errand->arena,
                                   str_of(connection->name), buf_str(&plain), &errand->err);
    buf_free(&plain);
    return sealed;
}

static void fail_errand(void *ctx)
{
    on_listed(ctx, NULL, 0, &((struct errand *)ctx)->err);
}

void connections_change(struct connections *connections, enum store_connection_change change,
                        const struct connection *connection, struct str by, store_cb done,
                        void *ctx)
{
    struct errand *errand = errand_new(connections, done, ctx);

    errand->changed = (struct store_connection){
        arena_copy(&errand->arena, str_of(connection->name)),
        change == STORE_CONNECTION_DELETE ? STR("") : seal(errand, connection),
        arena_copy(&errand->arena, by),
    };
    if (errand->changed.sealed.ptr)
        store_change_connection(connections->config.store, change, &errand->changed, on_listed,
                                errand);
    else
        loop_defer(connections->config.loop, fail_errand, errand);
}
