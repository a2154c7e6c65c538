/* The routes that start, resume and stop a turn. */
#include "agent/tools/tools.h"
#include "web/api/elsewhere.h"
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

static bool add_decision(struct api_call *call, struct turn_request *request, const cJSON *given,
                         const cJSON *edit, struct err *err)
{
    struct turn_decision *decisions = (struct turn_decision *)request->decisions;
    const cJSON *approved = json_get(given, "approved");

    if (request->decision_count == TOOLS_MAX_CALLS)
        return err_set(err, ERR_TOO_LARGE, "the request holds more than the limit of %d approvals",
                       TOOLS_MAX_CALLS);
    if (!json_get_str(given, "id").len || !cJSON_IsBool(approved) ||
        (edit && !cJSON_IsNull(edit) && !cJSON_IsString(edit)))
        return err_set(
            err, ERR_INVALID,
            "an approval needs an id and approved as true or false; an edit is a string");
    if (cJSON_IsString(edit) && call->account->role < ROLE_EDITOR) {
        err_set(err, ERR_FORBIDDEN, "only editors may write SQL");
        return err_hint(err, "Approve the query as it is, or reject it and say what to change.");
    }
    *ARENA_PUSH(&call->http->arena, decisions, request->decision_count) =
        (struct turn_decision){ json_get_str(given, "id"), cJSON_IsTrue(approved), json_str(edit),
                                json_get_str(given, "reason") };
    request->decisions = decisions;
    return true;
}

/* useChat answers an approval by posting the reply again, with the decision in its part. */
static bool read_responded_parts(struct api_call *call, struct turn_request *request,
                                 struct err *err)
{
    const cJSON *last = NULL;

    JSON_EACH(message, json_get(call->body, "messages"))
        last = message;
    JSON_EACH(part, json_get(last, "parts")) {
        const cJSON *approval = json_get(part, "approval");
        struct str id = json_get_str(approval, "id");

        if (!str_is(json_get_str(part, "state"), "approval-responded"))
            continue;

        const cJSON *edit = id.ptr ? json_get(json_get(call->body, "edits"), id.ptr) : NULL;
        if (!add_decision(call, request, approval, edit, err))
            return false;
    }
    /* Taken for the question before it, this would replace that turn. */
    return request->decision_count || !str_is(json_get_str(last, "role"), "assistant") ||
           str_is(json_get_str(call->body, "trigger"), "regenerate-message") ||
           err_set(err, ERR_INVALID, "the last message is neither the user's nor an approval");
}

/* useChat's own stop() only drops the connection, so a new question takes over from a turn that
 * no one listens to. True if the call will be handled again once that turn has ended. */
static bool takes_over(struct api_call *call, struct str chat_id,
                       void (*again)(struct api_call *call))
{
    struct live_turn *live =
        live_turn_find(call->api, (struct store_chat_key){ chat_id, call->account->id });

    if (!live || !live_turn_is_abandoned(live))
        return false;
    live_turn_stop(live, call, again);
    return true;
}

void route_chat(struct api_call *call)
{
    const cJSON *message = last_user_message(json_get(call->body, "messages"));
    struct turn_request request = {
        .account = call->account,
        .via = call->actor.via,
        .source = api_source_name(call),
        .chat_id = json_get_str(call->body, "id"),
        .question_id = json_get_str(message, "id"),
        .replaces = str_is(json_get_str(call->body, "trigger"), "regenerate-message") ||
                    json_get_str(call->body, "messageId").len,
    };
    struct err err;

    if (request.chat_id.len == 0) {
        err_set(&err, ERR_INVALID, "the request needs the chat's \"id\", as a string");
        api_reply_error(call, &err);
    } else if (!read_responded_parts(call, &request, &err) ||
               (!request.decision_count &&
                !read_question(&call->http->arena, message, &request.question, &err))) {
        api_reply_error(call, &err);
    } else if (!takes_over(call, request.chat_id, route_chat)) {
        live_turn_start_streaming(call, &request);
    }
}

void route_ask(struct api_call *call)
{
    const cJSON *chat_id = json_get(call->body, "chatId");
    struct turn_request request = { call->account, call->actor.via, api_source_name(call) };
    struct err err;

    JSON_EACH(approval, json_get(call->body, "approvals")) {
        if (!add_decision(call, &request, approval, json_get(approval, "sql"), &err)) {
            api_reply_error(call, &err);
            return;
        }
    }
    if ((!request.decision_count && !api_text_field(call, "question", &request.question)) ||
        (chat_id && !cJSON_IsNull(chat_id) && !api_text_field(call, "chatId", &request.chat_id)))
        return;
    if (!takes_over(call, request.chat_id, route_ask))
        live_turn_start_answering(call, &request);
}

void route_chat_resume(struct api_call *call)
{
    struct live_turn *live = live_turn_find(call->api, api_chat_key(call));

    if (live)
        live_turn_stream(live, call);
    else
        elsewhere_listen(call);
}

static void reply_stopped(struct api_call *call)
{
    api_reply_stopped(call, true);
}

void route_chat_stop(struct api_call *call)
{
    struct live_turn *live = live_turn_find(call->api, api_chat_key(call));

    if (live)
        live_turn_stop(live, call, reply_stopped);
    else
        elsewhere_stop(call);
}
