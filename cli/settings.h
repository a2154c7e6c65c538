/* Settings. A flag beats the environment, which beats assay.yaml, which beats the default. */
#pragma once

#include "agent/db/db.h"
#include "agent/export/export.h"
#include "agent/llm/llm.h"
#include "base/map.h"
#include "catalog/yaml.h"

#define SETTINGS_FILE "assay.yaml"
#define SETTINGS_FILE_VARIABLE "ASSAY_CONFIG"

/* Text that is unset or empty is NULL. */
struct settings {
    const char *database_url;
    const char *catalog;
    unsigned catalog_refresh_ms;
    const char *store;
    bool in_container;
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
    struct export_limits export_limits;
    const char *allowed_hosts;
    const char *allowed_functions;
    bool sql_function;
    struct db_remote_config remote;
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

    const char *source, *secret_key, *allowed_paths;

    /* Where the file is, or would be: empty for the current folder, or else ending in a slash. */
    const char *folder;
    /* For cli/source_settings.c: the file with its `sources`, and what is known of one source. */
    struct str file;
    const struct yaml_node *sources;
    const char *source_name, *url_name, *usual_catalog, *unset_variable;

    struct arena arena;
};

struct setting {
    const char *key; /* In assay.yaml. With dashes for underscores, it is the flag. */
    const char *variable;
    enum {
        TEXT,
        LIST, /* Text with commas, which the file may write as a list. */
        FOLDER,
        DATABASE,
        WEB_ADDRESS,
        NUMBER,
        SWITCH,
        CHOICE
    } type;
    size_t offset;
    const char *fallback;
    const char *help;
    unsigned least, most;
    const char *choices; /* Separated by |. The field gets the index of the one chosen. */
    enum {
        SCOPE_SERVICE,
        SCOPE_SOURCES,    /* An entry of `sources` may have a value of its own. */
        SCOPE_ONE_SOURCE, /* The same, and sources never share a value. Only for text. */
    } scope;
};

struct setting_flag {
    const struct setting *setting;
    const char *value;
    const char *spelling;
};

const struct setting *settings_table(size_t *count);

/* By its key or its flag's name, in either case; NULL if there is none. */
const struct setting *settings_find(struct str name);
/* Whether a name is that key, with dashes for underscores or in another case. */
bool settings_is_key(struct str name, const char *key);
/* Without the leading dashes. */
struct str settings_flag_name(struct arena *arena, const struct setting *setting);

/* Starts from the defaults, then applies the file and the environment. The config names the file,
 * or the folder that may hold it; if NULL, the environment does, or it is the current folder. */
MUST_USE bool settings_load(struct settings *settings, const char *config, struct err *err);
/* False only if nothing is there. A broken link or a locked folder is for the reader to report,
 * since going on without the file could show what it hides. */
bool settings_may_exist(const char *path);

/* The origin says where the value came from, for messages. */
MUST_USE bool settings_set(struct settings *settings, const struct setting *setting,
                           struct str value, const char *origin, struct err *err);
/* A relative path in it starts at the file's folder. */
MUST_USE bool settings_set_node(struct settings *settings, const struct setting *setting,
                                const struct yaml_node *item, struct err *err);
/* Fails if the map that holds the item has given this key already, in whatever spelling. */
MUST_USE bool settings_claim_key(struct settings *settings, struct map *claimed, const char *key,
                                 const struct yaml_node *item, struct err *err);
