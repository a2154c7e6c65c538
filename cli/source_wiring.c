#include "cli/source_wiring.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/db/url.h"
#include "agent/net/address_policy.h"
#include "agent/source/allowed_path.h"
#include "agent/source/connections.h"
#include "base/log.h"
#include "cli/demo.h"
#include "cli/wiring.h"

/* Lives in the settings' arena. */
struct opener {
    struct invocation *invocation;
    struct store *store;
    const char *store_file;
    bool is_bare; /* It ignores folders and edits. */
    bool serves, checks;
};

const char *wire_catalog_folder(const struct settings *settings)
{
    return settings->catalog ? settings->catalog : settings->usual_catalog;
}

/* The store holds every chat, so reading it as a source would show them to any asker. */
static bool check_not_store(const struct opener *opener, const struct source *source,
                            struct err *err)
{
    const char *file = db_file(source_db(source));
    struct stat a, b;

    if (!opener->store_file || !file || stat(opener->store_file, &a) < 0 || stat(file, &b) < 0 ||
        a.st_dev != b.st_dev || a.st_ino != b.st_ino)
        return true;
    err_set(err, ERR_INVALID, "DATABASE_URL names Assay's own store, which cannot be a source");
    return err_hint(err, "Point DATABASE_URL and ASSAY_STORE at different files.");
}

static bool use_demo(struct arena *arena, struct source_config *config, struct err *err)
{
    const char *path =
        demo_database(arena, wire_own_folder(arena, "XDG_CACHE_HOME", ".cache"), err);

    if (!path)
        return false;
    config->db.url = arena_printf(arena, "sqlite:%s", path).ptr;
    if (config->folder)
        return true;
    config->origin = SOURCE_DEMO;
    config->catalog = demo_catalog(err);
    return config->catalog != NULL;
}

static const char *folder_in_use(const struct settings *settings)
{
    if (settings->catalog || (settings->database_url && settings->usual_catalog &&
                              settings_may_exist(settings->usual_catalog)))
        return wire_catalog_folder(settings);
    return NULL;
}

/* A source with no name is only being tested. */
static struct source *open_source(const struct opener *opener, const struct settings *settings,
                                  const struct address_policy *policy, struct err *err)
{
    struct invocation *invocation = opener->invocation;
    struct source_config config = {
        .name = settings->source_name ? settings->source_name : "",
        .db = { settings->database_url, settings->time_zone, settings->pool_size, policy,
                settings->remote },
        .sql = { { settings->max_rows, settings->max_result_bytes, settings->query_timeout_ms },
                 settings->allowed_functions,
                 settings->sql_function },
        .origin = SOURCE_GENERATED,
        .folder = opener->is_bare ? NULL : folder_in_use(settings),
        .without_samples = settings->is_private,
        .store = opener->is_bare ? NULL : opener->store,
        .is_unnamed = !settings->url_name,
        .url_name = settings->url_name,
    };

    if (settings->unset_variable) {
        err_set(err, ERR_INVALID,
                "the source %s needs the environment variable %s, which is not set", config.name,
                settings->unset_variable);
        return NULL;
    }
    if (!settings->database_url && !use_demo(&invocation->settings.arena, &config, err))
        return NULL;
    config.db.remote.call_timeout_ms = settings->query_timeout_ms;
    if (config.folder)
        config.origin = SOURCE_FOLDER;
    /* A service takes up connections while it runs, so it loads their folders off the loop. */
    if (config.folder && !(opener->serves && policy) &&
        !(config.catalog = catalog_load(config.folder, err)))
        return NULL;

    struct source *source = source_open(invocation->loop, &config, err);
    bool watches = opener->serves && settings->source_name;
    catalog_unref(config.catalog);
    if (!source || (check_not_store(opener, source, err) &&
                    (!watches || source_watch(source, settings->catalog_refresh_ms, err))))
        return source;
    source_name_url(settings->url_name, err);
    source_close(source);
    return NULL;
}

static struct source *open_connection(void *ctx, const struct connection *connection,
                                      struct err *err)
{
    const struct opener *opener = ctx;
    const struct invocation *invocation = opener->invocation;
    /* With --source, no other connection is opened. */
    struct settings settings = invocation->settings.source && connection->name
                                   ? invocation->settings
                                   : invocation->sources.others;
    struct db_url url = db_url_split(connection->url);
    struct arena arena = { 0 };
    struct source *source = NULL;

    settings.source_name = connection->name;
    settings.database_url = connection->url;
    settings.remote = (struct db_remote_config){ connection->token, connection->dialect };
    settings.url_name = "the URL";
    settings.usual_catalog =
        connection->name ? source_usual_catalog(&arena, &settings, connection->name) : NULL;
    if (db_url_is_sqlite(url)) {
        const char *path = allowed_path(&arena, settings.allowed_paths,
                                        arena_copy(&arena, db_url_file(url.address)).ptr, err);

        settings.database_url = path ? arena_printf(&arena, "sqlite:%s", path).ptr : NULL;
    }
    if (settings.database_url)
        source = open_source(opener, &settings, invocation->address_policy, err);
    arena_free(&arena);
    return source;
}

