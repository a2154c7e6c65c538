#include "agent/llm/endpoint.h"

#include <limits.h>

#include "agent/llm/models.h"
#include "agent/llm/protocol.h"
#include "agent/net/url.h"

#define CONNECT_TIMEOUT_MS 10000
#define DEFAULT_STALL_TIMEOUT_MS 300000
/* A server that sends keep-alives is never silent, so a whole reply has a limit too. */
#define SILENCES_PER_REPLY 12

/* One family of variables, such as OPENAI_API_KEY and OPENAI_BASE_URL. */
struct vendor {
    const char *key_variable;
    const char *url_variable;
    const char *default_url;
    const char *model_prefix;
    size_t settings_offset;
};

static const struct vendor anthropic = { "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL",
                                         "https://api.anthropic.com", "claude",
                                         offsetof(struct llm_settings, anthropic) };
static const struct vendor openai = { "OPENAI_API_KEY", "OPENAI_BASE_URL",
                                      "https://api.openai.com/v1", "gpt",
                                      offsetof(struct llm_settings, openai) };
static const struct vendor deepseek = { "DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL",
                                        "https://api.deepseek.com", "deepseek",
                                        offsetof(struct llm_settings, deepseek) };

static const struct vendor embeddings = { "ASSAY_EMBEDDING_KEY", "ASSAY_EMBEDDING_URL",
                                          "https://api.openai.com/v1" };

static const struct host {
    const char *domain;
    enum server server;
    const char *base_path; /* Of its OpenAI API, for a URL that has no path. */
} hosts[] = {
    { "api.anthropic.com", SERVER_ANTHROPIC, "/v1" },
    { "api.openai.com", SERVER_OPENAI, "/v1" },
    { "openai.azure.com", SERVER_AZURE, "/openai/v1" },
    { "cognitiveservices.azure.com", SERVER_AZURE, "/openai/v1" },
    { "services.ai.azure.com", SERVER_AZURE, "/openai/v1" },
    { "api.deepseek.com", SERVER_DEEPSEEK, "" },
    { "api.mistral.ai", SERVER_MISTRAL, "/v1" },
    { "api.groq.com", SERVER_HOSTED, "/openai/v1" },
    { "openrouter.ai", SERVER_HOSTED, "/api/v1" },
    { "generativelanguage.googleapis.com", SERVER_HOSTED, "/v1beta/openai" },
};

static const struct host other_host = { "", SERVER_OTHER, "/v1" };

/* A blank setting counts as unset. */
static struct str setting(const char *value)
{
    return str_trim(str_of(value));
}

static const struct llm_vendor_settings *given(const struct llm_settings *settings,
                                               const struct vendor *vendor)
{
    return (const void *)((const char *)settings + vendor->settings_offset);
}

/* 0 if the vendor's variables are unset. A URL outranks a key, so that a key left in the shell
 * does not draw questions away from a local server. */
static int claim(const struct llm_settings *settings, const struct vendor *vendor)
{
    bool has_url = setting(given(settings, vendor)->base_url).len;
    bool has_key = setting(given(settings, vendor)->api_key).len;
    bool owns_model = str_starts(setting(settings->model), str_of(vendor->model_prefix));

    return has_url || has_key ? 1 + owns_model + 2 * has_url : 0;
}

static const struct vendor *stronger(const struct llm_settings *settings,
                                     const struct vendor *first, const struct vendor *second)
{
    return claim(settings, second) > claim(settings, first) ? second : first;
}

static const struct vendor *strongest(const struct llm_settings *settings)
{
    return stronger(settings, stronger(settings, &anthropic, &openai), &deepseek);
}

bool llm_configured(const struct llm_settings *settings)
{
    return setting(settings->provider).len || claim(settings, strongest(settings));
}

