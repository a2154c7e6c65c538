/* Stored chats. */
#include "web/api/live_turn.h"

#define DEFAULT_PAGE 100
#define LARGEST_PAGE 1000

struct listing {
    struct api_call *call;
    uint64_t limit;
};

static void put_heading(struct buf *out, const struct store_chat *chat)
{
    json_put_str(out, "id", chat->id);
    json_put_str(out, "title", chat->title);
}

static void reply_listing(void *ctx, const struct store_chat *chats, size_t count,
                          const struct err *err)
{
    struct listing *listing = ctx;
    struct buf out = { 0 };

    buf_puts(&out, "{\"chats\":[");
    for (size_t i = 0; i < min_size(count, listing->limit); i++) {
        json_comma(&out);
        buf_putc(&out, '{');
        put_heading(&out, &chats[i]);
        json_put_str(&out, "updatedAt", chats[i].updated_at);
        buf_putc(&out, '}');
    }
    buf_putc(&out, ']');
    json_put_bool(&out, "more", count > listing->limit);
    buf_putc(&out, '}');
    api_reply(listing->call, &out, err);
}

void route_list_chats(struct api_call *call)
{
    struct listing *listing = ARENA_NEW(&call->http->arena, struct listing, 1);
    uint64_t offset = 0;

    *listing = (struct listing){ call, DEFAULT_PAGE };
    if (api_number_parameter(call, "limit", LARGEST_PAGE, &listing->limit) &&
        api_number_parameter(call, "offset", INT32_MAX, &offset))
        store_list_chats(call->api->config.agent->store, call->account->id, listing->limit + 1,
                         offset, reply_listing, listing);
}

static void begin_message(struct buf *out, struct str id, const char *role)
{
    json_comma(out);
    buf_putc(out, '{');
    json_put_str(out, "id", id);
    json_put_text(out, "role", role);
}

static void write_answer(struct buf *out, const struct store_turn *turn)
{
    begin_message(out, turn->answer_id, "assistant");
    if (turn->answer.metadata.len) {
        json_put_raw(out, "metadata", turn->answer.metadata);
        json_put_raw(out, "parts", turn->answer.parts);
    } else {
        struct turn_summary interrupted = { .status = TURN_FAILED };

        err_set(&interrupted.err, ERR_INTERNAL,
                "this answer was interrupted before it could be stored");
        err_hint(&interrupted.err, "Ask again.");
        json_key(out, "metadata");
        turn_summary_write_metadata(out, &interrupted);
        json_put_raw(out, "parts", STR("[]"));
    }
    buf_putc(out, '}');
}

static void reply_chat(void *ctx, const struct store_chat *chat, const struct err *err)
{
    struct api_call *call = ctx;
    const struct live_turn *live = live_turn_find(call->api, api_chat_key(call));
    struct buf out = { 0 };

    if (err) {
        api_reply_error(call, err);
        return;
    }
    buf_putc(&out, '{');
    put_heading(&out, chat);
    json_put_raw(&out, "messages", STR("["));
    for (size_t i = 0; i < chat->turn_count; i++) {
        const struct store_turn *turn = &chat->turns[i];

        begin_message(&out, turn->question_id, "user");
        json_put_raw(&out, "parts", STR("[{\"type\":\"text\""));
        json_put_str(&out, "text", turn->question);
        buf_puts(&out, "}]}");
        if (!live || !str_eq(live_turn_message_id(live), turn->answer_id))
            write_answer(&out, turn);
    }
    buf_puts(&out, "]}");
    api_reply(call, &out, NULL);
}

void route_read_chat(struct api_call *call)
{
    store_read_chat(call->api->config.agent->store, api_chat_key(call), reply_chat, call);
}

static void reply_deleted(void *ctx, const struct err *err)
{
    struct api_call *call = ctx;

    if (err)
        api_reply_error(call, err);
    else
        http_reply(call->http, 204, NULL, STR(""));
}

void route_delete_chat(struct api_call *call)
{
    struct live_turn *live = live_turn_find(call->api, api_chat_key(call));

    if (live)
        live_turn_stop(live, call, route_delete_chat);
    else
        store_delete_chat(call->api->config.agent->store, api_chat_key(call), reply_deleted, call);
}
