/* POST /api/catalog/queries: runs a statement, then saves it as a verified query. */
#include "agent/curate/emit.h"
#include "catalog/read/folder.h"
#include "catalog/unicode.h"
#include "web/api/routes.h"

#define LONGEST_STEM 60
#define MAX_ATTEMPTS 100

/* Lives in the call's arena. */
struct saving {
    struct api_call *call;
    struct source *source;
    struct str question, sql;
    const cJSON *chart; /* NULL for none. */
    struct str stem, path, text;
    unsigned attempts;
};

static struct str keep(struct saving *saving, struct buf *text)
{
    struct str kept = arena_copy(&saving->call->http->arena, buf_str(text));

    buf_free(text);
    return kept;
}

/* The question's words in lower case, between hyphens. Empty if it has none. */
static struct str make_stem(struct saving *saving)
{
    struct buf folded = { 0 }, stem = { 0 };
    bool gap = false;

    unicode_fold(&folded, saving->question);
    struct str rest = buf_str(&folded);
    for (int32_t c; stem.len < LONGEST_STEM && (c = unicode_next(&rest));) {
        bool in_word = unicode_is_letter(c) || unicode_is_digit(c);

        if (in_word && gap && stem.len)
            buf_putc(&stem, '-');
        if (in_word)
            unicode_add(&stem, c);
        gap = !in_word;
    }
    buf_free(&folded);
    return keep(saving, &stem);
}

static void emit_chart(struct buf *out, struct arena *arena, const cJSON *chart)
{
    struct str *measures = NULL;
    size_t count = 0;

    JSON_EACH(name, json_get(chart, "y"))
        *ARENA_PUSH(arena, measures, count) = json_str(name);
    buf_puts(out, "chart:\n");
    emit_entry(out, "  chartType", json_get_str(chart, "chartType"));
    emit_entry(out, "  title", json_get_str(chart, "title"));
    emit_entry(out, "  x", json_get_str(chart, "x"));
    emit_list_entry(out, "  y", measures, count);
    emit_entry(out, "  series", json_get_str(chart, "series"));
    if (cJSON_IsTrue(json_get(chart, "stacked")))
        buf_puts(out, "  stacked: true\n");
}

static struct str make_text(struct saving *saving)
{
    struct buf text = { 0 };

    emit_entry(&text, "question", saving->question);
    emit_entry(&text, "sql", str_trim(saving->sql));
    if (saving->chart)
        emit_chart(&text, &saving->call->http->arena, saving->chart);
    return keep(saving, &text);
}

/* A built-in answer gives way to a person's, so it does not count. */
static const struct catalog_query *find_verified(const struct saving *saving)
{
    const struct catalog_query *query =
        catalog_match_query(source_catalog(saving->source), saving->question);

    return query && !query->built_in ? query : NULL;
}

static bool check_new(const struct saving *saving, struct err *err)
{
    const struct catalog_query *query = find_verified(saving);

    if (!query)
        return true;
    err_set(err, ERR_CONFLICT, "this question is already verified, in %.*s", STR_ARG(query->path));
    return err_hint(err, "Word it differently, or edit that file.");
}

static bool check_column(const struct db_rows *rows, const cJSON *name, bool is_measure,
                         struct err *err)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        if (str_eq(rows->columns[i].name, json_str(name)))
            return true;
    }
    if (!is_measure && !json_str(name).len)
        return true;
    err_set(err, ERR_INVALID, "the chart names \"%.*s\", but the result has no such column",
            STR_ARG(json_str(name)));
    return err_hint(err, "Name the statement's own columns, or leave the chart out.");
}

/* The catalog checks the rest of a chart, but it never sees a result. */
static bool check_chart(const cJSON *chart, const struct db_rows *rows, struct err *err)
{
    JSON_EACH(name, json_get(chart, "y")) {
        if (!check_column(rows, name, true, err))
            return false;
    }
    return check_column(rows, json_get(chart, "x"), false, err) &&
           check_column(rows, json_get(chart, "series"), false, err);
}

