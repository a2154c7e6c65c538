/* generateChart: checks a chart against its result. The page draws it from the result's rows. */
#include "agent/tools/tool.h"
#include "base/json_write.h"

#define MAX_MEASURES 12

struct chart {
    const char *type;
    const struct outline *result;
    const struct db_column *x, *series;
    const struct db_column *y[MAX_MEASURES];
    size_t y_count;
};

static bool is_type(const struct chart *chart, const char *type)
{
    return strcmp(chart->type, type) == 0;
}

static bool read_type(struct chart *chart, struct str wanted, struct err *err)
{
    static const char *const types[] = { "bar", "line", "area", "pie", "scatter", "metric" };

    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        if (str_is_nocase(wanted, types[i])) {
            chart->type = types[i];
            return true;
        }
    }
    err_set(err, ERR_INVALID, "\"%.*s\" is not a chartType", STR_ARG(wanted));
    err_hint(err, "Use bar, line, area, pie, scatter or metric.");
    return false;
}

static bool read_result(struct chart *chart, const struct tool_call *call, struct err *err)
{
    const struct outlines *results = &call->context->results;
    struct str id = json_get_str(call->input, "result");
    uint64_t number = (uint64_t)json_get_int(call->input, "result", call->result_number);

    if (id.len && !str_is(id, "latest") &&
        !str_to_u64(str_from(id, id.ptr[0] == 'r' || id.ptr[0] == 'R'), &number))
        number = 0;
    chart->result = outlines_find(results, number);
    if (chart->result && chart->result->column_count == 0) {
        err_set(err, ERR_INVALID, "r%u has no columns to chart", chart->result->number);
        err_hint(err, "Get a new result from executeSQL first.");
        return false;
    }
    if (chart->result)
        return chart->result->row_count ||
               err_set(err, ERR_INVALID, "r%u has no rows to chart", chart->result->number);
    if (id.len && results->count) {
        err_set(err, ERR_INVALID, "there is no result \"%.*s\"", STR_ARG(id));
        err_hint(err, "The latest is r%u.", outlines_latest(results));
    } else {
        err_set(err, ERR_INVALID, "there is no result to chart");
        err_hint(err, "Get one from executeSQL first, then call generateChart again.");
    }
    return false;
}

static void hint_columns(const struct outline *result, struct err *err)
{
    struct buf names = { 0 };

    for (size_t i = 0; i < result->column_count; i++)
        buf_printf(&names, "%s%s (%s)", i ? ", " : "", result->columns[i].name.ptr,
                   db_kind_name(result->columns[i].kind));
    err_hint(err, "The columns of r%u are: %s.", result->number, buf_cstr(&names));
    buf_free(&names);
}

/* The exact spelling wins; failing that, case is ignored. */
static const struct db_column *find_column(const struct outline *result, const char *role,
                                           struct str name, struct err *err)
{
    bool (*const comparisons[])(struct str, struct str) = { str_eq, str_eq_nocase };
    const struct db_column *found = NULL;
    size_t matches = 0;

    for (size_t pass = 0; pass < ARRAY_LEN(comparisons) && matches == 0; pass++) {
        for (size_t i = 0; i < result->column_count; i++) {
            if (comparisons[pass](result->columns[i].name, name)) {
                found = &result->columns[i];
                matches++;
            }
        }
    }
    if (matches == 1)
        return found;
    if (name.len == 0)
        err_set(err, ERR_INVALID, "%s must name a column", role);
    else
        err_set(err, ERR_INVALID, "%s names \"%.*s\", but the result has %s", role, STR_ARG(name),
                matches ? "several columns of that name" : "no such column");
    hint_columns(result, err);
    return NULL;
}

static bool add_measure(struct chart *chart, struct str name, struct err *err)
{
    if (chart->y_count == MAX_MEASURES)
        return err_set(err, ERR_INVALID, "y may list at most %d columns", MAX_MEASURES);

    const struct db_column *column = find_column(chart->result, "y", name, err);
    if (!column)
        return false;
    if (column->kind != DB_KIND_NUMBER) {
        err_set(err, ERR_INVALID, "y must be numeric, and \"%s\" is not", column->name.ptr);
        hint_columns(chart->result, err);
        return false;
    }
    chart->y[chart->y_count++] = column;
    return true;
}

