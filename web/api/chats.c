/* Stored chats. */
#include "agent/db/rows.h"
#include "base/utf8.h"
#include "web/api/chat_result.h"
#include "web/api/live_turn.h"

#define DEFAULT_PAGE 100
#define LARGEST_PAGE 1000
#define MAX_SEARCH 500
#define MAX_COMMENT 4000
/* A longer chat is sent in pieces of about this size, so that it does not hold the loop. */
#define PIECE_BYTES (256 * KIB)

/* A call with what its job borrows. Lives in the call's arena. */
struct chat_call {
    struct api_call *call;
    struct store_listing listing;
    struct store_chat_change change;
    struct store_feedback feedback;
};

static struct chat_call *chat_call_new(struct api_call *call)
{
    struct chat_call *op = ARENA_NEW(&call->http->arena, struct chat_call, 1);

    op->call = call;
    return op;
}

static struct store *store_of(const struct api_call *call)
{
    return call->api->config.agent->store;
}

static void audit_chat(const struct api_call *call, const struct store_chat *chat,
                       const char *action, struct str subject, struct str detail)
{
    struct actor actor = call->actor;

    actor.source = chat->source;
    actor.chat = chat->id;
    audit_record(&actor, action, subject, detail, NULL);
}

static void begin_chat(struct buf *out, const struct store_chat *chat)
{
    json_comma(out);
    buf_putc(out, '{');
    json_put_str(out, "id", chat->id);
    json_put_str(out, "title", chat->title);
    json_put_str(out, "source", chat->source);
    json_put_bool(out, "shared", chat->is_shared);
}

static bool check_length(const char *name, struct str text, size_t max, struct err *err)
{
    return utf8_count(text) <= max ||
           err_set(err, ERR_INVALID, "%s is longer than the limit of %zu characters", name, max);
}

static void reply_listing(void *ctx, const struct store_chat *chats, size_t count,
                          const struct err *err)
{
    struct chat_call *op = ctx;
    size_t limit = op->listing.limit - 1;
    struct buf out = { 0 };

    buf_puts(&out, "{\"chats\":[");
    for (size_t i = 0; i < min_size(count, limit); i++) {
        begin_chat(&out, &chats[i]);
        json_put_str(&out, "updatedAt", chats[i].updated_at);
        buf_putc(&out, '}');
    }
    buf_putc(&out, ']');
    json_put_bool(&out, "more", count > limit);
    buf_putc(&out, '}');
    api_reply(op->call, &out, err);
}

void route_list_chats(struct api_call *call)
{
    struct chat_call *op = chat_call_new(call);
    struct str search = str_trim(http_query(call->http, "q"));
    uint64_t limit = DEFAULT_PAGE, offset = 0;
    struct err err;

    if (!check_length("q", search, MAX_SEARCH, &err)) {
        api_reply_error(call, &err);
    } else if (api_number_parameter(call, "limit", LARGEST_PAGE, &limit) &&
               api_number_parameter(call, "offset", INT32_MAX, &offset)) {
        op->listing = (struct store_listing){ call->account->id, search, limit + 1, offset };
        store_list_chats(store_of(call), &op->listing, reply_listing, op);
    }
}

static void begin_message(struct buf *out, struct str id, const char *role)
{
    json_comma(out);
    buf_putc(out, '{');
    json_put_str(out, "id", id);
    json_put_text(out, "role", role);
}

static void write_answer(struct buf *out, const struct store_turn *turn, bool with_feedback)
{
    begin_message(out, turn->answer_id, "assistant");
    json_put_raw(out, "parts", turn->answer.metadata.len ? turn->answer.parts : STR("[]"));
    json_key(out, "metadata");
    if (turn->answer.metadata.len) {
        buf_add(out, turn->answer.metadata);
    } else {
        struct turn_summary interrupted = { .status = TURN_FAILED };

        err_set(&interrupted.err, ERR_INTERNAL,
                "this answer was interrupted before it could be stored");
        err_hint(&interrupted.err, "Ask again.");
        turn_summary_write_metadata(out, &interrupted);
    }
    if (with_feedback && turn->feedback.len) {
        out->len--; /* Reopens the metadata. */
        json_put_raw(out, "feedback", turn->feedback);
        buf_putc(out, '}');
    }
    buf_putc(out, '}');
}

