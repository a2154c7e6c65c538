/* POST /api/export */
#include "agent/store/boards.h"
#include "web/api/chat_result.h"

/* Lives in the call's arena. */
struct download {
    struct api_call *call;
    struct export_request request;
    struct store_board_request tile;
    struct str subject; /* The statement, for the audit log. */
    struct str stem;
    struct export_op *op; /* NULL once it has ended. */
    size_t size, sent;    /* The size is 0 if it is unknown. */
    bool has_begun, is_draining, has_failed;
};

static struct str keep(struct download *download, struct str text)
{
    return arena_copy(&download->call->http->arena, text);
}

static void end_reply(struct download *download)
{
    struct http_exchange *http = download->call->http;

    api_leave_place(download->call, PLACE_EXPORT);
    if (download->has_failed)
        http_stream_abort(http);
    else
        http_stream_end(http, STR(""));
}

static void on_drained(void *ctx)
{
    struct download *download = ctx;

    download->is_draining = false;
    if (!download->op)
        end_reply(download);
    else if (http_is_gone(download->call->http))
        export_cancel(download->op);
    else
        export_resume(download->op);
}

static void send_bytes(struct download *download, struct str bytes)
{
    http_stream_write(download->call->http, bytes);
    if (!download->is_draining)
        http_on_drain(download->call->http, on_drained, download);
    download->is_draining = true;
}

static void begin_reply(struct download *download, size_t size)
{
    struct http_exchange *http = download->call->http;
    enum export_format format = download->request.format;

    download->has_begun = true;
    download->size = size;
    http_add_header(http, "Content-Disposition",
                    arena_printf(&http->arena, "attachment; filename=\"%s.%s\"", download->stem.ptr,
                                 export_format_name(format)));
    if (size)
        http_stream_begin_sized(http, export_media_type(format), size);
    else
        http_stream_begin(http, export_media_type(format));
}

static void on_piece(void *ctx, struct str piece, size_t file_size)
{
    struct download *download = ctx;

    if (!download->has_begun)
        begin_reply(download, file_size);
    send_bytes(download, piece);
    download->sent += piece.len;
    /* A client that has it all may leave at once, which is no failure. */
    if (download->sent == download->size)
        export_resume(download->op);
}

static void audit(const struct download *download, const struct export_summary *summary,
                  const struct err *err)
{
    const struct export_request *request = &download->request;
    struct buf detail = { 0 };

    buf_printf(&detail, "%zu %s as %s, %s", summary->row_count,
               summary->row_count == 1 ? "row" : "rows", export_format_name(request->format),
               request->source                  ? "in full"
               : download->call->actor.chat.len ? "as stored"
                                                : "as sent by the client");
    if (summary->result && summary->result->warning_count)
        buf_puts(&detail, "; warnings: engine");
    audit_record(&download->call->actor, "export", download->subject, buf_str(&detail), err);
    buf_free(&detail);
}

static void on_ended(void *ctx, const struct export_summary *summary, const struct err *err)
{
    struct download *download = ctx;
    struct buf line = { 0 };

    download->op = NULL;
    download->has_failed = err;
    audit(download, summary, err);
    if (!download->has_begun) {
        api_leave_place(download->call, PLACE_EXPORT);
        api_reply_error(download->call, err);
        return;
    }
    if (err && !download->size)
        export_add_failure(&line, err);
    send_bytes(download, buf_str(&line));
    buf_free(&line);
}

static void on_client_gone(void *ctx)
{
    struct download *download = ctx;

    if (download->op)
        export_cancel(download->op);
}

/* A small pool has as few places for full exports as one user may take. */
static bool leaves_others_a_place(const struct download *download, struct err *err)
{
    const struct api_call *call = download->call;
    const struct source *source = download->request.source;
    unsigned own = api_tally(call)->places[PLACE_EXPORT];

    if (!source || !own || own + 1 < db_most_streams(source_db(source)) ||
        account_is_operator(call->account))
        return true;
    err_set(err, ERR_RATE_LIMITED,
            "an export of yours is under way, and this source's other place is kept for others");
    err->retry_after_s = 1;
    return err_hint(err, "Try again when it has finished.");
}

static void start(struct download *download)
{
    struct api_call *call = download->call;
    struct err err;

    if (!leaves_others_a_place(download, &err) || !api_take_place(call, PLACE_EXPORT, &err)) {
        api_reply_error(call, &err);
        return;
    }
    /* Rows may have left by the time that a crash keeps its end from being recorded. */
    audit_record(&call->actor, "export.begin", download->subject, STR(""), NULL);
    download->op =
        export_start(call->api->config.agent->loop, &download->request, on_ended, download);
    http_on_abort(call->http, on_client_gone, download);
    if (http_is_gone(call->http))
        export_cancel(download->op);
}

static void export_statement(struct download *download, struct str source, struct str sql)
{
    struct api_call *call = download->call;
    struct export_request *request = &download->request;
    struct err err;

    request->source = sources_find(call->api->config.agent->sources, source, call->account, &err);
    if (!request->source) {
        api_reply_error(call, &err);
        return;
    }
    call->actor.source = str_of(source_name(request->source));
    download->subject = request->sql = keep(download, sql);
    start(download);
}

