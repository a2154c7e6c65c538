/* The settings resolved into one server, protocol and model. Private to this module. */
#pragma once

#include "agent/llm/llm.h"
#include "agent/net/net.h"
#include "base/arena.h"

/* The servers that need something of their own. */
enum server {
    SERVER_OTHER,
    SERVER_ANTHROPIC,
    SERVER_OPENAI,
    SERVER_AZURE,
    SERVER_DEEPSEEK,
    SERVER_MISTRAL,
    SERVER_HOSTED, /* Needs a key and a model, and nothing else. */
};

struct endpoint {
    struct arena arena;
    const struct protocol *protocol;
    enum server server;
    struct str model; /* Empty if the server is left to choose. */
    unsigned max_output_tokens;
    unsigned stall_timeout_ms;
    unsigned total_timeout_ms; /* For one reply. */

    const char *url;
    const char **headers;
    size_t header_count;

    /* For messages. */
    const char *shown_url;
    const char *identity;
    const char *key_variable;
    const char *url_variable;
    const char *model_variable;
    bool has_key;
    struct str *secrets;
    size_t secret_count;
};

/* Fills a zeroed endpoint, whose arena the caller frees whatever the outcome. */
MUST_USE bool endpoint_resolve(struct endpoint *endpoint, const struct llm_settings *settings,
                               struct err *err);
/* Likewise for an /embeddings route, which has no protocol, identity or limits. */
MUST_USE bool endpoint_resolve_embeddings(struct endpoint *endpoint,
                                          const struct llm_vendor_settings *settings,
                                          struct err *err);

/* The caller adds the time limits. */
struct net_request endpoint_request(const struct endpoint *endpoint, struct str body);