/* A chat on its way out. Lives in the call's arena. */
struct chat_reply {
    struct api_call *call;
    struct db_rows *texts;
    const struct store_turn *next, *end;
    bool is_mine;
    struct buf piece;
};

/* False if there is more to come. */
static bool write_piece(struct chat_reply *reply)
{
    struct buf *out = &reply->piece;

    while (reply->next < reply->end && out->len < PIECE_BYTES) {
        const struct store_turn *turn = reply->next++;

        begin_message(out, turn->question_id, "user");
        json_put_raw(out, "parts", STR("[{\"type\":\"text\""));
        json_put_str(out, "text", turn->question);
        buf_puts(out, "}]}");
        if (!turn->is_running)
            write_answer(out, turn, reply->is_mine);
    }
    buf_puts(out, reply->next < reply->end ? "," : "]}");
    return reply->next == reply->end;
}

static void send_piece(struct chat_reply *reply);

static void on_piece_sent(void *ctx)
{
    struct chat_reply *reply = ctx;
    struct http_exchange *http = reply->call->http;

    reply->piece.len = 0;
    if (!write_piece(reply) && !http_is_gone(http)) {
        send_piece(reply);
        return;
    }
    struct buf last = reply->piece;
    db_rows_unref(reply->texts);
    http_stream_end(http, buf_str(&last));
    buf_free(&last);
}

static void send_piece(struct chat_reply *reply)
{
    http_stream_write(reply->call->http, buf_str(&reply->piece));
    http_on_drain(reply->call->http, on_piece_sent, reply);
}

static void begin_pieces(const struct chat_reply *begun, const struct store_chat *chat)
{
    struct http_exchange *http = begun->call->http;
    struct chat_reply *reply = ARENA_NEW(&http->arena, struct chat_reply, 1);
    size_t left = (size_t)(begun->end - begun->next);

    *reply = *begun;
    reply->texts = db_rows_ref(chat->texts);
    reply->next = memcpy(ARENA_NEW(&http->arena, struct store_turn, left), begun->next,
                         left * sizeof(*begun->next));
    reply->end = reply->next + left;
    http_stream_begin(http, "application/json");
    send_piece(reply);
}

static void reply_chat(void *ctx, const struct store_chat *chat, const struct err *err)
{
    struct api_call *call = ctx;
    bool is_mine = chat && str_eq(chat->owner, call->account->id);
    struct buf out = { 0 };
    struct err hidden;

    if (!chat || !chat_is_readable(call, chat)) {
        store_no_such_chat(call->parameter, &hidden);
        api_reply_error(call, err ? err : &hidden);
        return;
    }
    if (!is_mine)
        audit_chat(call, chat, "chat.read", chat->title, STR(""));
    begin_chat(&out, chat);
    json_put_bool(&out, "mine", is_mine);
    json_put_bool(&out, "running",
                  chat->turn_count && chat->turns[chat->turn_count - 1].is_running);
    json_put_raw(&out, "messages", STR("["));

    struct chat_reply reply = {
        .call = call,
        .next = chat->turns,
        .end = chat->turns + chat->turn_count,
        .is_mine = is_mine,
        .piece = out,
    };
    if (write_piece(&reply))
        api_reply(call, &reply.piece, NULL);
    else
        begin_pieces(&reply, chat);
}

void route_read_chat(struct api_call *call)
{
    store_read_chat(store_of(call), api_chat_key(call), reply_chat, call);
}

