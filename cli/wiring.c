#include "cli/wiring.h"

#include "agent/db/url.h"
#include "cli/container.h"
#include "cli/embeddings.h"

const char *wire_own_folder(struct arena *arena, const char *variable, const char *in_home)
{
    const char *base = getenv(variable);
    char home[PATH_MAX];
    size_t size = sizeof(home);

    if (base && base[0] == '/')
        return arena_printf(arena, "%s/assay", base).ptr;
    if (uv_os_homedir(home, &size) == 0 && size)
        return arena_printf(arena, "%s/%s/assay", home, in_home).ptr;
    return NULL;
}

static const char *store_url(struct settings *settings)
{
    const char *folder = wire_own_folder(&settings->arena, "XDG_STATE_HOME", ".local/state");

    if (settings->store || !folder)
        return settings->store;
    return arena_printf(&settings->arena, "sqlite:%s/store.db", folder).ptr;
}

const char *wire_store_path(struct settings *settings)
{
    struct db_url url = db_url_split(store_url(settings));

    return db_url_is_sqlite(url) ? arena_copy(&settings->arena, db_url_file(url.address)).ptr
                                 : NULL;
}

struct store *wire_store(struct invocation *invocation, struct err *err)
{
    const char *url = store_url(&invocation->settings);

    if (!container_check(invocation, err))
        return NULL;
    if (url)
        return store_open(invocation->loop, url, err);
    err_set(err, ERR_INVALID, "there is no home folder to keep the store in");
    err_hint(err, "Set ASSAY_STORE to sqlite:PATH or postgres://….");
    return NULL;
}

struct jail *wire_jail(struct invocation *invocation)
{
    return jail_new(invocation->loop,
                    &(struct jail_config){ .strict = invocation->settings.strict_jail });
}

bool wire_model(struct invocation *invocation, struct llm **llm, struct err *err)
{
    *llm = NULL;
    return !llm_configured(&invocation->settings.llm) ||
           (*llm = llm_new(invocation->loop, &invocation->settings.llm, err));
}

/* A server that needs no key is most likely a local one, and those have small contexts. */
static unsigned context_tokens(const struct settings *settings, const struct llm *llm)
{
    if (settings->context_tokens)
        return settings->context_tokens;
    return llm && llm_has_key(llm) ? 100000 : 8192;
}

static bool wire_storeless_parts(struct invocation *invocation, struct agent *agent,
                                 struct err *err)
{
    const struct settings *settings = &invocation->settings;

    agent->loop = invocation->loop;
    agent->max_steps = settings->max_steps;
    agent->is_private = settings->is_private;
    agent->approval = settings->approval;
    agent->approval_cost = settings->approval_cost;
    agent->jail = wire_jail(invocation);
    if (!wire_model(invocation, &agent->llm, err))
        return false;
    agent->context_tokens = context_tokens(settings, agent->llm);
    agent->prompts = prompts_load(settings->prompts, err);
    return agent->prompts != NULL;
}

static bool wire_data(struct invocation *invocation, struct agent *agent, struct store *store,
                      struct err *err)
{
    return embeddings_wire(invocation, store, &agent->semantic, err) &&
           (agent->sources = wire_sources(invocation, store, err));
}

bool wire_agent(struct invocation *invocation, struct agent *agent, struct err *err)
{
    return wire_storeless_parts(invocation, agent, err) &&
           (agent->store = wire_store(invocation, err)) &&
           wire_data(invocation, agent, agent->store, err);
}

bool wire_forgetful_agent(struct invocation *invocation, struct agent *agent, struct err *err)
{
    return wire_storeless_parts(invocation, agent, err) && wire_existing_store(invocation, err) &&
           (agent->store = store_open(invocation->loop, "sqlite::memory:", err)) &&
           wire_data(invocation, agent, invocation->store ? invocation->store : agent->store, err);
}

void wire_close_agent(struct agent *agent)
{
    embeddings_close(agent->loop, agent->semantic);
    sources_close(agent->sources);
    store_close(agent->store);
    prompts_free(agent->prompts);
    if (agent->llm)
        llm_close(agent->llm);
    if (agent->jail)
        jail_close(agent->jail);
}

void wire_settle(void *ctx, const struct err *err)
{
    struct awaited *awaited = ctx;

    awaited->done = true;
    awaited->ok = !err;
    if (err)
        *awaited->err = *err;
}

bool wire_await_source(uv_loop_t *loop, struct source *source, enum source_need need,
                       struct err *err)
{
    struct awaited awaited = { .err = err };

    command_wait(loop, &awaited.done, source_cancel_cb,
                 source_prepare(source, need, wire_settle, &awaited));
    return awaited.ok;
}

static void on_probed(void *ctx, const struct jail_output *output, const struct err *err)
{
    struct jail_probe *probe = ctx;

    if (!err)
        probe->features = output->features;
    wire_settle(&probe->awaited, err);
}

void wire_start_jail_probe(struct invocation *invocation, struct jail_probe *probe)
{
    *probe = (struct jail_probe){ invocation->loop, wire_jail(invocation), { .err = &probe->err } };

    struct jail_request request = { .snapshot = snapshot_new(NULL, 0, &probe->err),
                                    .is_last = true };
    if (request.snapshot)
        jail_run(probe->jail, &request, on_probed, probe);
    else
        probe->awaited.done = true;
    snapshot_unref(request.snapshot);
}

bool wire_await_jail_probe(struct jail_probe *probe)
{
    command_wait(probe->loop, &probe->awaited.done, NULL, NULL);
    jail_close(probe->jail);
    return probe->awaited.ok;
}