static bool read_columns(struct chart *chart, const cJSON *input, struct err *err)
{
    const cJSON *y = json_get(input, "y");
    struct str series = json_get_str(input, "series");

    JSON_EACH(name, y) {
        if (!add_measure(chart, json_str(name), err))
            return false;
    }
    if (chart->y_count == 0 && !add_measure(chart, json_str(y), err))
        return false;
    /* Models fill in x for a metric too, often with nonsense, and there it only labels. */
    chart->x = find_column(chart->result, "x", json_get_str(input, "x"), err);
    if (is_type(chart, "metric"))
        return true;
    if (!chart->x)
        return false;
    if (series.len && !(chart->series = find_column(chart->result, "series", series, err)))
        return false;
    /* Splitting by what is already plotted would give every point a series of its own. */
    if (chart->series == chart->x || chart->series == chart->y[0])
        chart->series = NULL;
    return true;
}

static bool check_shape(const struct chart *chart, struct err *err)
{
    if (is_type(chart, "metric") && chart->result->row_count > 1) {
        err_set(err, ERR_INVALID, "a metric shows one row, and r%u has several",
                chart->result->number);
        return err_hint(err, "Use a bar or line chart.");
    }
    if (is_type(chart, "pie") && (chart->y_count > 1 || chart->series)) {
        err_set(err, ERR_INVALID, "a pie shows one y column and no series");
        return err_hint(err, "Use a bar chart to compare several.");
    }
    return true;
}

static void write_chart(struct buf *out, const struct chart *chart, const cJSON *input)
{
    struct str title = json_get_str(input, "title");

    buf_putc(out, '{');
    json_put_text(out, "chartType", chart->type);
    json_put_str(out, "title", title.len ? title : chart->y[0]->name);
    if (chart->x)
        json_put_str(out, "x", chart->x->name);
    json_put_raw(out, "y", STR("["));
    for (size_t i = 0; i < chart->y_count; i++) {
        json_comma(out);
        json_write_str(out, chart->y[i]->name);
    }
    buf_putc(out, ']');
    if (chart->series)
        json_put_str(out, "series", chart->series->name);
    if (cJSON_IsTrue(json_get(input, "stacked")))
        json_put_bool(out, "stacked", true);
    buf_printf(out, ",\"result\":\"r%u\"}", chart->result->number);
}

static void start(struct tool_call *call)
{
    struct chart chart = { 0 };
    struct err err;

    if (!read_type(&chart, json_get_str(call->input, "chartType"), &err) ||
        !read_result(&chart, call, &err) || !read_columns(&chart, call->input, &err) ||
        !check_shape(&chart, &err)) {
        tool_finish(call, &err);
        return;
    }
    call->result_number = chart.result->number;
    write_chart(&call->output, &chart, call->input);
    buf_printf(&call->for_model, "The user sees the chart of r%u.", chart.result->number);
    tool_finish(call, NULL);
}

const struct tool tool_chart = {
    .name = "generateChart",
    .description = "Shows the user a chart of a query's result. Name its columns; pass no data. It "
                   "can follow executeSQL in the same reply.",
    .schema = TOOL_SCHEMA(
        "\"chartType\":{\"type\":\"string\","
        "\"enum\":[\"bar\",\"line\",\"area\",\"pie\",\"scatter\",\"metric\"]},"
        "\"title\":{\"type\":\"string\"},"
        "\"x\":{\"type\":\"string\",\"description\":\"The column of dates or labels\"},"
        "\"y\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
        "\"description\":\"The numeric columns to plot\"},"
        "\"series\":{\"type\":\"string\","
        "\"description\":\"Optional: a third column, whose values each get a line or bar\"},"
        "\"stacked\":{\"type\":\"boolean\"},"
        "\"result\":{\"type\":\"string\",\"description\":\"Optional: a result's id, such as r1. "
        "The default is the latest\"}",
        "\"chartType\",\"title\",\"x\",\"y\""),
    .product = TOOL_MAKES_CHART,
    .start = start,
};
