#include "agent/db/remote/address.h"

#include "agent/db/remote/dialect.h"
#include "agent/net/address_policy.h"
#include "agent/net/url.h"

static const char *keep(struct arena *arena, const char *setting)
{
    struct str text = str_trim(str_of(setting));

    return text.len ? arena_copy(arena, text).ptr : NULL;
}

static bool read_token(struct arena *arena, const char *setting, const char **token,
                       struct err *err)
{
    struct str scheme, rest;

    *token = keep(arena, setting);
    if (str_cut(str_of(*token), ' ', &scheme, &rest) && str_is_nocase(scheme, "Bearer"))
        *token = str_trim(rest).ptr;
    for (const char *c = *token; c && *c; c++) {
        if (*c <= ' ' || *c > '~') {
            err_set(err, ERR_INVALID, "ASSAY_MCP_TOKEN holds a character that no token has");
            return err_hint(err, "Paste it again, with no spaces or line breaks.");
        }
    }
    return true;
}

bool remote_address_read(struct db_source *source, struct remote_address *address, struct err *err)
{
    const struct db_remote_config *given = &source->config->remote;
    struct arena *arena = &source->arena;
    const char *text = keep(arena, source->config->url) + strlen("mcp+");
    struct url url;

    if (!url_parse(arena, text, &url)) {
        err_set(err, ERR_INVALID, "DATABASE_URL is malformed");
        return err_hint(err, "Write mcp+https://HOST/PATH.");
    }
    if (source->address_policy && !address_policy_check_url(source->address_policy, text, err))
        return false;

    source->name =
        arena_printf(arena, "%s%s%s", url.host.ptr, url.port.len ? ":" : "", url.port.ptr).ptr;
    address->client = (struct mcp_client_config){
        .url = text,
        .server = arena_printf(arena, "the MCP server at %s", source->name).ptr,
        .policy = source->address_policy,
    };
    address->settings = (struct db_remote_config){
        .list_tool = keep(arena, given->list_tool),
        .describe_tool = keep(arena, given->describe_tool),
        .query_tool = keep(arena, given->query_tool),
        .call_timeout_ms = given->call_timeout_ms,
    };
    return remote_dialect_find(keep(arena, given->dialect), &source->engine, err) &&
           read_token(arena, given->token, &address->client.token, err);
}