/* Leaves the protocol NULL where only the URL can tell. */
static const struct vendor *choose_vendor(struct endpoint *endpoint,
                                          const struct llm_settings *settings)
{
    struct str provider = setting(settings->provider);
    const struct vendor *vendor = NULL;

    if (!provider.len) {
        vendor = strongest(settings);
    } else if (str_is_nocase(provider, anthropic_protocol.provider)) {
        vendor = &anthropic;
    } else if (str_is_nocase(provider, "deepseek")) {
        vendor = &deepseek;
    } else if (str_is_nocase(provider, responses_protocol.provider)) {
        vendor = &openai;
        endpoint->protocol = &responses_protocol;
    } else if (str_is_nocase(provider, completions_protocol.provider)) {
        vendor = claim(settings, &deepseek) ? stronger(settings, &deepseek, &openai) : &openai;
        endpoint->protocol = &completions_protocol;
    }
    if (vendor == &anthropic)
        endpoint->protocol = &anthropic_protocol;
    if (vendor == &deepseek)
        endpoint->protocol = &completions_protocol;
    return vendor;
}

static const struct host *find_host(struct str name)
{
    for (size_t i = 0; i < ARRAY_LEN(hosts); i++) {
        size_t length = strlen(hosts[i].domain);
        size_t start = name.len - min_size(length, name.len);

        if (str_is_nocase(str_from(name, start), hosts[i].domain) &&
            (start == 0 || name.ptr[start - 1] == '.'))
            return &hosts[i];
    }
    return &other_host;
}

static bool drop_suffix(struct str *path, const char *suffix)
{
    bool found = str_ends(*path, str_of(suffix));

    if (found)
        path->len -= strlen(suffix);
    return found;
}

/* The NAME of Azure's /openai/deployments/NAME. */
static struct str deployment(struct str path)
{
    struct str prefix = STR("/openai/deployments/"), name = { 0 }, rest;

    if (str_starts(path, prefix))
        str_cut(str_from(path, prefix.len), '/', &name, &rest);
    return name;
}

static enum server server_at(const struct url *url, enum server otherwise)
{
    bool is_azure = deployment(url->path).len || str_contains(url->query, STR("api-version="));

    return is_azure ? SERVER_AZURE : otherwise;
}

static struct str base_path(const struct url *url)
{
    struct str base = url->path;

    while (drop_suffix(&base, "/"))
        continue;
    return base;
}

/* What a base path lacks of the host's usual one, such as /v1. */
static const char *missing_path(const struct host *host, struct str base)
{
    bool is_start = str_starts(str_of(host->base_path), base) && host->base_path[base.len] == '/';

    return is_start ? host->base_path + base.len : "";
}

/* Settles the server and protocol, and turns the base URL's path into the route's. */
static void route(struct endpoint *endpoint, const struct vendor *vendor, struct url *url)
{
    const struct host *host = find_host(url->host);
    struct str base = base_path(url);
    const char *missing = "";

    endpoint->server = server_at(url, vendor == &deepseek ? SERVER_DEEPSEEK : host->server);
    if (vendor == &anthropic) {
        drop_suffix(&base, anthropic_protocol.path);
        drop_suffix(&base, "/v1");
        missing = "/v1";
    } else if (drop_suffix(&base, responses_protocol.path)) {
        if (!endpoint->protocol)
            endpoint->protocol = &responses_protocol;
    } else if (!drop_suffix(&base, completions_protocol.path) && vendor == &openai) {
        missing = missing_path(host, base);
    }
    if (!endpoint->protocol)
        endpoint->protocol =
            host->server == SERVER_OPENAI ? &responses_protocol : &completions_protocol;
    url->path = arena_printf(&endpoint->arena, "%.*s%s%s", STR_ARG(base), missing,
                             endpoint->protocol->path);
}

static const char *default_model(const struct endpoint *endpoint)
{
    if (endpoint->protocol == &anthropic_protocol)
        return MODEL_DEFAULT_ANTHROPIC;
    if (endpoint->server == SERVER_DEEPSEEK)
        return MODEL_DEFAULT_DEEPSEEK;
    if (endpoint->server == SERVER_OPENAI ||
        (endpoint->server == SERVER_OTHER && endpoint->protocol == &responses_protocol))
        return MODEL_DEFAULT_OPENAI;
    return NULL;
}

