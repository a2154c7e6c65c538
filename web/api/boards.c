/* /api/boards and /api/tiles */
#include "agent/store/boards.h"

#include "agent/auth/secret.h"
#include "base/timestamp.h"
#include "web/api/chat_result.h"
#include "web/api/workbench.h"

#define ID_BYTES 8
#define MAX_CHART (16 * KIB)

/* A call with what its job borrows. Lives in the call's arena. */
struct board_call {
    struct api_call *call;
    struct arena *arena;
    struct store_board_request request;
};

static struct board_call *begin(struct api_call *call, enum store_board_action action)
{
    struct board_call *op = ARENA_NEW(&call->http->arena, struct board_call, 1);

    *op =
        (struct board_call){ call,
                             &call->http->arena,
                             { .action = action,
                               .owner = call->account->id,
                               .id = call->parameter,
                               .tile = { call->parameter, .title = STR(""), .chart = STR("") } } };
    return op;
}

static void write_tile(struct buf *out, const struct store_tile *tile)
{
    buf_putc(out, '{');
    json_put_str(out, "id", tile->id);
    json_put_str(out, "title", tile->title);
    json_put_str(out, "source", tile->source);
    json_put_str(out, "sql", tile->sql);
    json_put_raw(out, "chart", tile->chart);
    buf_putc(out, '}');
}

static void begin_board(struct buf *out, const struct store_board *board)
{
    buf_putc(out, '{');
    json_put_str(out, "id", board->id);
    json_put_str(out, "name", board->name);
    json_put_str(out, "updatedAt", board->updated_at);
}

static void write_list(struct buf *out, const struct store_board *boards, size_t count)
{
    buf_puts(out, "{\"boards\":[");
    for (size_t i = 0; i < count; i++) {
        json_comma(out);
        begin_board(out, &boards[i]);
        json_put_int(out, "tileCount", (int64_t)boards[i].tile_count);
        buf_putc(out, '}');
    }
    buf_puts(out, "]}");
}

static void write_board(struct buf *out, const struct store_board *board)
{
    begin_board(out, board);
    json_put_raw(out, "tiles", STR("["));
    for (size_t i = 0; i < board->tile_count; i++) {
        json_comma(out);
        write_tile(out, &board->tiles[i]);
    }
    buf_puts(out, "]}");
}

static void write_placed_tile(struct buf *out, const struct store_board *board)
{
    buf_puts(out, "{\"board\":");
    begin_board(out, board);
    buf_puts(out, "},\"tile\":");
    write_tile(out, board->tiles);
    buf_putc(out, '}');
}

static void audit_change(const struct board_call *op, const struct store_board *board)
{
    enum store_board_action action = op->request.action;
    struct actor actor = op->call->actor;

    if (action == TILE_PIN || action == TILE_UNPIN) {
        actor.source = board->tiles->source;
        audit_record(&actor, action == TILE_PIN ? "board.pin" : "board.unpin", board->name,
                     board->tiles->sql, NULL);
    } else if (action == BOARD_DELETE) {
        audit_record(&actor, "board.delete", board->name, STR(""), NULL);
    } else if (action == BOARD_CHANGE && op->request.name.len) {
        audit_record(&actor, "board.rename", board->name, STR(""), NULL);
    }
}

static void reply(void *ctx, const struct store_board *boards, size_t count, const struct err *err)
{
    struct board_call *op = ctx;
    enum store_board_action action = op->request.action;
    struct buf out = { 0 };

    if (err) {
        api_reply_error(op->call, err);
        return;
    }
    audit_change(op, boards);
    if (action == BOARD_DELETE || action == TILE_UNPIN) {
        http_reply(op->call->http, 204, NULL, STR(""));
        return;
    }
    if (action == BOARDS_LIST)
        write_list(&out, boards, count);
    else if (action == BOARD_READ || action == BOARD_CHANGE)
        write_board(&out, boards);
    else
        write_placed_tile(&out, boards);
    api_reply(op->call, &out, NULL);
}

/* Replies with the refusal, if there is one. */
static void submit(struct board_call *op, const struct err *refusal)
{
    if (refusal)
        api_reply_error(op->call, refusal);
    else
        store_boards(op->call->actor.store, &op->request, reply, op);
}

void route_list_boards(struct api_call *call)
{
    submit(begin(call, BOARDS_LIST), NULL);
}

