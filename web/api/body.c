/* Reading what a request holds: its JSON, its fields and its query. */
#include <ctype.h>

#include "base/json_bound.h"
#include "base/utf8.h"
#include "web/api/routes.h"

#define MAX_LABEL 200

bool api_check_target(struct http_exchange *http, struct err *err)
{
    struct str parts[] = { http->path, http->query };

    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        struct str text = http_decode(&http->arena, parts[i]);

        if (!utf8_valid(text) || str_contains(text, STR("\0")))
            return err_set(err, ERR_INVALID, "the %s must be UTF-8 text, without NUL",
                           i ? "query" : "path");
    }
    return true;
}

bool api_read_body(struct api_call *call, struct err *err)
{
    struct http_exchange *http = call->http;
    size_t count = json_count_values(http->body);

    if (count > JSON_MAX_VALUES) {
        err_set(err, ERR_TOO_LARGE, "the body holds more than the limit of %d JSON values",
                JSON_MAX_VALUES);
        return err_hint(err, "Of a chat, only the last message needs to be sent.");
    }
    if (!http_hold(http, count * sizeof(cJSON) + http->body.len, err))
        return false;
    call->body = json_parse(&http->body_arena, http->body, err);
    return cJSON_IsObject(call->body) ||
           err_set(err, ERR_INVALID, "the body must be a JSON object%s%s", call->body ? "" : ": ",
                   call->body ? "" : err->message);
}

void api_forget_body(struct api_call *call)
{
    call->body = NULL;
    http_forget_body(call->http);
}

bool api_text_field(struct api_call *call, const char *name, struct str *value)
{
    struct err err;

    *value = json_get_str(call->body, name);
    if (value->ptr)
        return true;
    err_set(&err, ERR_INVALID, "the request needs \"%s\", as a string", name);
    api_reply_error(call, &err);
    return false;
}

bool api_number_parameter(struct api_call *call, const char *name, uint64_t max, uint64_t *value)
{
    struct str text = http_query(call->http, name);
    struct err err;

    if (text.len == 0 || (str_to_u64(text, value) && *value <= max))
        return true;
    err_set(&err, ERR_INVALID, "%s must be a whole number up to %llu", name,
            (unsigned long long)max);
    api_reply_error(call, &err);
    return false;
}

bool api_read_label(const cJSON *body, const char *key, struct str *label, struct err *err)
{
    if (!json_get(body, key))
        return true;
    *label = str_trim(json_get_str(body, key));
    if (!label->len)
        return err_set(err, ERR_INVALID, "\"%s\" must be a string that is not blank", key);
    for (size_t i = 0; i < label->len; i++) {
        if (iscntrl((unsigned char)label->ptr[i]))
            return err_set(err, ERR_INVALID, "\"%s\" is one line, without control characters", key);
    }
    return utf8_count(*label) <= MAX_LABEL ||
           err_set(err, ERR_INVALID, "\"%s\" is longer than the limit of %d characters", key,
                   MAX_LABEL);
}

struct str api_source_name(struct api_call *call)
{
    const cJSON *named = json_get(call->body, "source");
    struct str name = json_str(named);

    /* It then names no source. Passed over, it would get the default source's answer. */
    if (named && !name.ptr && !cJSON_IsNull(named))
        return STR("(not a string)");
    return name.len ? name : http_query(call->http, "source");
}
