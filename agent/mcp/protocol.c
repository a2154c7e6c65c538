/* The two generations of MCP, and the methods of each. */
#include <sodium.h>

#include "agent/mcp/request.h"

#define MODERN_VERSION "2026-07-28"
#define LAST_HANDSHAKE_VERSION "2025-11-25"
#define HANDSHAKE_VERSIONS " " LAST_HANDSHAKE_VERSION " 2025-06-18 2025-03-26 2024-11-05 "

#define META "io.modelcontextprotocol/"
#define SERVER_INFO "{\"name\":\"assay\",\"title\":\"Assay\",\"version\":\"" ASSAY_VERSION "\"}"
#define CAPABILITIES "{\"tools\":{},\"resources\":{},\"prompts\":{},\"completions\":{}}"

enum generation {
    HANDSHAKE = 1,
    MODERN = 2,
    BOTH = HANDSHAKE | MODERN,
};

struct method {
    const char *name;
    void (*answer)(struct mcp_request *request);
    enum generation generations;
    bool is_cacheable;
    const char *named_by; /* The parameter that the name header repeats. */
};

static bool is_handshake_version(struct str version)
{
    return version.len == strlen(LAST_HANDSHAKE_VERSION) &&
           str_in_list(HANDSHAKE_VERSIONS, version);
}

static void initialize(struct mcp_request *request)
{
    struct str wanted = json_get_str(request->params, "protocolVersion");

    json_put_str(&request->out, "protocolVersion",
                 is_handshake_version(wanted) ? wanted : STR(LAST_HANDSHAKE_VERSION));
    json_put_raw(&request->out, "capabilities", STR(CAPABILITIES));
    json_put_raw(&request->out, "serverInfo", STR(SERVER_INFO));
    mcp_put_instructions(request);
    mcp_succeed(request);
}

static void discover(struct mcp_request *request)
{
    json_put_raw(&request->out, "supportedVersions", STR("[\"" MODERN_VERSION "\"]"));
    json_put_raw(&request->out, "capabilities", STR(CAPABILITIES));
    mcp_put_instructions(request);
    mcp_succeed(request);
}

/* Every resource is listed, so none needs a template. */
static void list_templates(struct mcp_request *request)
{
    json_put_raw(&request->out, "resourceTemplates", STR("[]"));
    mcp_succeed(request);
}

static const struct method methods[] = {
    { "tools/call", mcp_call_tool, BOTH, false, "name" },
    { "tools/list", mcp_list_tools, BOTH, true },
    { "resources/list", mcp_list_resources, BOTH, true },
    { "resources/read", mcp_read_resource, BOTH, true, "uri" },
    { "resources/templates/list", list_templates, BOTH, true },
    { "prompts/list", mcp_list_prompts, BOTH, true },
    { "prompts/get", mcp_get_prompt, BOTH, false, "name" },
    { "completion/complete", mcp_complete, BOTH },
    { "server/discover", discover, MODERN, true },
    { "initialize", initialize, HANDSHAKE },
    { "ping", mcp_succeed, HANDSHAKE },
    /* No log message is ever sent, which meets any level. */
    { "logging/setLevel", mcp_succeed, HANDSHAKE },
};

static const struct method *find_method(struct str name)
{
    for (size_t i = 0; i < ARRAY_LEN(methods); i++) {
        if (str_is(name, methods[i].name))
            return &methods[i];
    }
    return NULL;
}

void mcp_put_generation(struct mcp_request *request)
{
    if (!request->is_modern)
        return;
    json_put_text(&request->out, "resultType", "complete");
    if (find_method(request->method)->is_cacheable) {
        /* The catalog and the account may change at any moment. */
        json_put_int(&request->out, "ttlMs", 0);
        json_put_text(&request->out, "cacheScope", "private");
    }
    json_put_raw(&request->out, "_meta", STR("{\"" META "serverInfo\":" SERVER_INFO "}"));
}

