#include "cli/settings.h"

#include <unistd.h>

#include "agent/turn/turn.h"
#include "base/file.h"
#include "base/log.h"
#include "base/nearest.h"

#define DEFAULT_FILE "assay.yaml"
#define HOUR_MS 3600000
#define CENTURY_DAYS 36500

#define AT(field) offsetof(struct settings, field)

static const struct setting table[] = {
    { "database_url", "DATABASE_URL", TEXT, AT(database_url), NULL,
      "postgres://…, mysql://… or sqlite:PATH; unset, the demo shop", .scope = SCOPE_ONE_SOURCE },
    { "catalog", "ASSAY_CATALOG", TEXT, AT(catalog), NULL,
      "The catalog folder; unset, semantic-catalog if it exists, else one generated in memory",
      .scope = SCOPE_ONE_SOURCE },
    { "catalog_refresh_ms", "ASSAY_CATALOG_REFRESH_MS", NUMBER, AT(catalog_refresh_ms), "120000",
      "The age at which using a generated catalog renews it; 0 for never", 0, 24 * HOUR_MS,
      .scope = SCOPE_SOURCES },
    { "source", "ASSAY_SOURCE", TEXT, AT(source), NULL,
      "The one source to use; unset, the first, or all for serve, mcp and doctor" },
    { "secret_key", "ASSAY_SECRET_KEY", TEXT, AT(secret_key), NULL,
      "Encrypts the credentials of connections; unset, a key file beside an SQLite store" },
    { "allowed_paths", "ASSAY_ALLOWED_PATHS", TEXT, AT(allowed_paths), NULL,
      "Folders whose SQLite files connections entered in the page may use" },
    { "store", "ASSAY_STORE", TEXT, AT(store), NULL,
      "Assay's own database: sqlite:PATH or postgres://…; unset, a file in the XDG state folder" },
    { "container", "ASSAY_CONTAINER", SWITCH, AT(in_container), "false",
      "Make up no store, token or key, since the disk may not last; the image sets it" },
    { "host", "ASSAY_HOST", TEXT, AT(host), "127.0.0.1", "The address to listen on" },
    { "port", "PORT", NUMBER, AT(port), "3000", "The port to listen on; 0 picks one", 0, 65535 },
    { "public_url", "ASSAY_PUBLIC_URL", WEB_ADDRESS, AT(public_url), NULL,
      "Where people reach the service, if through a proxy; for MCP's links and its Host check" },
    { "token", "ASSAY_TOKEN", TEXT, AT(token), NULL,
      "An administrator's token; unset, one is made at each start until an administrator exists" },
    { "trusted_proxies", "ASSAY_TRUSTED_PROXIES", TEXT, AT(trusted_proxies), NULL,
      "The reverse proxies' addresses or ranges, separated by commas" },
    { "proxy_user_header", "ASSAY_PROXY_USER_HEADER", TEXT, AT(proxy_user_header), NULL,
      "The header in which a trusted proxy names the user, for single sign-on" },
    { "proxy_adds_users", "ASSAY_PROXY_ADDS_USERS", SWITCH, AT(proxy_adds_users), "false",
      "An unknown user whom the proxy names becomes a viewer, and is not refused" },
    { "rate_limit", "ASSAY_RATE_LIMIT", NUMBER, AT(rate_limit), "60",
      "Questions per user and minute; 0 for no limit", 0, 1000000 },
    { "request_limit", "ASSAY_REQUEST_LIMIT", NUMBER, AT(request_limit), "6000",
      "Requests of any kind per user and minute; 0 for no limit", 0, 1000000 },
    { "daily_tokens", "ASSAY_DAILY_TOKENS", NUMBER, AT(daily_tokens), "0",
      "Model tokens per user and day; 0 for no limit", 0, UINT32_MAX },
    { "provider", "ASSAY_PROVIDER", TEXT, AT(llm.provider), NULL,
      "anthropic, openai or openai-compatible; unset, it follows the keys and URLs" },
    { "model", "ASSAY_MODEL", TEXT, AT(llm.model), NULL,
      "The model's name; unset, a current one of the provider" },
    { "anthropic_api_key", "ANTHROPIC_API_KEY", TEXT, AT(llm.anthropic.api_key) },
    { "anthropic_base_url", "ANTHROPIC_BASE_URL", TEXT, AT(llm.anthropic.base_url) },
    { "openai_api_key", "OPENAI_API_KEY", TEXT, AT(llm.openai.api_key) },
    { "openai_base_url", "OPENAI_BASE_URL", TEXT, AT(llm.openai.base_url) },
    { "openai_model", "OPENAI_MODEL", TEXT, AT(llm.openai.model) },
    { "deepseek_api_key", "DEEPSEEK_API_KEY", TEXT, AT(llm.deepseek.api_key) },
    { "deepseek_base_url", "DEEPSEEK_BASE_URL", TEXT, AT(llm.deepseek.base_url) },
    { "deepseek_model", "DEEPSEEK_MODEL", TEXT, AT(llm.deepseek.model) },
    { "max_output_tokens", "ASSAY_MAX_OUTPUT_TOKENS", NUMBER, AT(llm.max_output_tokens), NULL,
      "Per model reply; unset, a limit that suits the provider", 1, 1000000 },
    { "model_timeout_ms", "ASSAY_MODEL_TIMEOUT_MS", NUMBER, AT(llm.stall_timeout_ms), "300000",
      "The longest that the model may stay silent", 1, HOUR_MS },
    { "embedding_url", "ASSAY_EMBEDDING_URL", TEXT, AT(embedding.base_url), NULL,
      "The base URL of an OpenAI-compatible embeddings API, for semantic search" },
    { "embedding_model", "ASSAY_EMBEDDING_MODEL", TEXT, AT(embedding.model), NULL,
      "The embedding model's name" },
    { "embedding_key", "ASSAY_EMBEDDING_KEY", TEXT, AT(embedding.api_key), NULL,
      "That API's key, if it needs one" },
    { "max_steps", "ASSAY_MAX_STEPS", NUMBER, AT(max_steps), "15",
      "Model rounds per turn; the last must answer", 1, 200 },
    { "context_tokens", "ASSAY_CONTEXT_TOKENS", NUMBER, AT(context_tokens), NULL,
      "What a request may hold; unset, 100000, or 8192 for a server that needs no key", 2048,
      10000000 },
    { "private", "ASSAY_PRIVATE", SWITCH, AT(is_private), "false",
      "No value from the database reaches the model" },
    { "approval", "ASSAY_APPROVAL", CHOICE, AT(approval), "never",
      "When the model's queries wait for the user: never, always or costly",
      .choices = APPROVAL_NAMES },
    { "approval_cost", "ASSAY_APPROVAL_COST", NUMBER, AT(approval_cost), "100000",
      "The planner's estimate above which a query is costly", 0, UINT32_MAX },
    { "prompts", "ASSAY_PROMPTS", TEXT, AT(prompts), NULL,
      "A folder whose Markdown files replace the compiled-in prompts of the same names" },
    { "timezone", "ASSAY_TIMEZONE", TEXT, AT(time_zone), NULL,
      "The zone of \"today\" and of the connection; unset, the database's own",
      .scope = SCOPE_SOURCES },
    { "max_rows", "ASSAY_MAX_ROWS", NUMBER, AT(max_rows), "1000", "Rows per result", 1, 1000000,
      .scope = SCOPE_SOURCES },
    { "max_result_bytes", "ASSAY_MAX_RESULT_BYTES", NUMBER, AT(max_result_bytes), "4194304",
      "Bytes per result", 1, 256 * MIB, .scope = SCOPE_SOURCES },
    { "query_timeout_ms", "ASSAY_QUERY_TIMEOUT_MS", NUMBER, AT(query_timeout_ms), "5000",
      "Time per query", 1, HOUR_MS, .scope = SCOPE_SOURCES },
    { "pool_size", "ASSAY_POOL_SIZE", NUMBER, AT(pool_size), NULL,
      "Queries run at once; unset, a number that suits the engine", 1, 1000,
      .scope = SCOPE_SOURCES },
    { "export_max_rows", "ASSAY_EXPORT_MAX_ROWS", NUMBER, AT(export_limits.max_rows), "1000000",
      "Rows per full export", 1, 1000000000 },
    { "export_max_bytes", "ASSAY_EXPORT_MAX_BYTES", NUMBER, AT(export_limits.max_bytes),
      "536870912", "Bytes of cell text per full export", 1, UINT32_MAX },
    { "export_timeout_ms", "ASSAY_EXPORT_TIMEOUT_MS", NUMBER, AT(export_limits.timeout_ms),
      "300000", "Time for a full export's query", 1, 12 * HOUR_MS },
    { "allowed_hosts", "ASSAY_ALLOWED_HOSTS", TEXT, AT(allowed_hosts), NULL,
      "Private ranges and host names that connections entered in the page may use" },
    { "allowed_functions", "ASSAY_ALLOWED_FUNCTIONS", TEXT, AT(allowed_functions), NULL,
      "The database's own functions that queries may call, separated by commas",
      .scope = SCOPE_SOURCES },
    { "sql_function", "ASSAY_SQL_FUNCTION", SWITCH, AT(sql_function), "false",
      "Run PostgreSQL queries through the in-database execute_readonly_sql()",
      .scope = SCOPE_SOURCES },
    { "mcp_token", "ASSAY_MCP_TOKEN", TEXT, AT(remote.token), NULL,
      "The bearer token for an mcp+https:// source", .scope = SCOPE_ONE_SOURCE },
    { "mcp_dialect", "ASSAY_MCP_DIALECT", TEXT, AT(remote.dialect), NULL,
      "The SQL that it speaks: postgres, sqlite or mysql; unset, postgres",
      .scope = SCOPE_ONE_SOURCE },
    { "mcp_list_tool", "ASSAY_MCP_LIST_TOOL", TEXT, AT(remote.list_tool), NULL,
      "Its tool that lists tables; unset, each tool is found by its name and inputs",
      .scope = SCOPE_ONE_SOURCE },
    { "mcp_describe_tool", "ASSAY_MCP_DESCRIBE_TOOL", TEXT, AT(remote.describe_tool), NULL,
      "Its tool that describes a table", .scope = SCOPE_ONE_SOURCE },
    { "mcp_query_tool", "ASSAY_MCP_QUERY_TOOL", TEXT, AT(remote.query_tool), NULL,
      "Its tool that runs a query", .scope = SCOPE_ONE_SOURCE },
    { "strict_jail", "ASSAY_STRICT_JAIL", SWITCH, AT(strict_jail), "false",
      "Require namespaces and Landlock as well as seccomp" },
    { "shutdown_grace_ms", "ASSAY_SHUTDOWN_GRACE_MS", NUMBER, AT(shutdown_grace_ms), "4500",
      "How long shutting down may take; running turns are stopped a second before", 0, HOUR_MS },
    { "resume_grace_ms", "ASSAY_RESUME_GRACE_MS", NUMBER, AT(resume_grace_ms), "10000",
      "How long a turn outlives a dropped connection", 0, HOUR_MS },
    { "chat_retention_days", "ASSAY_CHAT_RETENTION_DAYS", NUMBER, AT(chat_retention_days), "0",
      "Delete chats this long after their last question; 0 keeps them", 0, CENTURY_DAYS },
    { "audit_retention_days", "ASSAY_AUDIT_RETENTION_DAYS", NUMBER, AT(audit_retention_days), "0",
      "Delete audit entries at this age; 0 keeps them", 0, CENTURY_DAYS },
    { "log_format", "ASSAY_LOG_FORMAT", CHOICE, AT(log_format), "text", "text or json",
      .choices = LOG_FORMAT_NAMES },
    { "log_requests", "ASSAY_LOG_REQUESTS", SWITCH, AT(logs_requests), "false",
      "Log each HTTP request" },
};