static bool choose_model(struct endpoint *endpoint, const struct llm_settings *settings,
                         const struct vendor *vendor, const struct url *url, struct err *err)
{
    const struct str choices[] = { setting(settings->model),
                                   setting(given(settings, vendor)->model), deployment(url->path),
                                   str_of(default_model(endpoint)) };
    bool from_openai = endpoint->server == SERVER_OPENAI || endpoint->server == SERVER_AZURE;

    for (size_t i = 0; i < ARRAY_LEN(choices) && !endpoint->model.len; i++)
        endpoint->model = arena_copy(&endpoint->arena, choices[i]);
    if (!endpoint->model.len && endpoint->server != SERVER_OTHER) {
        err_set(err, ERR_INVALID, "no model is named, and %s needs one", url->host.ptr);
        return err_hint(err, "Set ASSAY_MODEL to the name of a model%s that can call tools.",
                        endpoint->server == SERVER_AZURE ? " deployment" : "");
    }
    if (from_openai && endpoint->protocol == &completions_protocol &&
        model_needs_responses(endpoint->model)) {
        err_set(err, ERR_INVALID, "%s cannot call tools over Chat Completions",
                endpoint->model.ptr);
        return err_hint(err, "Set ASSAY_PROVIDER=openai to use the Responses API.");
    }
    return true;
}

static bool check_key(const struct endpoint *endpoint, struct str key, const struct url *url,
                      struct err *err)
{
    if (!key.len && find_host(url->host) != &other_host) {
        err_set(err, ERR_INVALID, "%s needs an API key", url->host.ptr);
        return err_hint(err, "Set %s, or set %s to a local server.", endpoint->key_variable,
                        endpoint->url_variable);
    }
    for (size_t i = 0; i < key.len; i++) {
        unsigned char byte = (unsigned char)key.ptr[i];

        if (byte < ' ' || byte > '~') {
            err_set(err, ERR_INVALID, "%s holds a line break or another character that no key has",
                    endpoint->key_variable);
            return err_hint(err, "Copy the key again, on one line.");
        }
    }
    return true;
}

static void add_header(struct endpoint *endpoint, const char *start, struct str rest)
{
    const char *line = arena_printf(&endpoint->arena, "%s%.*s", start, STR_ARG(rest)).ptr;

    *ARENA_PUSH(&endpoint->arena, endpoint->headers, endpoint->header_count) = line;
}

static void add_headers(struct endpoint *endpoint, struct str key)
{
    const char *key_header = "Authorization: Bearer ";
    bool is_entra_token = str_starts(key, STR("eyJ")) && str_contains(key, STR("."));

    add_header(endpoint, "Content-Type: ", STR("application/json"));
    add_header(endpoint, "Accept: ", STR("text/event-stream, application/json"));
    if (endpoint->protocol == &anthropic_protocol) {
        key_header = "x-api-key: ";
        add_header(endpoint, "anthropic-version: ", STR("2023-06-01"));
        if (model_binds_thinking(endpoint->model))
            add_header(endpoint, "anthropic-beta: ", STR("thinking-binding-controls-2026-08-01"));
    } else if (endpoint->server == SERVER_AZURE && !is_entra_token) {
        key_header = "api-key: ";
    }
    if (key.len)
        add_header(endpoint, key_header, key);
}

static void add_secret(struct endpoint *endpoint, struct str secret)
{
    if (!secret.len)
        return;
    secret = arena_copy(&endpoint->arena, secret);
    *ARENA_PUSH(&endpoint->arena, endpoint->secrets, endpoint->secret_count) = secret;
}

static void collect_secrets(struct endpoint *endpoint, struct str key, const struct url *url)
{
    struct str query = url->query, parameter, name, value;

    add_secret(endpoint, key);
    add_secret(endpoint, url->password.len ? url->password : url->user);
    add_secret(endpoint, url->plain_password);
    while (str_next(&query, '&', &parameter)) {
        if (str_cut(parameter, '=', &name, &value) && !str_is(name, "api-version"))
            add_secret(endpoint, value);
    }
}

static bool read_url(struct endpoint *endpoint, const struct vendor *vendor, const char *base_url,
                     struct url *url, struct err *err)
{
    struct str base = arena_copy(&endpoint->arena, setting(base_url));