void route_read_board(struct api_call *call)
{
    submit(begin(call, BOARD_READ), NULL);
}

void route_delete_board(struct api_call *call)
{
    submit(begin(call, BOARD_DELETE), NULL);
}

void route_unpin_tile(struct api_call *call)
{
    submit(begin(call, TILE_UNPIN), NULL);
}

/* The readers leave their result as it is if the body lacks the member. */

static bool is_list_of_strings(const cJSON *list)
{
    JSON_EACH(item, list) {
        if (!cJSON_IsString(item))
            return false;
    }
    return cJSON_IsArray(list);
}

static bool read_order(struct board_call *op, struct err *err)
{
    const cJSON *order = json_get(op->call->body, "order");

    if (!order)
        return true;
    if (!is_list_of_strings(order))
        return err_set(err, ERR_INVALID, "\"order\" must be a list of the tiles' ids");
    op->request.order = ARENA_NEW(op->arena, struct str, (size_t)cJSON_GetArraySize(order) + 1);
    JSON_EACH(id, order)
        op->request.order[op->request.order_count++] = json_str(id);
    return true;
}

static void write_chart(struct buf *out, const cJSON *chart)
{
    static const char *const keys[] = { "chartType", "x", "series" };

    buf_putc(out, '{');
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        if (json_get_str(chart, keys[i]).ptr)
            json_put_str(out, keys[i], json_get_str(chart, keys[i]));
    }
    json_key(out, "y");
    json_write_node(out, json_get(chart, "y"));
    if (cJSON_IsTrue(json_get(chart, "stacked")))
        json_put_bool(out, "stacked", true);
    buf_putc(out, '}');
}

/* Its columns are not checked: they can change later anyway, and the page then shows the rows. */
static bool read_chart(struct board_call *op, struct err *err)
{
    const cJSON *chart = json_get(op->call->body, "chart"), *y = json_get(chart, "y");
    struct str type = json_get_str(chart, "chartType");
    struct buf json = { 0 };

    if (cJSON_IsNull(chart))
        op->request.tile.chart = STR("null");
    if (!chart || cJSON_IsNull(chart))
        return true;
    if (!str_in_list(" bar line area pie scatter metric ", type))
        return err_set(err, ERR_INVALID,
                       "chartType must be bar, line, area, pie, scatter or metric");
    if (!is_list_of_strings(y) || !json_first(y) ||
        (!str_is(type, "metric") && !json_get_str(chart, "x").ptr))
        return err_set(err, ERR_INVALID,
                       "a chart needs \"y\", a list of columns, and unless it is a metric \"x\"");
    write_chart(&json, chart);
    op->request.tile.chart = arena_copy(op->arena, buf_str(&json));
    buf_free(&json);
    return op->request.tile.chart.len <= MAX_CHART ||
           err_set(err, ERR_TOO_LARGE, "the chart is longer than the limit of %zu bytes",
                   MAX_CHART);
}

void route_change_board(struct api_call *call)
{
    struct board_call *op = begin(call, BOARD_CHANGE);
    struct err err;
    bool ok = api_read_label(call->body, "name", &op->request.name, &err) && read_order(op, &err) &&
              (op->request.name.len || op->request.order ||
               err_set(&err, ERR_INVALID, "the request needs \"name\" or \"order\""));

    submit(op, ok ? NULL : &err);
}

void route_change_tile(struct api_call *call)
{
    struct board_call *op = begin(call, TILE_CHANGE);
    struct store_tile *tile = &op->request.tile;
    struct err err;
    bool ok = api_read_label(call->body, "title", &tile->title, &err) && read_chart(op, &err) &&
              (tile->title.len || tile->chart.len ||
               err_set(&err, ERR_INVALID, "the request needs \"title\" or \"chart\""));

    submit(op, ok ? NULL : &err);
}