const struct setting *settings_table(size_t *count)
{
    *count = ARRAY_LEN(table);
    return table;
}

bool settings_is_switch(const struct setting *setting)
{
    return setting->type == SWITCH;
}

static bool find_choice(const char *choices, struct str value, unsigned *index)
{
    struct str rest = str_of(choices), choice;

    for (*index = 0; str_next(&rest, '|', &choice); ++*index) {
        if (str_eq_nocase(choice, value))
            return true;
    }
    return false;
}

bool settings_set(struct settings *settings, const struct setting *setting, struct str value,
                  const char *origin, struct err *err)
{
    void *field = (char *)settings + setting->offset;
    uint64_t number;

    value = str_trim(value);
    if (value.len == 0)
        return true;
    switch (setting->type) {
    case TEXT:
        *(const char **)field = arena_copy(&settings->arena, value).ptr;
        break;
    case WEB_ADDRESS:
        if (!str_starts(value, STR("https://")) && !str_starts(value, STR("http://")))
            return err_set(err, ERR_INVALID, "%s must start with https:// or http://", origin);
        value.len -= str_ends(value, STR("/"));
        *(const char **)field = arena_copy(&settings->arena, value).ptr;
        break;
    case NUMBER:
        if (!str_to_u64(value, &number) || number < setting->least || number > setting->most)
            return err_set(err, ERR_INVALID,
                           "%s must be a whole number from %u to %u, not \"%.*s\"", origin,
                           setting->least, setting->most, STR_ARG(value));
        *(unsigned *)field = (unsigned)number;
        break;
    case CHOICE:
        if (!find_choice(setting->choices, value, field))
            return err_set(err, ERR_INVALID, "%s must be one of %s, not \"%.*s\"", origin,
                           setting->choices, STR_ARG(value));
        break;
    case SWITCH:
        if (!yaml_to_bool(&(struct yaml_node){ .kind = YAML_SCALAR, .text = value }, field))
            return err_set(err, ERR_INVALID, "%s must be true or false, not \"%.*s\"", origin,
                           STR_ARG(value));
        break;
    }
    return true;
}

