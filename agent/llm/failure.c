#include "agent/llm/failure.h"

#include <inttypes.h>

#include "agent/llm/protocol.h"
#include "agent/llm/redact.h"
#include "base/json_bound.h"

#define PROXY_REMEDY "Check https_proxy, http_proxy and no_proxy."
#define TIME_REMEDY "Try again. For a slow model, raise ASSAY_MODEL_TIMEOUT_MS."
#define TOOLS_REMEDY                                                                             \
    "Set ASSAY_MODEL to a model that can call tools, and start the server with tool calling on " \
    "(llama.cpp: --jinja; vLLM: --enable-auto-tool-choice --tool-call-parser)."

static uint64_t whole_seconds(uint64_t ms)
{
    return (ms + 999) / 1000;
}

static bool proxy_is_set(void)
{
    static const char *const variables[] = { "http_proxy", "https_proxy", "HTTPS_PROXY",
                                             "all_proxy", "ALL_PROXY" };

    for (size_t i = 0; i < ARRAY_LEN(variables); i++) {
        if (str_of(getenv(variables[i])).len)
            return true;
    }
    return false;
}

/* Says that the fault may pass by itself. */
static bool mark_passing(struct err *err, uint64_t wait_ms)
{
    err->retry_after_s = (unsigned)max_size(whole_seconds(wait_ms), 1);
    return false;
}

static bool explain_network(const struct endpoint *endpoint, const struct net_error *error,
                            struct err *err)
{
    const char *url = endpoint->shown_url, *variable = endpoint->url_variable;
    bool may_be_plain = endpoint->server == SERVER_OTHER && str_starts(str_of(url), STR("https:"));

    switch (error->fault) {
    case NET_NO_HOST:
        err_set(err, ERR_MODEL, "cannot find the host of the model server at %s", url);
        return err_hint(err, "Check the host name in %s, and this machine's DNS.", variable);
    case NET_UNREACHABLE:
        err_set(err, ERR_MODEL, "cannot connect to the model server at %s: %s", url, error->detail);
        /* A server of plain HTTP may leave a TLS handshake unanswered, which times out alike. */
        return err_hint(err, "Check that it is running, and the host and port in %s.%s%s", variable,
                        may_be_plain ? " If it speaks plain HTTP, start that with http://." : "",
                        proxy_is_set() ? " A proxy is set. " PROXY_REMEDY : "");
    case NET_PROXY:
        err_set(err, ERR_MODEL, "cannot reach %s through the proxy: %s", url, error->detail);
        return err_hint(err, PROXY_REMEDY);
    case NET_CERTIFICATE:
        err_set(err, ERR_MODEL, "cannot trust the TLS certificate of %s: %s", url, error->detail);
        return err_hint(err,
                        "Check %s. For a private authority, set SSL_CERT_FILE to its "
                        "certificate; for a public one, install ca-certificates.",
                        variable);
    case NET_TLS:
        err_set(err, ERR_MODEL, "the TLS handshake with %s failed: %s", url, error->detail);
        return err_hint(err, "If the server speaks plain HTTP, start %s with http://.", variable);
    case NET_NOT_HTTP:
        err_set(err, ERR_MODEL, "the server at %s does not speak HTTP", url);
        return err_hint(err, "Check the scheme and port in %s.", variable);
    case NET_STALLED:
        err_set(err, ERR_MODEL, "the model server at %s timed out: it sent nothing for %g s", url,
                endpoint->stall_timeout_ms / 1000.0);
        return err_hint(err, TIME_REMEDY);
    case NET_OVERDUE:
        err_set(err, ERR_MODEL, "the model server at %s timed out: its reply took more than %g s",
                url, endpoint->total_timeout_ms / 1000.0);
        return err_hint(err, TIME_REMEDY);
    default:
        err_set(err, ERR_MODEL, "the model server at %s closed the connection without answering",
                url);
        return err_hint(err, "Try again. If it keeps happening, check the scheme and port in %s.",
                        variable);
    }
}

