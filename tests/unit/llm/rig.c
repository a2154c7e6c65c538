#include "tests/unit/llm/rig.h"

struct server server;
struct llm *llm;
struct outcome got;

int rig_set_up(void **state)
{
    (void)state;
    server_start(&server);
    return 0;
}

int rig_tear_down(void **state)
{
    (void)state;
    llm_close(llm);
    llm = NULL;
    outcome_free(&got);
    server_finish(&server);
    return 0;
}

void rig_open_with(struct llm_settings settings)
{
    struct err err;

    llm_close(llm);
    llm = llm_new(&server.loop, &settings, &err);
    assert_non_null(llm);
}

void rig_open(const char *provider, const char *model)
{
    struct llm_vendor_settings vendor = { " " KEY "\r\n", rig_url("http://", "") };

    rig_open_with((struct llm_settings){ provider, model, vendor, vendor });
}

const char *rig_url(const char *before, const char *after)
{
    return arena_printf(&server.arena, "%s127.0.0.1:%d%s", before, server.port, after).ptr;
}

void rig_reply(const char *lines)
{
    server_reply(&server, 200, EVENT_STREAM, events_of(&server.arena, lines));
}

void rig_reply_unfinished(const char *lines, bool then_close)
{
    struct str bytes = arena_printf(&server.arena, "HTTP/1.1 200 OK\r\n" EVENT_STREAM "\r\n%s",
                                    events_of(&server.arena, lines).ptr);

    server_reply_raw(&server, bytes.ptr, then_close);
}

void rig_start(const struct llm_request *request)
{
    outcome_free(&got);
    got.op = llm_start(llm, request, &outcome_handlers, &got);
    assert_false(got.done);
}

void rig_ask(const struct llm_request *request)
{
    rig_start(request);
    RUN_UNTIL(&server, got.done);
}

const struct server_request *rig_last_request(void)
{
    assert_true(server.request_count > 0);
    return &server.requests[server.request_count - 1];
}
