#include "agent/llm/complaint.h"

#include <ctype.h>

#include "base/json.h"

/* In lower case. The first that occurs in an error's message or codes decides. */
static const struct {
    const char *words;
    enum cause cause;
} signs[] = {
    { "insufficient_quota", CAUSE_QUOTA },
    { "insufficient balance", CAUSE_QUOTA },
    { "insufficient credits", CAUSE_QUOTA },
    { "credit balance", CAUSE_QUOTA },
    { "billing_", CAUSE_QUOTA },
    { "spend_limit", CAUSE_QUOTA },
    { "spend limit", CAUSE_QUOTA },
    { "api usage limits", CAUSE_QUOTA },
    { "context_length_exceeded", CAUSE_CONTEXT },
    { "context length", CAUSE_CONTEXT },
    { "context window", CAUSE_CONTEXT },
    { "context size", CAUSE_CONTEXT },
    { "context limit", CAUSE_CONTEXT },
    { "prompt is too long", CAUSE_CONTEXT },
    { "prompt too long", CAUSE_CONTEXT },
    { "input is too long", CAUSE_CONTEXT },
    { "maximum model length", CAUSE_CONTEXT },
    { "exceeds the maximum number of tokens", CAUSE_CONTEXT },
    { "reduce the length of the messages", CAUSE_CONTEXT },
    { "too large to process", CAUSE_CONTEXT },
    { "maximum input length", CAUSE_CONTEXT },
    { "tokens per request", CAUSE_CONTEXT },
    { "authentication_error", CAUSE_KEY },
    { "invalid_api_key", CAUSE_KEY },
    { "api key not valid", CAUSE_KEY },
    { "valid api key", CAUSE_KEY },
    { "incorrect api key", CAUSE_KEY },
    { "does not support tools", CAUSE_NO_TOOLS },
    { "support tool use", CAUSE_NO_TOOLS },
    { "--enable-auto-tool-choice", CAUSE_NO_TOOLS },
    { "--jinja", CAUSE_NO_TOOLS },
    { "use /v1/responses", CAUSE_NEEDS_RESPONSES },
    { "only supported in v1/responses", CAUSE_NEEDS_RESPONSES },
    { "model_not_found", CAUSE_MODEL },
    { "model_decommissioned", CAUSE_MODEL },
    { "deploymentnotfound", CAUSE_MODEL },
    { "model not exist", CAUSE_MODEL },
    { "invalid model", CAUSE_MODEL },
    { "unknown model", CAUSE_MODEL },
    { "not a valid model", CAUSE_MODEL },
    { "supported api model names", CAUSE_MODEL },
    { "model is required", CAUSE_MODEL },
    { "model name is missing", CAUSE_MODEL },
    { "provide a model", CAUSE_MODEL },
    { "rate_limit", CAUSE_RATE },
    { "overloaded", CAUSE_SERVER },
};

static const cJSON *find_error(const cJSON *root)
{
    /* Gemini wraps its error in a list. */
    if (cJSON_IsArray(root))
        root = json_first(root);
    return json_get(root, "error") ? json_get(root, "error") : root;
}

static struct str find_message(const cJSON *root, struct str body)
{
    const cJSON *error = find_error(root);
    /* OpenRouter's own message says only that the provider behind it failed. */
    const struct str choices[] = { json_get_str(json_get(error, "metadata"), "raw"),
                                   json_get_str(error, "message"), json_get_str(root, "message"),
                                   json_str(error), json_get_str(error, "detail") };

    for (size_t i = 0; i < ARRAY_LEN(choices); i++) {
        if (choices[i].len)
            return choices[i];
    }
    return str_starts(body, STR("<")) || cJSON_IsNull(root) ? STR("") : body;
}

static struct str lower_case_evidence(struct arena *arena, const cJSON *error, struct str message)
{
    struct str text =
        arena_printf(arena, "%.*s %.*s %.*s", STR_ARG(message),
                     STR_ARG(json_get_str(error, "type")), STR_ARG(json_get_str(error, "code")));
    char *bytes = (char *)text.ptr;

    for (size_t i = 0; i < text.len; i++)
        bytes[i] = (char)tolower((unsigned char)bytes[i]);
    return text;
}

static enum cause cause_in_words(struct str evidence)
{
    for (size_t i = 0; i < ARRAY_LEN(signs); i++) {
        if (str_contains(evidence, str_of(signs[i].words)))
            return signs[i].cause;
    }
    return CAUSE_OTHER;
}

static enum cause cause_in_status(int status, struct str evidence)
{
    bool about_model = str_contains(evidence, STR("model"));

    switch (status) {
    case 400:
    case 422:
        if (str_contains(evidence, STR("max_tokens")) ||
            str_contains(evidence, STR("max_output_tokens")) ||
            str_contains(evidence, STR("max_completion_tokens")))
            return CAUSE_OUTPUT_LIMIT;
        if (about_model &&
            (str_contains(evidence, STR("not found")) || str_contains(evidence, STR("not exist"))))
            return CAUSE_MODEL;
        return CAUSE_OTHER;
    case 401:
        return CAUSE_KEY;
    case 402:
        return CAUSE_QUOTA;
    case 403:
        return CAUSE_FORBIDDEN;
    case 404:
        return about_model ? CAUSE_MODEL : CAUSE_URL;
    case 405:
    case 501:
        return CAUSE_URL;
    case 407:
        return CAUSE_PROXY;
    case 408:
        return CAUSE_SERVER;
    case 429:
        return CAUSE_RATE;
    default:
        if (status >= 300 && status < 400)
            return CAUSE_REDIRECT;
        return status >= 500 ? CAUSE_SERVER : CAUSE_OTHER;
    }
}

struct complaint complaint_read(struct arena *arena, int status, struct str body)
{
    struct err err;
    const cJSON *root = json_parse(arena, body, &err);
    const cJSON *error = find_error(root);
    struct str message = find_message(root, str_trim(body));
    struct str evidence = lower_case_evidence(arena, error, message);
    struct str limit = json_get_str(json_get(error, "details"), "error_code");
    enum cause cause = cause_in_words(evidence);

    /* Inside a stream, gateways give the status as the code. */
    if (!status)
        status = (int)(json_get_int(error, "code", 0) % 1000);
    if (status == 413)
        cause = CAUSE_CONTEXT;
    else if (str_contains(limit, STR("spend")))
        cause = CAUSE_QUOTA;
    else if (cause == CAUSE_OTHER)
        cause = cause_in_status(status, evidence);
    return (struct complaint){ cause, message };
}
