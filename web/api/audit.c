/* The audit log, a page at a time or as one file. */
#include <ctype.h>

#include "agent/store/audit_search.h"
#include "base/csv.h"
#include "web/api/routes.h"

#define DEFAULT_PAGE 100
#define LARGEST_PAGE 1000
#define EXPORT_BATCH 500

static const char *const columns[] = { AUDIT_COLUMNS };

struct reading {
    struct api_call *call;
    struct audit_filter filter;
    struct buf out;
    bool as_csv;
    bool streaming;
};

static bool read_time(struct api_call *call, const char *name, struct str *time, struct err *err)
{
    static const char form[] = "0000-00-00T00:00:00.000";

    *time = http_query(call->http, name);
    if (str_ends(*time, STR("Z")))
        time->len--;

    bool fits = time->len < sizeof(form);
    for (size_t i = 0; fits && i < time->len; i++)
        fits = form[i] == '0' ? isdigit((unsigned char)time->ptr[i]) : form[i] == time->ptr[i];
    return fits || err_set(err, ERR_INVALID,
                           "%s must be a date or a time in UTC, like 2026-03-01 or "
                           "2026-03-01T14:30:00Z",
                           name);
}

/* NULL if it has replied with an error. */
static struct reading *begin_reading(struct api_call *call)
{
    struct http_exchange *http = call->http;
    struct reading *reading = ARENA_NEW(&http->arena, struct reading, 1);
    struct audit_filter *filter = &reading->filter;
    struct err err;

    reading->call = call;
    *filter = (struct audit_filter){
        str_trim(http_query(http, "q")), http_query(http, "user"),    http_query(http, "source"),
        http_query(http, "chat"),        http_query(http, "verdict"), http_query(http, "action"),
    };
    if (!read_time(call, "from", &filter->from, &err) ||
        !read_time(call, "to", &filter->to, &err)) {
        api_reply_error(call, &err);
        return NULL;
    }
    return api_number_parameter(call, "before", INT64_MAX, &filter->before) ? reading : NULL;
}

static void write_entry(struct buf *out, const struct db_rows *rows, size_t row)
{
    buf_putc(out, '{');
    json_put_raw(out, columns[0], db_cell(rows, row, 0));
    for (size_t i = 1; i < ARRAY_LEN(columns); i++)
        json_put_str(out, columns[i], db_cell(rows, row, i));
    buf_putc(out, '}');
}

static void on_page(void *ctx, const struct db_rows *rows, uint64_t next, const struct err *err)
{
    struct reading *reading = ctx;
    struct api_call *call = reading->call;

    for (size_t i = 0; !err && i < rows->row_count; i++, reading->filter.limit--) {
        json_comma(&reading->out);
        write_entry(&reading->out, rows, i);
    }
    reading->filter.before = next;
    if (!err && next && reading->filter.limit && !http_is_gone(call->http)) {
        audit_search(call->actor.store, &reading->filter, on_page, reading);
        return;
    }

    struct buf out = reading->out;
    buf_putc(&out, ']');
    if (next)
        json_put_int(&out, "next", (int64_t)next);
    buf_putc(&out, '}');
    api_reply(call, &out, err);
}

void route_audit(struct api_call *call)
{
    struct reading *reading = begin_reading(call);
    uint64_t limit = DEFAULT_PAGE;

    if (!reading || !api_number_parameter(call, "limit", LARGEST_PAGE, &limit))
        return;
    reading->filter.limit = limit ? limit : DEFAULT_PAGE;
    buf_puts(&reading->out, "{\"entries\":[");
    audit_search(call->actor.store, &reading->filter, on_page, reading);
}

static void write_line(struct buf *out, const struct db_rows *rows, size_t row, bool as_csv)
{
    if (!as_csv)
        write_entry(out, rows, row);
    for (size_t i = 0; as_csv && i < ARRAY_LEN(columns); i++) {
        buf_puts(out, i ? "," : "");
        csv_add_text(out, db_cell(rows, row, i));
    }
    buf_puts(out, as_csv ? CSV_ROW_END : "\n");
}

static void begin_file(struct reading *reading, struct buf *out)
{
    struct http_exchange *http = reading->call->http;

    reading->streaming = true;
    http_add_header(http, "Content-Disposition",
                    arena_printf(&http->arena, "attachment; filename=\"audit.%s\"",
                                 reading->as_csv ? "csv" : "jsonl"));
    http_stream_begin(http, reading->as_csv ? CSV_TYPE : "application/jsonl");
    for (size_t i = 0; reading->as_csv && i < ARRAY_LEN(columns); i++)
        buf_printf(out, "%s%s%s", i ? "," : CSV_START, columns[i],
                   i + 1 == ARRAY_LEN(columns) ? CSV_ROW_END : "");
}

static void export_more(void *ctx);

static void on_batch(void *ctx, const struct db_rows *rows, uint64_t next, const struct err *err)
{
    struct reading *reading = ctx;
    struct http_exchange *http = reading->call->http;
    struct buf out = { 0 };

    if (err && !reading->streaming) {
        api_reply_error(reading->call, err);
        return;
    }
    if (err || http_is_gone(http)) {
        http_stream_abort(http);
        return;
    }
    if (!reading->streaming)
        begin_file(reading, &out);
    for (size_t i = 0; i < rows->row_count; i++)
        write_line(&out, rows, i, reading->as_csv);
    reading->filter.before = next;
    if (next) {
        http_stream_write(http, buf_str(&out));
        http_on_drain(http, export_more, reading);
    } else {
        http_stream_end(http, buf_str(&out));
    }
    buf_free(&out);
}

static void export_more(void *ctx)
{
    struct reading *reading = ctx;

    audit_search(reading->call->actor.store, &reading->filter, on_batch, reading);
}

void route_export_audit(struct api_call *call)
{
    struct str format = http_query(call->http, "format");
    struct reading *reading = begin_reading(call);
    struct err err;

    if (!reading)
        return;
    reading->as_csv = !format.len || str_is_nocase(format, "csv");
    if (!reading->as_csv && !str_is_nocase(format, "jsonl")) {
        err_set(&err, ERR_INVALID, "format must be csv or jsonl");
        api_reply_error(call, &err);
        return;
    }
    reading->filter.limit = EXPORT_BATCH;
    audit_record(&call->actor, "audit.export", call->http->query, STR(""), NULL);
    export_more(reading);
}
