/* GET /metrics, and the note that is taken of every reply. */
#include "base/metrics.h"

#include <stdio.h>

#include "base/log.h"
#include "web/api/routes.h"

static struct metric reply_time = { "assay_http_reply_seconds",
                                    "How long requests waited for the head of their reply.",
                                    "status" };

/* The query is left out, since it can hold a token or a user's words. */
static void log_request(const struct api_call *call, struct http_exchange *http, int status,
                        double ms)
{
    struct buf members = { 0 };

    json_put_str(&members, "method", http->method);
    json_put_str(&members, "path", http->path);
    json_put_int(&members, "status", status);
    buf_printf(&members, ",\"ms\":%.1f", ms);
    if (call && call->account)
        json_put_str(&members, "user", call->account->name);
    log_event(arena_printf(&http->arena, "%.*s %.*s %d %.1f ms", STR_ARG(http->method),
                           STR_ARG(http->path), status, ms),
              buf_str(&members));
    buf_free(&members);
}

void api_note_reply(void *ctx, struct http_exchange *http, int status)
{
    const struct api *api = ctx;
    double seconds = http->started_ns ? (double)(uv_hrtime() - http->started_ns) / 1e9 : 0;
    char code[12];

    snprintf(code, sizeof(code), "%d", status);
    metric_time(&reply_time, code, seconds);
    if (api->config.logs_requests && !str_is(http->path, "/healthz"))
        log_request(http->data, http, status, seconds * 1000);
}

static double seconds_of(uv_timeval_t time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

void route_metrics(struct api_call *call)
{
    struct buf out = { 0 };
    uv_rusage_t usage;
    size_t resident;

    metrics_write_reading(&out, "assay_turns_running", "gauge", "Turns running on this replica.",
                          (double)call->api->turn_count);
    if (uv_getrusage(&usage) == 0)
        metrics_write_reading(&out, "process_cpu_seconds_total", "counter",
                              "CPU time, without the helper processes.",
                              seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    if (uv_resident_set_memory(&resident) == 0)
        metrics_write_reading(&out, "process_resident_memory_bytes", "gauge",
                              "Resident memory, without the helper processes.", (double)resident);
    metrics_write(&out);
    http_reply(call->http, 200, "text/plain; version=0.0.4; charset=utf-8", buf_str(&out));
    buf_free(&out);
}