static void on_withdrawn(void *ctx, const struct file_result *result, const struct err *err)
{
    struct saving *saving = ctx;
    struct err withheld;

    (void)result;
    err_set(&withheld, ERR_REFUSED, "the question or the SQL names something the catalog hides");
    err_hint(&withheld, "Leave that name out, in comments and quoted text too.");
    api_reply_error(saving->call, err ? err : &withheld);
}

static void reply_created(struct saving *saving)
{
    struct buf out = { 0 };

    buf_putc(&out, '{');
    json_put_str(&out, "path", saving->path);
    buf_putc(&out, '}');
    http_reply(saving->call->http, 201, "application/json", buf_str(&out));
    buf_free(&out);
}

static void write_file(struct saving *saving);

static void on_written(void *ctx, const struct file_result *result, const struct err *err)
{
    struct saving *saving = ctx;
    struct err conflict;

    if (!err && find_verified(saving)) {
        reply_created(saving);
    } else if (!err) {
        /* The catalog withholds it, so the file would never answer anything. */
        struct file_request request = { FILE_DELETE, saving->path, .if_match = result->version,
                                        .actor = &saving->call->actor };

        source_file(saving->source, &request, on_withdrawn, saving);
    } else if (!check_new(saving, &conflict)) {
        api_reply_error(saving->call, &conflict);
    } else if ((err->code == ERR_STALE || err->code == ERR_CONFLICT) &&
               saving->attempts < MAX_ATTEMPTS) {
        write_file(saving);
    } else if (result->problem) {
        http_reply_error(saving->call->http, 422, err);
    } else {
        api_reply_error(saving->call, err);
    }
}

static void write_file(struct saving *saving)
{
    struct arena *arena = &saving->call->http->arena;
    struct str name = arena_printf(arena, "%s.yaml", saving->stem.ptr);

    if (++saving->attempts > 1 || folder_ignores(name.ptr))
        name = arena_printf(arena, "%s-%u.yaml", saving->stem.ptr, saving->attempts);
    saving->path = arena_printf(arena, "queries/%s", name.ptr);

    struct file_request request = { FILE_WRITE, saving->path, saving->text,
                                    .if_none_match = STR("*"), .actor = &saving->call->actor };
    source_file(saving->source, &request, on_written, saving);
}

static void on_result(void *ctx, struct sql_result *result, const struct err *failure)
{
    struct saving *saving = ctx;
    struct err err;

    audit_statement(&saving->call->actor, saving->sql, result, failure);
    if (failure || !check_new(saving, &err) || !check_chart(saving->chart, result->rows, &err)) {
        api_reply_error(saving->call, failure ? failure : &err);
        return;
    }
    /* The query is over, and a write cannot be cancelled. */
    http_on_abort(saving->call->http, NULL, NULL);
    saving->text = make_text(saving);
    write_file(saving);
}

static bool check_request(const struct saving *saving, struct err *err)
{
    if (saving->question.len > TURN_MAX_QUESTION)
        return err_set(err, ERR_TOO_LARGE, "the question is longer than the limit of %zu KiB",
                       TURN_MAX_QUESTION / KIB);
    if (saving->stem.len == 0)
        return err_set(err, ERR_INVALID, "the question has no words");
    return !saving->chart || cJSON_IsArray(json_get(saving->chart, "y")) ||
           err_set(err, ERR_INVALID, "\"chart\" must be an object whose \"y\" lists columns");
}

void route_save_query(struct api_call *call)
{
    struct saving *saving = ARENA_NEW(&call->http->arena, struct saving, 1);
    const cJSON *chart = json_get(call->body, "chart");
    struct err err;

    if (!api_text_field(call, "question", &saving->question) ||
        !api_text_field(call, "sql", &saving->sql))
        return;
    saving->call = call;
    saving->source = call->source;
    saving->question = str_trim(saving->question);
    saving->chart = cJSON_IsNull(chart) ? NULL : chart;
    saving->stem = make_stem(saving);
    if (check_request(saving, &err))
        api_cancel_on_abort(call, source_query(saving->source, saving->sql, on_result, saving));
    else
        api_reply_error(call, &err);
}