bool failure_of_network(const struct endpoint *endpoint, const struct net_error *error,
                        struct err *err)
{
    explain_network(endpoint, error, err);
    return error->fault != NET_CERTIFICATE && error->fault != NET_NOT_HTTP && mark_passing(err, 0);
}

static void explain_wait(uint64_t wait_ms, const char *otherwise, struct err *err)
{
    if (wait_ms >= 1000)
        err_hint(err, "It asks for a wait of %" PRIu64 " s; try again after that.",
                 whole_seconds(wait_ms));
    else
        err_hint(err, "%s", otherwise);
}

static void explain_key(const struct endpoint *endpoint, struct err *err)
{
    err_set(err, ERR_MODEL, "the model server at %s %s", endpoint->shown_url,
            endpoint->has_key ? "rejected the API key" : "needs an API key");
    err_hint(err, "Set %s to a valid key for that server.", endpoint->key_variable);
}

static void explain_model(const struct endpoint *endpoint, struct err *err)
{
    if (endpoint->model.len)
        err_set(err, ERR_MODEL, "the model server does not offer the model \"%s\"",
                endpoint->model.ptr);
    else
        err_set(err, ERR_MODEL, "the model server needs the name of a model");
    err_hint(err, "Set %s to a model that it offers.", endpoint->model_variable);
}

static void explain_url(const struct endpoint *endpoint, struct err *err)
{
    const char *advice = "which usually ends in /v1";

    if (endpoint->protocol == &anthropic_protocol)
        advice = "the part before /v1/messages";
    else if (endpoint->protocol == &responses_protocol)
        advice = "or ASSAY_PROVIDER=openai-compatible if the server lacks the Responses API";
    err_set(err, ERR_MODEL, "there is no model API at %s", endpoint->shown_url);
    err_hint(err, "Set %s to the API's base URL, %s.", endpoint->url_variable, advice);
}

static void explain(const struct endpoint *endpoint, enum cause cause, int status, uint64_t wait_ms,
                    struct err *err)
{
    switch (cause) {
    case CAUSE_KEY:
        explain_key(endpoint, err);
        break;
    case CAUSE_MODEL:
        explain_model(endpoint, err);
        break;
    case CAUSE_URL:
        explain_url(endpoint, err);
        break;
    case CAUSE_FORBIDDEN:
        err_set(err, ERR_MODEL, "the model server at %s denied access", endpoint->shown_url);
        err_hint(err, "Check that the key in %s is right and may use the model in %s.",
                 endpoint->key_variable, endpoint->model_variable);
        break;
    case CAUSE_REDIRECT:
        err_set(err, ERR_MODEL, "%s answers with a redirect, which is never followed",
                endpoint->shown_url);
        err_hint(err, "Set %s to the final address.", endpoint->url_variable);
        break;
    case CAUSE_PROXY:
        err_set(err, ERR_MODEL, "the proxy wants a user name and password");
        err_hint(err, PROXY_REMEDY);
        break;
    case CAUSE_QUOTA:
        err_set(err, ERR_MODEL, "the model provider's quota or credit is used up");
        err_hint(err, "Add credit or raise the spending limit of the account behind %s.",
                 endpoint->key_variable);
        break;
    case CAUSE_RATE:
        err_set(err, ERR_MODEL, "the model provider's rate limit was reached");
        explain_wait(wait_ms, "Wait a minute and try again, or ask it for a higher limit.", err);
        break;
    case CAUSE_CONTEXT:
        err_set(err, ERR_TOO_LARGE, "the conversation is too long for the model's context");
        err_hint(err, "Start a new chat, set ASSAY_MODEL to a model with a larger context, or give "
                      "a local server more (llama.cpp: --ctx-size; vLLM: --max-model-len).");
        break;
    case CAUSE_NO_TOOLS:
        err_set(err, ERR_MODEL, "the model cannot call tools");
        err_hint(err, TOOLS_REMEDY);
        break;
    case CAUSE_NEEDS_RESPONSES:
        err_set(err, ERR_MODEL, "the model cannot call tools over Chat Completions");
        err_hint(err, "Set ASSAY_PROVIDER=openai to use the Responses API.");
        break;
    case CAUSE_OUTPUT_LIMIT:
        err_set(err, ERR_MODEL, "the model server rejected the limit on output");
        err_hint(err, "Set ASSAY_MAX_OUTPUT_TOKENS to a number that the model allows.");
        break;
    case CAUSE_SERVER:
        err_set(err, ERR_MODEL, "the model server failed or is overloaded");
        explain_wait(wait_ms, "Try again in a moment.", err);
        break;
    case CAUSE_OTHER:
        err_set(err, ERR_MODEL, "the model server %s",
                status ? "rejected the request" : "reported an error");
        err_hint(err,
                 "Try again, in a new chat if need be. If it keeps happening, check "
                 "ASSAY_MODEL and %s.",
                 endpoint->url_variable);
        break;
    }
}