static bool add_configured(struct opener *opener, struct sources *sources,
                           const struct settings *settings, struct err *err)
{
    struct source *source = open_source(opener, settings, NULL, err);

    if (source)
        sources_add(sources, source);
    else
        sources_add_broken(sources, str_of(settings->source_name), err);
    return source || opener->checks;
}

static bool add_connections(struct opener *opener, struct sources *sources, struct err *err)
{
    struct invocation *invocation = opener->invocation;
    struct settings *settings = &invocation->settings;
    struct connections_config config = {
        .loop = invocation->loop,
        .store = opener->store,
        .vault = { settings->secret_key,
                   opener->store_file
                       ? arena_printf(&settings->arena, "%s.key", opener->store_file).ptr
                       : NULL },
        .only = settings->source,
        .follows = opener->serves,
        .open = open_connection,
        .ctx = opener,
    };
    struct awaited awaited = { .err = err };

    if (!vault_check(&config.vault, err) ||
        (!invocation->address_policy &&
         !(invocation->address_policy = address_policy_new(settings->allowed_hosts, err))))
        return false;
    connections_start(sources, &config, wire_settle, &awaited);
    command_wait(invocation->loop, &awaited.done, NULL, NULL);
    return awaited.ok;
}

static bool check_chosen(const struct invocation *invocation, const struct sources *sources,
                         struct err *err)
{
    struct buf names = { 0 };

    if (sources_name_at(sources, 0).ptr)
        return true;
    for (size_t i = 0; i < invocation->sources.count; i++)
        buf_printf(&names, "%s%s", i ? ", " : "", invocation->sources.items[i].source_name);
    err_set(err, ERR_NOT_FOUND, "there is no source called \"%s\"", invocation->settings.source);
    err_hint(err, "The settings have %s. `assay doctor` also lists those in the store.",
             buf_cstr(&names));
    buf_free(&names);
    return false;
}

static struct sources *open_sources(struct opener wanted, struct err *err)
{
    struct invocation *invocation = wanted.invocation;
    struct settings *chosen = &invocation->settings;
    const struct source_list *list = &invocation->sources;
    bool wants_all = (wanted.serves || wanted.checks) && !chosen->source;
    struct opener *opener = ARENA_NEW(&chosen->arena, struct opener, 1);
    struct sources *sources = sources_new();

    *opener = wanted;
    opener->store_file = wire_store_path(chosen);
    bool ok = !chosen->source_name || add_configured(opener, sources, chosen, err);
    for (size_t i = 1; ok && wants_all && i < list->count; i++)
        ok = add_configured(opener, sources, &list->items[i], err);
    if (ok && opener->store && (wants_all || opener->serves || !chosen->source_name))
        ok = add_connections(opener, sources, err);
    if (ok && check_chosen(invocation, sources, err) &&
        (wants_all || opener->checks || sources_find(sources, STR(""), &account_operator, err)))
        return sources;
    sources_close(sources);
    return NULL;
}

struct sources *wire_sources(struct invocation *invocation, struct store *store, struct err *err)
{
    const struct command *command = invocation->command;

    return open_sources(
        (struct opener){ invocation, store, .serves = command->serves, .checks = command->checks },
        err);
}

static bool has_store(struct settings *settings)
{
    const char *file = wire_store_path(settings);

    if (!file)
        return settings->store != NULL;
    /* A home that is not ours, as under sudo or in a container, holds no store of ours. */
    return settings->store ? settings_may_exist(file) : access(file, F_OK) == 0;
}

bool wire_existing_store(struct invocation *invocation, struct err *err)
{
    return invocation->store || !has_store(&invocation->settings) ||
           (invocation->store = wire_store(invocation, err));
}

static struct source *open_one(struct invocation *invocation, bool is_bare, struct err *err)
{
    if ((!is_bare || !invocation->settings.source_name) && !wire_existing_store(invocation, err))
        return NULL;

    struct sources *sources =
        open_sources((struct opener){ invocation, invocation->store, .is_bare = is_bare }, err);
    return sources ? sources_close_but_first(sources) : NULL;
}

struct source *wire_source(struct invocation *invocation, struct err *err)
{
    return open_one(invocation, false, err);
}

struct source *wire_bare_source(struct invocation *invocation, struct err *err)
{
    return open_one(invocation, true, err);
}

void wire_mention_defaults(const struct invocation *invocation, const struct source *source)
{
    if (source_origin(source) == SOURCE_DEMO)
        log_line("DATABASE_URL is not set, so the database is the demo shop");
    else if (source_origin(source) == SOURCE_GENERATED && isatty(STDERR_FILENO))
        log_line("there is no folder %s, so the catalog is generated and hides only likely secrets",
                 wire_catalog_folder(&invocation->settings));
}

size_t wire_count_edits(struct invocation *invocation)
{
    struct err ignored;
    struct source *source =
        has_store(&invocation->settings) ? wire_source(invocation, &ignored) : NULL;
    bool is_known = source && source_origin(source) == SOURCE_FOLDER &&
                    wire_await_source(invocation->loop, source, SOURCE_NEEDS_CATALOG, &ignored);
    size_t count = is_known ? source_edit_count(source) : 0;

    source_close(source);
    return count;
}