/* A value that is unsafe in a header travels as =?base64?…?=. */
static bool header_says(struct arena *arena, struct str header, struct str value)
{
    const struct str opening = STR("=?base64?"), closing = STR("?=");

    header = str_trim(header);
    if (!str_starts(header, opening) || !str_ends(header, closing))
        return header.len && str_eq(header, value);

    struct str encoded = str_slice(header, opening.len, header.len - closing.len);
    unsigned char *bytes = arena_alloc(arena, header.len);
    size_t length;
    return sodium_base642bin(bytes, header.len, encoded.ptr, encoded.len, NULL, &length, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 &&
           str_eq((struct str){ (const char *)bytes, length }, value);
}

/* NULL if they all agree with the body. */
static const char *mismatched_header(const struct mcp_request *request, const struct method *method,
                                     struct str version)
{
    const struct mcp_headers *headers = request->caller->headers;
    struct str name =
        method && method->named_by ? json_get_str(request->params, method->named_by) : STR("");

    if (!headers)
        return NULL;
    if (!str_eq(str_trim(headers->version), version))
        return "MCP-Protocol-Version";
    if (!str_eq(str_trim(headers->method), request->method))
        return "Mcp-Method";
    return name.len && !header_says(request->arena, headers->name, name) ? "Mcp-Name" : NULL;
}

static bool refuse(struct mcp_request *request, enum rpc_code code, const struct err *err,
                   struct str data)
{
    request->verdict = MCP_MALFORMED;
    mcp_fail(request, code, err, data);
    return false;
}

static bool refuse_version(struct mcp_request *request, struct str version)
{
    struct buf data = { 0 };
    struct err err;

    err_set(&err, ERR_INVALID, "this protocol version is not supported");
    err_hint(&err, "Use " MODERN_VERSION ", or initialize with " LAST_HANDSHAKE_VERSION ".");
    buf_puts(&data, "{\"supported\":[\"" MODERN_VERSION "\"]");
    json_put_str(&data, "requested", version);
    buf_putc(&data, '}');
    refuse(request, RPC_UNSUPPORTED_VERSION, &err, buf_str(&data));
    buf_free(&data);
    return false;
}

/* If the request is unfit for its generation, fails it and returns false. */
static bool check_generation(struct mcp_request *request, const struct method *method)
{
    const struct mcp_headers *headers = request->caller->headers;
    const cJSON *meta = json_get(request->params, "_meta");
    struct str version = json_get_str(meta, META "protocolVersion");
    struct str announced = headers ? str_trim(headers->version) : STR("");
    struct err err;

    request->is_modern = version.ptr || str_is(announced, MODERN_VERSION) ||
                         (method && method->generations == MODERN);
    if (!request->is_modern)
        return !announced.len || is_handshake_version(announced) ||
               str_is(request->method, "initialize") || refuse_version(request, announced);
    if (!version.ptr || !cJSON_IsObject(json_get(meta, META "clientCapabilities"))) {
        err_set(&err, ERR_INVALID,
                "params._meta needs " META "protocolVersion and " META "clientCapabilities");
        return refuse(request, RPC_INVALID_PARAMS, &err, STR(""));
    }
    const char *header = mismatched_header(request, method, version);
    if (header) {
        err_set(&err, ERR_INVALID, "the %s header is missing, or differs from the body", header);
        return refuse(request, RPC_HEADER_MISMATCH, &err, STR(""));
    }
    return str_is(version, MODERN_VERSION) || refuse_version(request, version);
}

void mcp_dispatch(struct mcp_request *request)
{
    const struct method *method = find_method(request->method);
    struct err err;

    if (!check_generation(request, method))
        return;
    if (method && (method->generations & (request->is_modern ? MODERN : HANDSHAKE))) {
        method->answer(request);
        return;
    }
    /* To a client of the handshake generation, a 404 means that its session has ended. */
    request->verdict = request->is_modern ? MCP_UNKNOWN_METHOD : MCP_ANSWERED;
    err_set(&err, ERR_NOT_FOUND, "there is no method \"%.*s\"", STR_ARG(request->method));
    mcp_fail(request, RPC_UNKNOWN_METHOD, &err, STR(""));
}
