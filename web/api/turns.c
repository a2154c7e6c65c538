/* The routes that start, resume and stop a turn. */
#include "web/api/live_turn.h"

static const cJSON *last_user_message(const cJSON *messages)
{
    const cJSON *last = NULL;

    JSON_EACH(message, messages) {
        if (str_is(json_get_str(message, "role"), "user"))
            last = message;
    }
    return last;
}

static bool read_question(struct arena *arena, const cJSON *message, struct str *question,
                          struct err *err)
{
    struct buf text = { 0 };
    bool has_file = false;

    JSON_EACH(part, json_get(message, "parts")) {
        struct str type = json_get_str(part, "type");

        has_file |= str_is(type, "file");
        if (str_is(type, "text")) {
            buf_puts(&text, text.len ? "\n" : "");
            buf_add(&text, json_get_str(part, "text"));
        }
    }
    *question = arena_copy(arena, buf_str(&text));
    buf_free(&text);
    if (has_file)
        return err_set(err, ERR_INVALID, "a question is text alone: files cannot be attached");
    if (question->len)
        return true;
    err_set(err, ERR_INVALID, "the request holds no question");
    return err_hint(err, "Send messages: [{id, role: \"user\", parts: [{type: \"text\", text}]}].");
}

/* useChat's own stop() only drops the connection, so a new question takes over from a turn that
 * no one listens to. True if the call will be handled again once that turn has ended. */
static bool takes_over(struct api_call *call, struct store_chat_key chat,
                       void (*again)(struct api_call *call))
{
    struct live_turn *live = live_turn_find(call->api, chat);

    if (!live || !live_turn_is_abandoned(live))
        return false;
    live_turn_stop(live, call, again);
    return true;
}

void route_chat(struct api_call *call)
{
    const cJSON *message = last_user_message(json_get(call->body, "messages"));
    struct turn_request request = {
        .chat = { json_get_str(call->body, "id"), call->user },
        .question_id = json_get_str(message, "id"),
        .replaces = str_is(json_get_str(call->body, "trigger"), "regenerate-message") ||
                    json_get_str(call->body, "messageId").len,
    };
    struct err err;

    if (request.chat.id.len == 0) {
        err_set(&err, ERR_INVALID, "the request needs the chat's \"id\", as a string");
        api_reply_error(call, &err);
    } else if (!read_question(&call->http->arena, message, &request.question, &err)) {
        api_reply_error(call, &err);
    } else if (!takes_over(call, request.chat, route_chat)) {
        live_turn_start_streaming(call, &request);
    }
}

void route_ask(struct api_call *call)
{
    const cJSON *chat_id = json_get(call->body, "chatId");
    struct turn_request request = { .chat.owner = call->user };

    if (!api_text_field(call, "question", &request.question) ||
        (chat_id && !cJSON_IsNull(chat_id) && !api_text_field(call, "chatId", &request.chat.id)))
        return;
    if (!takes_over(call, request.chat, route_ask))
        live_turn_start_answering(call, &request);
}

void route_chat_resume(struct api_call *call)
{
    struct live_turn *live = live_turn_find(call->api, api_chat_key(call));

    if (live)
        live_turn_stream(live, call);
    else
        http_reply(call->http, 204, NULL, STR(""));
}

static void reply_stopped(struct api_call *call)
{
    http_reply(call->http, 200, "application/json", STR("{\"stopped\":true}"));
}

void route_chat_stop(struct api_call *call)
{
    struct live_turn *live = live_turn_find(call->api, api_chat_key(call));

    if (live)
        live_turn_stop(live, call, reply_stopped);
    else
        http_reply(call->http, 200, "application/json", STR("{\"stopped\":false}"));
}