static struct str with_separator(struct arena *arena, struct str name, char separator)
{
    char *copy = (char *)arena_copy(arena, name).ptr;

    for (char *at = copy; (at = strpbrk(at, "-_")); at++)
        *at = separator;
    return (struct str){ copy, name.len };
}

/* Either separator, and either case. Failing a match, nearest gets the likeliest key. */
static const struct setting *find_key(struct arena *arena, struct str name, struct str *nearest_key)
{
    struct nearest nearest = { .wanted = with_separator(arena, name, '_') };

    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        if (str_is_nocase(nearest.wanted, table[i].key))
            return &table[i];
        nearest_offer(&nearest, str_of(table[i].key));
    }
    *nearest_key = nearest.best;
    return NULL;
}

const struct setting *settings_find_flag(struct str flag, struct err *err)
{
    struct arena arena = { 0 };
    struct str nearest = { 0 };
    const struct setting *setting = find_key(&arena, flag, &nearest);

    if (!setting)
        err_set(err, ERR_INVALID, "unknown option --%.*s", STR_ARG(flag));
    if (nearest.len)
        err_hint(err, "Did you mean --%s?", with_separator(&arena, nearest, '-').ptr);
    arena_free(&arena);
    return setting;
}

/* A list of names may be written as a YAML list too. */
static struct str text_of(struct arena *arena, const struct yaml_node *node)
{
    struct str text = yaml_str(node);

