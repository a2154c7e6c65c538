#include "agent/db/remote/payload.h"

#include <ctype.h>

#define MAX_WRAPPERS 6
#define LISTS "rows records results tables items statements data result columns fields"
#define ROW_LISTS " rows records results items data result "

static bool is_spelling_of(const char *key, struct str name)
{
    for (size_t at = 0;; key++, at++) {
        key += strspn(key, "_- ");
        at += at < name.len && name.ptr[at] == '_';
        if (!*key || at == name.len)
            return !*key && at == name.len;
        if (tolower((unsigned char)*key) != name.ptr[at])
            return false;
    }
}

const cJSON *remote_member(const cJSON *object, const char *names)
{
    struct str rest = str_of(names), name;

    while (cJSON_IsObject(object) && str_next(&rest, ' ', &name)) {
        JSON_EACH(member, object) {
            if (!cJSON_IsNull(member) && is_spelling_of(member->string, name))
                return member;
        }
    }
    return NULL;
}

bool remote_payload_has_null_rows(const struct remote_payload *payload)
{
    JSON_EACH(member, payload->holder) {
        if (cJSON_IsNull(member) && str_in_list_nocase(ROW_LISTS, str_of(member->string)))
            return payload->items == payload->header;
    }
    return false;
}

bool remote_payload_unreadable(struct err *err)
{
    err_set(err, ERR_UNAVAILABLE,
            "a tool of the MCP server answered in a form that Assay cannot read");
    return err_hint(err,
                    "It must give JSON: a list of objects, or columns and rows. Check that the "
                    "right tools are in use.");
}

/* Some servers send each item of a list as a block of its own. */
static struct str join_blocks(struct arena *arena, const cJSON *content)
{
    bool is_list = cJSON_GetArraySize(content) != 1;
    struct buf text = { 0 };

    buf_puts(&text, is_list ? "[" : "");
    JSON_EACH(block, content) {
        buf_add(&text, json_get_str(block, "text"));
        buf_puts(&text, block->next ? "," : "");
    }
    buf_puts(&text, is_list ? "]" : "");

    struct str joined = arena_copy(arena, buf_str(&text));
    buf_free(&text);
    return joined;
}

static bool report_failure(const cJSON *value, struct str text, struct err *err)
{
    const cJSON *error = remote_member(value, "error message");
    struct str words = cJSON_IsObject(error) ? json_get_str(error, "message") : json_str(error);

    words = words.len ? words : text;
    err_set(err, ERR_SQL, "%s", words.len ? words.ptr : "the MCP server's tool failed");
    err->quotes_rows = true;
    return false;
}

static bool unwrap(struct arena *arena, const cJSON *value, struct remote_payload *payload,
                   struct err *err)
{
    for (int depth = 0; value && depth < MAX_WRAPPERS; depth++) {
        const cJSON *error = json_get(value, "error");

        if (cJSON_IsString(value)) {
            struct str text = json_str(value);

            if (!(value = exact_json_parse(arena, text, err)) && err->code == ERR_TOO_LARGE)
                return false;
            if (!value && str_is_nocase(str_slice(text, 0, strlen("error")), "error"))
                return report_failure(NULL, text, err);
        } else if (cJSON_IsArray(value) && str_is(str_of(value->string), "statements")) {
            value = cJSON_GetArraySize(value) == 1 ? value->child : NULL;
        } else if (cJSON_IsArray(value)) {
            payload->items = value;
            payload->header = remote_member(payload->holder, "columns column_names fields");
            return true;
        } else if (json_str(error).len || cJSON_IsObject(error)) {
            return report_failure(value, STR(""), err);
        } else {
            struct str cursor = json_str(remote_member(value, "next_cursor next_page_token"));

            payload->cursor = cursor.len ? cursor : payload->cursor;
            payload->is_cut |= cursor.len || cJSON_IsTrue(remote_member(value, "truncated")) ||
                               cJSON_IsTrue(remote_member(value, "has_more is_truncated"));
            payload->holder = value;
            value = remote_member(value, LISTS);
        }
    }
    return remote_payload_unreadable(err);
}

/* Where each item has a block of its own, a list of one looks like no list at all. */
static bool read_blocks(struct arena *arena, const cJSON *content, struct remote_payload *payload,
                        struct err *err)
{
    struct str text = join_blocks(arena, content);
    cJSON *node = ARENA_NEW(arena, cJSON, 1);
    struct err ignored;

    *node = (cJSON){ .type = cJSON_String, .valuestring = (char *)text.ptr };
    if (unwrap(arena, node, payload, err))
        return true;

    const cJSON *item =
        err->code == ERR_UNAVAILABLE ? exact_json_parse(arena, text, &ignored) : NULL;
    if (!cJSON_IsObject(item))
        return false;
    *node = (cJSON){ .type = cJSON_Array, .child = (cJSON *)item };
    *payload = (struct remote_payload){ .items = node, .is_lone = true };
    return true;
}

bool remote_payload_read(struct arena *arena, const cJSON *result, struct remote_payload *payload,
                         struct err *err)
{
    const cJSON *content = json_get(result, "content");
    const cJSON *structured = json_get(result, "structuredContent");

    *payload = (struct remote_payload){ 0 };
    if (cJSON_IsTrue(json_get(result, "isError"))) {
        struct str text = json_get_str(json_first(content), "text");

        return report_failure(exact_json_parse(arena, text, err), text, err);
    }
    if (structured && !cJSON_IsNull(structured))
        return unwrap(arena, structured, payload, err);
    if (!cJSON_IsArray(content))
        return remote_payload_unreadable(err);
    JSON_EACH(block, content) {
        if (!json_get_str(block, "text").len)
            return remote_payload_unreadable(err);
    }

    return read_blocks(arena, content, payload, err);
}