    endpoint->key_variable = vendor->key_variable;
    endpoint->url_variable = vendor->url_variable;
    if (url_parse(&endpoint->arena, base.len ? base.ptr : vendor->default_url, url))
        return true;
    err_set(err, ERR_INVALID, "%s is not an http or https URL", vendor->url_variable);
    return err_hint(err,
                    "Write it like %s or http://localhost:8080, and percent-encode any "
                    "password in it.",
                    vendor->default_url);
}

static void address(struct endpoint *endpoint, struct str key, const struct url *url)
{
    add_headers(endpoint, key);
    collect_secrets(endpoint, key, url);
    endpoint->has_key = key.len > 0;
    endpoint->url = url_whole(&endpoint->arena, url).ptr;
    endpoint->shown_url = url_shown(&endpoint->arena, url).ptr;
}

bool endpoint_resolve(struct endpoint *endpoint, const struct llm_settings *settings,
                      struct err *err)
{
    const struct vendor *vendor = choose_vendor(endpoint, settings);
    struct url url;

    if (!vendor) {
        err_set(err, ERR_INVALID, "ASSAY_PROVIDER names no known provider");
        return err_hint(err, "Use anthropic, openai, or openai-compatible for any other server.");
    }
    if (!read_url(endpoint, vendor, given(settings, vendor)->base_url, &url, err))
        return false;

    struct str key = setting(given(settings, vendor)->api_key);
    route(endpoint, vendor, &url);
    if (!check_key(endpoint, key, &url, err) ||
        !choose_model(endpoint, settings, vendor, &url, err))
        return false;

    address(endpoint, key, &url);
    endpoint->model_variable = "ASSAY_MODEL";
    endpoint->identity =
        arena_printf(&endpoint->arena, "%s %s%s%s", endpoint->protocol->provider,
                     endpoint->shown_url, endpoint->model.len ? " " : "", endpoint->model.ptr)
            .ptr;
    endpoint->max_output_tokens = settings->max_output_tokens;
    endpoint->stall_timeout_ms =
        settings->stall_timeout_ms ? settings->stall_timeout_ms : DEFAULT_STALL_TIMEOUT_MS;
    endpoint->total_timeout_ms =
        (unsigned)min_size((size_t)endpoint->stall_timeout_ms * SILENCES_PER_REPLY, UINT_MAX);
    return true;
}

bool endpoint_resolve_embeddings(struct endpoint *endpoint,
                                 const struct llm_vendor_settings *settings, struct err *err)
{
    struct str key = setting(settings->api_key);
    struct url url;

    endpoint->model_variable = "ASSAY_EMBEDDING_MODEL";
    endpoint->model = arena_copy(&endpoint->arena, setting(settings->model));
    if (!setting(settings->base_url).len || !endpoint->model.len) {
        err_set(err, ERR_INVALID, "%s is not set",
                setting(settings->base_url).len ? endpoint->model_variable
                                                : embeddings.url_variable);
        return err_hint(err,
                        "Semantic search needs both %s, like %s, and %s, like "
                        "text-embedding-3-small.",
                        embeddings.url_variable, embeddings.default_url, endpoint->model_variable);
    }
    if (!read_url(endpoint, &embeddings, settings->base_url, &url, err) ||
        !check_key(endpoint, key, &url, err))
        return false;

    const struct host *host = find_host(url.host);
    struct str base = base_path(&url);
    const char *missing = drop_suffix(&base, "/embeddings") ? "" : missing_path(host, base);
    endpoint->server = server_at(&url, host->server);
    url.path = arena_printf(&endpoint->arena, "%.*s%s/embeddings", STR_ARG(base), missing);
    address(endpoint, key, &url);
    return true;
}

struct net_request endpoint_request(const struct endpoint *endpoint, struct str body)
{
    return (struct net_request){
        .method = "POST",
        .url = endpoint->url,
        .headers = endpoint->headers,
        .header_count = endpoint->header_count,
        .body = body,
        .connect_timeout_ms = CONNECT_TIMEOUT_MS,
    };
}
