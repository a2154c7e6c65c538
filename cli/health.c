/* assay health */
#include <stdio.h>

#include "agent/net/net.h"
#include "cli/wiring.h"

#define PATIENCE_MS 3000

struct check {
    const char *url;
    int status;
    struct awaited awaited;
};

static void on_head(void *ctx, const struct net_head *head)
{
    ((struct check *)ctx)->status = net_head_status(head);
}

static void on_body(void *ctx, struct str chunk)
{
    (void)ctx;
    (void)chunk;
}

static void on_done(void *ctx, const struct net_error *error)
{
    struct check *check = ctx;
    struct err err;

    if (error) {
        err_set(&err, ERR_UNAVAILABLE, "no answer from %s: %s", check->url, error->detail);
        err_hint(&err, "Give this command the same ASSAY_HOST and PORT as the server.");
    } else {
        err_set(&err, ERR_UNAVAILABLE, "%s answered %d", check->url, check->status);
    }
    wire_settle(&check->awaited, error || check->status != 200 ? &err : NULL);
}

static const char *health_url(struct settings *settings)
{
    const char *host = !strcmp(settings->host, "0.0.0.0") ? "127.0.0.1"
                       : !strcmp(settings->host, "::")    ? "::1"
                                                          : settings->host;

    if (strchr(host, ':'))
        host = arena_printf(&settings->arena, "[%s]", host).ptr;
    return arena_printf(&settings->arena, "http://%s:%u/healthz", host, settings->port).ptr;
}

static int run(struct invocation *invocation)
{
    static const struct net_handlers handlers = { on_head, on_body, on_done };
    struct err err;
    struct check check = { .url = health_url(&invocation->settings), .awaited.err = &err };
    struct net_request request = { .method = "GET",
                                   .url = check.url,
                                   .connect_timeout_ms = PATIENCE_MS,
                                   .stall_timeout_ms = PATIENCE_MS,
                                   .total_timeout_ms = PATIENCE_MS };

    /* A proxy that is set for the model cannot reach this machine's own addresses. */
    setenv("no_proxy", "*", true);

    struct net *net = net_new(invocation->loop);
    net_start(net, &request, &handlers, &check);
    command_wait(invocation->loop, &check.awaited.done, NULL, NULL);
    net_close(net);
    if (!check.awaited.ok)
        return command_fail(invocation, &err);
    puts("ok");
    return EXIT_SUCCESS;
}

const struct command command_health = {
    .name = "health",
    .summary = "Asks the server that runs with these settings whether it is up",
    .run = run,
};