/* Short rows would be filled out, so a small request could ask for a vast table. */
static bool is_rectangular(const cJSON *result)
{
    const cJSON *rows = json_get(result, "rows");
    int width = cJSON_GetArraySize(json_get(result, "columns"));

    JSON_EACH(row, rows) {
        if (!cJSON_IsArray(row) || cJSON_GetArraySize(row) != width)
            return false;
        JSON_EACH(cell, row) {
            if (!cJSON_IsString(cell) && !cJSON_IsNull(cell))
                return false;
        }
    }
    return cJSON_IsArray(rows);
}

static void export_result(struct download *download, const cJSON *json)
{
    unsigned number;
    struct sql_result *result = is_rectangular(json) ? sql_result_read_json(json, &number) : NULL;
    struct err err;

    if (!result) {
        err_set(&err, ERR_INVALID,
                "a result has an \"id\", \"columns\", and \"rows\" with a string or null for each");
        api_reply_error(download->call, &err);
        return;
    }
    download->subject = keep(download, str_slice(result->sql, 0, SQL_MAX_LEN));
    download->request.rows = result->rows;
    if (result->rows->cut != DB_WHOLE)
        download->stem = arena_printf(&download->call->http->arena, "result-first-%zu-rows",
                                      result->rows->row_count);
    start(download);
    sql_result_unref(result);
}

static bool export_from_chat(struct download *download, const struct store_chat *chat,
                             struct err *err)
{
    struct api_call *call = download->call;
    struct str id = json_get_str(call->body, "resultId"), sql;

    if (!chat_is_readable(call, chat))
        return store_no_such_chat(chat->id, err);
    call->actor.chat = keep(download, chat->id);
    call->actor.source = keep(download, chat->source);
    if (!cJSON_IsTrue(json_get(call->body, "full"))) {
        const cJSON *part = chat_find_result(call, chat, id, err);

        if (part)
            export_result(download, json_get(part, "output"));
        return part;
    }
    if (!str_eq(chat->owner, call->account->id)) {
        err_set(err, ERR_FORBIDDEN, "only a chat's owner may run its statements again");
        return err_hint(err, "Export the rows that it shows, or ask in a chat of your own.");
    }
    if (!chat_find_statement(call, chat, id, &sql, err))
        return false;
    export_statement(download, chat->source, sql);
    return true;
}

static void on_chat(void *ctx, const struct store_chat *chat, const struct err *err)
{
    struct download *download = ctx;
    struct err refusal;

    if (err || !export_from_chat(download, chat, &refusal))
        api_reply_error(download->call, err ? err : &refusal);
}

static void on_tile(void *ctx, const struct store_board *board, size_t count, const struct err *err)
{
    struct download *download = ctx;

    (void)count;
    if (err)
        api_reply_error(download->call, err);
    else
        export_statement(download, board->tiles->source, board->tiles->sql);
}

static bool check_request(const struct api_call *call, struct err *err)
{
    static const char *const subjects[] = { "sql", "chatId", "tileId", "result" };
    static const char *const switches[] = { "full", "whole" };
    size_t count = 0;

    for (size_t i = 0; i < ARRAY_LEN(subjects); i++)
        count += json_get(call->body, subjects[i]) != NULL;
    if (count != 1)
        return err_set(err, ERR_INVALID,
                       "the request needs one of \"sql\", \"chatId\", \"tileId\" and \"result\"");
    for (size_t i = 0; i < ARRAY_LEN(switches); i++) {
        const cJSON *value = json_get(call->body, switches[i]);

        if (value && !cJSON_IsBool(value))
            return err_set(err, ERR_INVALID, "\"%s\" must be true or false", switches[i]);
    }
    if (!json_get(call->body, "sql") || call->account->role >= ROLE_EDITOR)
        return true;
    err_set(err, ERR_FORBIDDEN, "only editors may write SQL");
    return err_hint(err, "Export a result of one of your chats, or a tile of one of your boards.");
}

void route_export(struct api_call *call)
{
    struct download *download = ARENA_NEW(&call->http->arena, struct download, 1);
    struct export_request *request = &download->request;
    const cJSON *body = call->body;
    struct str text;
    struct err err;

    download->call = call;
    download->stem = STR("result");
    request->limits = call->api->config.export_limits;
    request->whole = cJSON_IsTrue(json_get(body, "whole")) || !http_shows_abort(call->http);
    request->on_piece = on_piece;
    if (!check_request(call, &err) ||
        !export_format_named(json_get_str(body, "format"), &request->format, &err)) {
        api_reply_error(call, &err);
    } else if (json_get(body, "result")) {
        export_result(download, json_get(body, "result"));
    } else if (json_get(body, "sql")) {
        if (api_text_field(call, "sql", &text))
            export_statement(download, api_source_name(call), text);
    } else if (json_get(body, "chatId")) {
        if (api_text_field(call, "chatId", &text))
            chat_read_for_result(call, text, on_chat, download);
    } else if (api_text_field(call, "tileId", &text)) {
        download->tile =
            (struct store_board_request){ TILE_READ, call->account->id, .tile = { text } };
        store_boards(call->actor.store, &download->tile, on_tile, download);
    }
}
