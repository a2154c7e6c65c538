#include "web/api/chat_result.h"

#include <limits.h>

/* Answers hold rows, so sharing shows them only to those whom the database would show the same. No
 * role, not even the service's own, is known to see all that another does. */
bool chat_is_readable(const struct api_call *call, const struct store_chat *chat)
{
    if (str_eq(chat->owner, call->account->id))
        return true;
    for (size_t i = 0; i < chat->turn_count; i++) {
        if (!str_eq(chat->turns[i].database_role, call->account->database_role))
            return false;
    }
    return chat->turn_count && account_may_use(call->account, chat->source);
}

void chat_read_for_result(struct api_call *call, struct str chat_id, store_chat_cb done, void *ctx)
{
    struct str id = json_get_str(call->body, "resultId");
    uint64_t number;

    /* The chat is read all the same, so that who may not see it learns nothing more. */
    if (!str_to_u64(str_from(id, strlen("r")), &number) || number == 0 || number > UINT_MAX)
        number = UINT_MAX;
    store_read_chat_for_result(call->actor.store,
                               (struct store_chat_key){ chat_id, call->account->id },
                               (unsigned)number, done, ctx);
}

const cJSON *chat_find_result(struct api_call *call, const struct store_chat *chat, struct str id,
                              struct err *err)
{
    for (size_t i = chat->turn_count; id.len && i--;) {
        struct str parts = chat->turns[i].answer.parts;

        if (!parts.len)
            continue;
        JSON_EACH(part, json_parse(&call->http->arena, parts, err)) {
            if (str_eq(json_get_str(json_get(part, "output"), "id"), id))
                return part;
        }
    }
    err_set(err, ERR_NOT_FOUND, "this chat has no result \"%.*s\"", STR_ARG(id));
    err_hint(err, "A result is stored once its answer has ended.");
    return NULL;
}

bool chat_find_statement(struct api_call *call, const struct store_chat *chat, struct str id,
                         struct str *sql, struct err *err)
{
    if (!str_eq(chat->owner, call->account->id))
        return store_no_such_chat(chat->id, err);

    const cJSON *part = chat_find_result(call, chat, id, err);
    if (!part)
        return false;
    *sql = json_get_str(json_get(part, "output"), "sql");
    return str_is(json_get_str(part, "type"), "tool-executeSQL") ||
           err_set(err, ERR_INVALID,
                   "a search by meaning needs a model, so it cannot be run again");
}
