/* assay serve */
#include <sys/resource.h>

#include "agent/source/probe.h"
#include "agent/store/retention.h"
#include "base/log.h"
#include "cli/access.h"
#include "cli/drain.h"
#include "cli/wiring.h"
#include "web/api/api.h"

struct service {
    struct agent agent;
    struct api_config config;
    const char *made_token;
    bool logs_json;
    struct api *api;
    struct probe *warming;
    bool signalled;
    bool api_closed;
    bool done;
};

/* Each stream holds two sockets, and the usual soft limit is 1,024. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/* For a person, on standard output; or where logs are JSON, as one of them. */
PRINTF_LIKE(2, 3) static void say(const struct service *service, const char *format, ...)
{
    struct buf line = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&line, format, args);
    va_end(args);
    if (service->logs_json) {
        log_event(buf_str(&line), STR(""));
        buf_free(&line);
    } else {
        buf_putc(&line, '\n');
        command_print(&line);
    }
}

static void announce_sources(const struct service *service)
{
    struct sources *sources = service->agent.sources;
    struct str name;
    struct err broken;

    for (size_t i = 0; (name = sources_name_at(sources, i)).ptr; i++) {
        const struct source *source = sources_find(sources, name, &account_operator, &broken);
        bool is_alone = !sources_name_at(sources, 1).ptr;

        if (source && source_origin(source) == SOURCE_DEMO)
            say(service, "Database: the demo shop. Set DATABASE_URL to use your own.");
        else if (source)
            say(service, "Database: %s (%s)%s%s", db_name(source_db(source)),
                db_engine_name(source_db(source)), is_alone ? "" : ", as ",
                is_alone ? "" : name.ptr);
        if (source && source_origin(source) == SOURCE_GENERATED)
            say(service, "Catalog: generated, since no folder was found. It hides only likely "
                         "secrets; `assay catalog init` writes one to edit.");
    }
}

static void announce(void *ctx)
{
    const struct service *service = ctx;
    const struct api_config *config = &service->config;
    const struct agent *agent = &service->agent;
    bool any_address = !strcmp(config->host, "0.0.0.0") || !strcmp(config->host, "::");
    bool bracketed = strchr(config->host, ':');
    struct buf url = { 0 };

    announce_sources(service);
    if (agent->llm)
        say(service, "Model: %s (%s)", llm_model(agent->llm), llm_provider(agent->llm));
    else
        say(service, "Model: none, so only verified questions are answered. Set ANTHROPIC_API_KEY, "
                     "OPENAI_API_KEY or OPENAI_BASE_URL.");

    buf_printf(&url, "http://%s%s%s:%u", bracketed ? "[" : "", config->host, bracketed ? "]" : "",
               api_port(service->api));
    say(service, "Listening on %s", buf_cstr(&url));
    if (config->public_url) {
        url.len = 0;
        buf_puts(&url, config->public_url);
    } else if (any_address) {
        url.len = 0;
        buf_printf(&url, "http://localhost:%u", api_port(service->api));
    }
    if (service->made_token)
        say(service, "Sign in: %s/signin?token=%s", buf_cstr(&url), service->made_token);
    else
        say(service, "Sign in at %s", buf_cstr(&url));
    buf_free(&url);
}

static void on_warm(void *ctx, const struct probe_finding *findings, size_t count)
{
    struct service *service = ctx;

    service->warming = NULL;
    service->done = service->api_closed;
    for (size_t i = 0; i < count; i++) {
        const struct source *source = findings[i].source;

        if (source && findings[i].err.code && findings[i].err.code != ERR_TIMEOUT)
            log_err(&findings[i].err);
        else if (source && source_facts(source) && source_facts(source)->excess_rights.len)
            log_line("the database role %s in the source %s; `assay doctor` says how to limit it",
                     source_facts(source)->excess_rights.ptr, findings[i].name.ptr);
    }
}

static void on_api_closed(void *ctx)
{
    struct service *service = ctx;

    service->api_closed = true;
    service->done = !service->warming;
}

static void on_signal(void *service)
{
    ((struct service *)service)->signalled = true;
}

static void shut_down(struct service *service, unsigned grace_ms)
{
    drain_turns(&service->agent, service->api, grace_ms);
    if (service->warming)
        probe_cancel(service->warming);
    api_close(service->api, on_api_closed, service);
    command_wait(service->agent.loop, &service->done, NULL, NULL);
}

/* The jail proves itself in its own process while the store and the sources open. */
static bool open_parts(struct invocation *invocation, struct service *service, struct err *err)
{
    struct jail_probe probe;

    wire_start_jail_probe(invocation, &probe);
    bool opened = wire_agent(invocation, &service->agent, err) &&
                  access_open(invocation, &service->agent, &service->config, err);
    bool confined = wire_await_jail_probe(&probe);
    if (!opened)
        return false;
    if (confined)
        service->config.jail = probe.features;
    else
        *err = probe.err;
    return confined;
}

static int run(struct invocation *invocation)
{
    const struct settings *settings = &invocation->settings;
    struct service service = { .logs_json = settings->log_format == LOG_JSON };
    struct err err;

    raise_descriptor_limit();
    log_drop_when_unread();
    service.config = (struct api_config){
        .host = settings->host,
        .port = settings->port,
        .public_url = settings->public_url,
        .resume_grace_ms = settings->resume_grace_ms,
        .logs_requests = settings->logs_requests,
        .export_limits = settings->export_limits,
        .agent = &service.agent,
    };
    if (open_parts(invocation, &service, &err))
        service.api = api_start(&service.config, &err);
    if (service.api) {
        struct retention *retention =
            retention_start(invocation->loop, service.agent.store, settings->chat_retention_days,
                            settings->audit_retention_days);

        service.made_token = auth_make_first_token(service.config.auth);
        /* A database that is down is no reason not to serve: it may come up. */
        service.warming = probe_start(invocation->loop, service.agent.sources, &account_operator,
                                      true, on_warm, &service);
        /* Deferred, so that whoever reads it finds the signals already handled. */
        loop_defer(invocation->loop, announce, &service);
        command_wait(invocation->loop, &service.signalled, on_signal, &service);
        shut_down(&service, settings->shutdown_grace_ms);
        retention_close(retention);
    }
    access_close(&service.agent, &service.config);
    wire_close_agent(&service.agent);
    return service.api ? EXIT_SUCCESS : command_fail(invocation, &err);
}

const struct command command_serve = {
    .name = "serve",
    .summary = "Serves the page and the API",
    .serves = true,
    .run = run,
};