bool failure_of_complaint(const struct endpoint *endpoint, const struct complaint *complaint,
                          int status, uint64_t wait_ms, struct err *err)
{
    struct buf quote = { 0 };
    struct err plain;

    explain(endpoint, complaint->cause, status, wait_ms, &plain);
    if (status)
        buf_printf(&quote, " (HTTP %d)", status);
    if (complaint->message.len) {
        buf_puts(&quote, ": ");
        redact_add(&quote, endpoint, complaint->message);
    }
    err_set(err, plain.code, "%s%s", plain.message, buf_cstr(&quote));
    buf_free(&quote);
    err_hint(err, "%s", plain.hint);
    return complaint_is_passing(complaint->cause) && mark_passing(err, wait_ms);
}

static bool failure_of_report(const struct endpoint *endpoint, struct str report, struct err *err)
{
    struct arena arena = { 0 };
    struct complaint complaint = complaint_read(&arena, 0, report);

    failure_of_complaint(endpoint, &complaint, 0, 0, err);
    arena_free(&arena);
    return false;
}

bool failure_of_draft(const struct endpoint *endpoint, const struct draft *draft, struct err *err)
{
    switch (draft->fault) {
    case DRAFT_REPORTED:
        return failure_of_report(endpoint, buf_str(&draft->report), err);
    case DRAFT_MALFORMED:
        err_set(err, ERR_MODEL, "the model server sent a malformed event");
        return err_hint(err,
                        "Try again. If it keeps happening, check that ASSAY_PROVIDER suits "
                        "the server in %s.",
                        endpoint->url_variable);
    case DRAFT_TOO_LARGE:
        err_set(err, ERR_MODEL,
                "the model's reply is too large: over %zu MiB, %d parts or %d JSON values",
                DRAFT_MAX_BYTES / MIB, DRAFT_MAX_PARTS, JSON_MAX_VALUES);
        return err_hint(err, "Try again, or set ASSAY_MAX_OUTPUT_TOKENS to stop a model that "
                             "repeats itself.");
    case DRAFT_UNREADABLE_CALL:
        err_set(err, ERR_MODEL, "the model wrote a tool call that cannot be read");
        return err_hint(err, "Try again. " TOOLS_REMEDY);
    default:
        err_set(err, ERR_MODEL, "the model's stream ended early, before the reply was complete");
        err_hint(err,
                 "Try again. If it keeps happening, check the time-outs of the server "
                 "in %s and of any proxy before it.",
                 endpoint->url_variable);
        return mark_passing(err, 0);
    }
}

bool failure_of_plain_body(const struct endpoint *endpoint, struct str body, struct err *err)
{
    struct arena arena = { 0 };
    const cJSON *error = json_get(json_parse(&arena, body, err), "error");
    bool is_report = error && !cJSON_IsNull(error);
    const char *form = "something else";

    arena_free(&arena);
    if (is_report)
        return failure_of_report(endpoint, body, err);
    body = str_trim(body);
    if (str_starts(body, STR("<")))
        form = "an HTML page";
    else if (str_starts(body, STR("{")) || str_starts(body, STR("[")))
        form = "plain JSON";
    err_set(err, ERR_MODEL, "%s was asked for a stream of events, and answered with %s",
            endpoint->shown_url, form);
    return err_hint(err, "Set %s to the base URL of a model API that can stream.",
                    endpoint->url_variable);
}