    YAML_EACH(item, node)
        text = arena_printf(arena, "%.*s%s%.*s", STR_ARG(text), text.len ? "," : "",
                            STR_ARG(yaml_str(item)));
    return text;
}

bool settings_set_node(struct settings *settings, const struct setting *setting, struct str file,
                       const struct yaml_node *item, struct err *err)
{
    struct arena *arena = &settings->arena;
    struct str key = yaml_str(item->key);

    if (item->kind == YAML_MAP ||
        (item->kind == YAML_LIST && !str_starts(str_of(setting->key), STR("allowed_")) &&
         setting->offset != AT(trusted_proxies)))
        return yaml_fail(err, file, item, "%s takes a single value", key.ptr);
    return settings_set(settings, setting, text_of(arena, item),
                        arena_printf(arena, "%s:%u: %s", file.ptr, item->line, key.ptr).ptr, err);
}

static bool apply_item(struct settings *settings, struct str file, const struct yaml_node *item,
                       struct err *err)
{
    struct arena *arena = &settings->arena;
    struct str key = yaml_str(item->key), nearest = { 0 };
    const struct setting *setting = find_key(arena, key, &nearest);

    if (str_is_nocase(key, "sources")) {
        settings->file = file;
        settings->sources = item;
        return true;
    }
    if (!setting) {
        if (nearest_offer(&(struct nearest){ .wanted = key }, STR("sources")))
            nearest = STR("sources");
        yaml_fail(err, file, item->key, "unknown setting \"%s\"", key.ptr);
        return nearest.len ? err_hint(err, "Did you mean %s?", nearest.ptr)
                           : err_hint(err, "`assay --help` lists the settings.");
    }
    return settings_set_node(settings, setting, file, item, err);
}

