/* Settings. A flag beats the environment, which beats assay.yaml, which beats the default. */
#pragma once

#include "agent/llm/llm.h"
#include "base/arena.h"

/* Text that is unset or empty is NULL. */
struct settings {
    const char *database_url;
    const char *catalog;
    unsigned catalog_refresh_ms;
    const char *store;
    const char *host;
    unsigned port;
    const char *public_url; /* With no slash at the end. */
    const char *token;
    const char *trusted_proxies;
    const char *proxy_user_header;
    bool proxy_adds_users;
    unsigned rate_limit;
    unsigned request_limit;
    unsigned daily_tokens;
    const char *time_zone;
    unsigned max_rows;
    unsigned max_result_bytes;
    unsigned query_timeout_ms;
    unsigned pool_size;
    const char *allowed_hosts;
    const char *allowed_functions;
    bool sql_function;
    unsigned max_steps;
    unsigned context_tokens;
    bool is_private;
    unsigned approval; /* An enum approval. */
    unsigned approval_cost;
    const char *prompts;
    bool strict_jail;
    unsigned resume_grace_ms;
    unsigned shutdown_grace_ms;
    unsigned chat_retention_days, audit_retention_days;
    unsigned log_format; /* An enum log_format. */
    bool logs_requests;
    struct llm_settings llm;
    struct llm_vendor_settings embedding;

    struct arena arena;
};

struct setting;

/* Starts from the defaults, then applies the file and the environment. A NULL file means
 * assay.yaml, if there is one. */
MUST_USE bool settings_load(struct settings *settings, const char *file, struct err *err);

/* The setting that a flag names, given without its dashes; or NULL with err set. */
const struct setting *settings_find_flag(struct str flag, struct err *err);
/* A switch needs no value. */
bool settings_is_switch(const struct setting *setting);
/* The origin says where the value came from, for messages. */
MUST_USE bool settings_set(struct settings *settings, const struct setting *setting,
                           struct str value, const char *origin, struct err *err);

void settings_write_help(struct buf *out);