static bool read_pin(struct board_call *op, struct err *err)
{
    const cJSON *body = op->call->body;
    struct store_board_request *request = &op->request;

    request->tile.id = secret_random(op->arena, ID_BYTES);
    request->tile.chart = STR("null");
    request->id = json_get_str(body, "boardId");
    if (!api_read_label(body, "title", &request->tile.title, err) ||
        !api_read_label(body, "boardName", &request->name, err) || !read_chart(op, err))
        return false;
    if (!request->tile.title.len)
        return err_set(err, ERR_INVALID, "the request needs \"title\"");
    if (!request->id.len == !request->name.len)
        return err_set(err, ERR_INVALID, "the request needs either \"boardId\" or \"boardName\"");
    if (request->name.len)
        request->id = secret_random(op->arena, ID_BYTES);
    if (!json_get(body, "sql") == !json_get(body, "chatId"))
        return err_set(err, ERR_INVALID,
                       "the request needs either \"sql\", or \"chatId\" and \"resultId\"");
    return true;
}

static bool take_statement(struct board_call *op, struct str source, struct str sql,
                           struct err *err)
{
    const struct source *found =
        sources_find(op->call->api->config.agent->sources, source, op->call->account, err);

    if (!found)
        return false;
    if (!str_trim(sql).len)
        return err_set(err, ERR_INVALID, "\"sql\" must be a string that is not blank");
    if (sql.len > SQL_MAX_LEN)
        return err_set(err, ERR_TOO_LARGE, "the statement has %zu bytes, and the limit is %zu",
                       sql.len, SQL_MAX_LEN);
    op->request.tile.source = arena_copy(op->arena, str_of(source_name(found)));
    op->request.tile.sql = sql;
    return true;
}

static bool take_written(struct board_call *op, struct err *err)
{
    if (op->call->account->role >= ROLE_EDITOR)
        return take_statement(op, api_source_name(op->call), json_get_str(op->call->body, "sql"),
                              err);
    err_set(err, ERR_FORBIDDEN, "only editors may write SQL");
    return err_hint(err, "Pin a result of one of your chats, by its chatId and resultId.");
}

static bool take_stored(struct board_call *op, const struct store_chat *chat, struct err *err)
{
    struct api_call *call = op->call;
    struct str sql;

    call->actor.chat = json_get_str(call->body, "chatId");
    return chat_find_statement(call, chat, json_get_str(call->body, "resultId"), &sql, err) &&
           take_statement(op, chat->source, sql, err);
}

static void on_chat(void *ctx, const struct store_chat *chat, const struct err *err)
{
    struct err refusal;

    submit(ctx, err || take_stored(ctx, chat, &refusal) ? err : &refusal);
}

void route_pin_tile(struct api_call *call)
{
    struct board_call *op = begin(call, TILE_PIN);
    struct str chat_id;
    struct err err;

    if (!read_pin(op, &err))
        api_reply_error(call, &err);
    else if (json_get(call->body, "sql"))
        submit(op, take_written(op, &err) ? NULL : &err);
    else if (api_text_field(call, "chatId", &chat_id))
        chat_read_for_result(call, chat_id, on_chat, op);
}

static void on_result(void *ctx, struct sql_result *result, const struct err *err)
{
    struct board_call *op = ctx;
    struct buf out = { 0 };

    audit_statement(&op->call->actor, op->request.tile.sql, result, err);
    if (!err) {
        buf_puts(&out, "{\"result\":");
        sql_result_write_json(&out, result, 1);
        json_put_str(&out, "ranAt", timestamp_in(op->arena, 0));
        buf_putc(&out, '}');
    }
    api_reply(op->call, &out, err);
}

static void run_tile(void *ctx, const struct store_board *board, size_t count,
                     const struct err *err)
{
    struct board_call *op = ctx;
    struct api_call *call = op->call;
    struct err refusal;

    (void)count;
    if (err) {
        api_reply_error(call, err);
        return;
    }
    op->request.tile.sql = arena_copy(op->arena, board->tiles->sql);
    call->actor.source = arena_copy(op->arena, board->tiles->source);
    call->source =
        sources_find(call->api->config.agent->sources, call->actor.source, call->account, &refusal);
    if (!call->source) {
        on_result(op, NULL, &refusal);
    } else if (http_is_gone(call->http)) {
        err_set(&refusal, ERR_CANCELLED, "the query was cancelled");
        api_reply_error(call, &refusal);
    } else {
        api_cancel_on_abort(call, source_query(call->source, op->request.tile.sql, on_result, op));
    }
}

void route_run_tile(struct api_call *call)
{
    struct board_call *op = begin(call, TILE_READ);

    store_boards(call->actor.store, &op->request, run_tile, op);
}