static bool apply_file(struct settings *settings, const char *path, struct err *err)
{
    struct buf text = { 0 };
    const struct yaml_node *root = NULL;

    if (file_read(path, MIB, &text, err))
        root = yaml_parse(&settings->arena, str_of(path), buf_str(&text), err);
    buf_free(&text);
    if (!root)
        return false;
    if (!yaml_is(root, YAML_MAP) && !yaml_is(root, YAML_NOTHING))
        return yaml_fail(err, str_of(path), root, "expected lines of `setting: value`");
    YAML_EACH(item, root) {
        if (!apply_item(settings, str_of(path), item, err))
            return false;
    }
    return true;
}

/* Kubernetes sets these in every pod, for a service that is called assay. */
static bool is_service_link(struct str name, struct str value)
{
    return str_contains(name, STR("_SERVICE_")) || str_contains(name, STR("_TCP")) ||
           str_starts(value, STR("tcp://"));
}

static bool check_unknown(struct str name, struct str value, struct err *err)
{
    struct str prefix = STR("ASSAY_"), key = str_from(name, prefix.len);
    struct nearest nearest = { .wanted = key };
    const struct setting *meant = NULL;

    if (!str_starts(name, prefix) || str_starts(key, STR("TEST_")) || is_service_link(name, value))
        return true;
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        if (nearest_offer(&nearest, str_of(table[i].key)))
            meant = &table[i];
    }
    if (meant) {
        err_set(err, ERR_INVALID, "unknown setting %.*s", STR_ARG(name));
        return err_hint(err, "Did you mean %s?", meant->variable);
    }
    log_line("%.*s is not a setting, and has no effect", STR_ARG(name));
    return true;
}

static bool apply_variable(struct settings *settings, struct str assignment, struct err *err)
{
    struct str name, value;

    str_cut(assignment, '=', &name, &value);
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        if (str_is(name, table[i].variable))
            return settings_set(settings, &table[i], value, table[i].variable, err);
    }
    return check_unknown(name, value, err);
}

bool settings_load(struct settings *settings, const char *file, struct err *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < ARRAY_LEN(table); i++)
        ok = settings_set(settings, &table[i], str_of(table[i].fallback), table[i].key, err);
    if (!file)
        file = access(DEFAULT_FILE, F_OK) == 0  ? DEFAULT_FILE
               : access("assay.yml", F_OK) == 0 ? "assay.yml"
                                                : NULL;
    if (ok && file)
        ok = apply_file(settings, file, err);
    for (char **variable = environ; ok && *variable; variable++)
        ok = apply_variable(settings, str_of(*variable), err);
    return ok;
}

void settings_write_help(struct buf *out)
{
    static const char *const values[] = {
        [TEXT] = " TEXT", [NUMBER] = " N", [SWITCH] = "", [CHOICE] = " WORD"
    };
    struct arena arena = { 0 };

    buf_puts(out, "Settings, as a flag, a variable, or a key in " DEFAULT_FILE
                  " (the flag with underscores):\n");
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        const struct setting *setting = &table[i];
        struct str flag =
            arena_printf(&arena, "--%s%s", with_separator(&arena, str_of(setting->key), '-').ptr,
                         values[setting->type]);

        buf_printf(out, "  %-27s %s", flag.ptr, setting->variable);
        if (setting->fallback)
            buf_printf(out, "=%s", setting->fallback);
        if (setting->help)
            buf_printf(out, "\n      %s", setting->help);
        buf_putc(out, '\n');
    }
    arena_free(&arena);
}