static void reply_changed(void *ctx, const struct store_chat *chat, const struct err *err)
{
    struct chat_call *op = ctx;
    struct buf out = { 0 };

    if (chat && op->change.title.len)
        audit_chat(op->call, chat, "chat.rename", chat->title, STR(""));
    if (chat && op->change.sets_shared)
        audit_chat(op->call, chat, chat->is_shared ? "chat.share" : "chat.unshare", chat->title,
                   STR(""));
    if (chat) {
        begin_chat(&out, chat);
        buf_putc(&out, '}');
    }
    api_reply(op->call, &out, err);
}

static bool read_change(const cJSON *body, struct store_chat_change *change, struct err *err)
{
    const cJSON *title = json_get(body, "title"), *shared = json_get(body, "shared");

    *change = (struct store_chat_change){ STR(""), shared, cJSON_IsTrue(shared) };
    if (!title && !shared)
        return err_set(err, ERR_INVALID, "the request needs \"title\" or \"shared\"");
    if (shared && !cJSON_IsBool(shared))
        return err_set(err, ERR_INVALID, "\"shared\" must be true or false");
    return api_read_label(body, "title", &change->title, err);
}

void route_change_chat(struct api_call *call)
{
    struct chat_call *op = chat_call_new(call);
    struct err err;

    if (read_change(call->body, &op->change, &err))
        store_change_chat(store_of(call), api_chat_key(call), &op->change, reply_changed, op);
    else
        api_reply_error(call, &err);
}

static void reply_rated(void *ctx, const struct store_chat *chat, const struct err *err)
{
    struct chat_call *op = ctx;
    struct api_call *call = op->call;
    struct str rating = json_get_str(call->body, "rating");
    struct str comment = str_trim(json_get_str(call->body, "comment"));

    if (chat)
        audit_chat(call, chat, "feedback", chat->turns[0].question,
                   rating.len ? arena_printf(&call->http->arena, "%s%s%.*s", rating.ptr,
                                             comment.len ? ": " : "", STR_ARG(comment))
                              : STR("withdrawn"));
    api_reply_empty(call, err);
}

static bool read_feedback(struct api_call *call, struct str *json, struct err *err)
{
    const cJSON *rating = json_get(call->body, "rating"), *given = json_get(call->body, "comment");
    struct str comment = str_trim(json_str(given));
    struct buf out = { 0 };

    if (cJSON_IsNull(rating))
        return true;
    if (!str_is(json_str(rating), "up") && !str_is(json_str(rating), "down"))
        return err_set(err, ERR_INVALID, "\"rating\" must be \"up\", \"down\" or null");
    if (given && !cJSON_IsNull(given) && !cJSON_IsString(given))
        return err_set(err, ERR_INVALID, "\"comment\" must be a string");
    if (!check_length("the comment", comment, MAX_COMMENT, err))
        return false;
    buf_putc(&out, '{');
    json_put_str(&out, "rating", json_str(rating));
    json_put_str(&out, "comment", comment);
    buf_putc(&out, '}');
    *json = arena_copy(&call->http->arena, buf_str(&out));
    buf_free(&out);
    return true;
}

void route_chat_feedback(struct api_call *call)
{
    struct chat_call *op = chat_call_new(call);
    struct err err;

    if (!api_text_field(call, "messageId", &op->feedback.answer_id))
        return;
    if (read_feedback(call, &op->feedback.json, &err))
        store_set_feedback(store_of(call), api_chat_key(call), &op->feedback, reply_rated, op);
    else
        api_reply_error(call, &err);
}

static void reply_deleted(void *call, const struct store_chat *chat, const struct err *err)
{
    if (chat) {
        leases_stop(store_of(call), chat->owner, chat->id);
        audit_chat(call, chat, "chat.delete", chat->title, STR(""));
    }
    api_reply_empty(call, err);
}

/* A turn on another replica stops by itself, on finding its chat gone. */
void route_delete_chat(struct api_call *call)
{
    struct live_turn *live = live_turn_find(call->api, api_chat_key(call));

    if (live)
        live_turn_stop(live, call, route_delete_chat);
    else
        store_delete_chat(store_of(call), api_chat_key(call), reply_deleted, call);
}
