/* The API's routes, on a service of its own with an SQLite store and source, and no model. Each
 * line of the input is a request: METHOD TARGET BODY. No request may get a 500 or malformed JSON.
 */
#include <ftw.h>
#include <signal.h>
#include <stdio.h>

#include "agent/db/blocking.h"
#include "agent/source/connections.h"
#include "base/json.h"
#include "base/stream.h"
#include "tests/fuzz/fuzz.h"
#include "web/api/api.h"

#define TOKEN "0123456789abcdef"
#define MAX_REQUESTS 12

static struct {
    char folder[sizeof("/tmp/assay-fuzz-XXXXXX")];
    uv_loop_t loop;
    struct agent agent;
    struct api_config config;
    struct api *api;
    struct buf tile, board; /* The ids last pinned, which $TILE and $BOARD stand for. */
    struct buf reply;
    bool is_done;
    struct arena arena;
} service = { "/tmp/assay-fuzz-XXXXXX" };

static void note_done(void *ctx)
{
    (void)ctx;
    service.is_done = true;
}

static void note_ready(void *ctx, const struct err *err)
{
    assert(!err);
    note_done(ctx);
}

static void await_done(void)
{
    while (!service.is_done)
        uv_run(&service.loop, UV_RUN_ONCE);
    service.is_done = false;
}

/* So no URL in the input is ever opened. */
static struct source *refuse_to_open(void *ctx, const struct connection *connection,
                                     struct err *err)
{
    (void)ctx;
    (void)connection;
    err_set(err, ERR_FORBIDDEN, "no connection is allowed");
    return NULL;
}

static const char *url_of(const char *file)
{
    return arena_printf(&service.arena, "sqlite:%s/%s", service.folder, file).ptr;
}

static struct source *open_source(struct err *err)
{
    struct catalog_file files[] = {
        { STR("tables/orders.yaml"), STR("name: orders\ncolumns: [{name: id}, {name: total}]") },
        { STR("queries/count.yaml"),
          STR("question: How many orders?\nsql: SELECT count(*) FROM orders") },
    };
    struct source_config config = {
        .name = "default",
        .db = { url_of("shop.db") },
        .sql = { { 100, 64 * KIB, 200 } },
        .origin = SOURCE_DEMO,
        .catalog = catalog_from_files(files, ARRAY_LEN(files), err),
        .store = service.agent.store,
    };
    struct db_blocking *db = db_blocking_open(config.db.url, err);

    assert(db && db_blocking_script(db, "CREATE TABLE orders AS SELECT 1 id, 9.5 total", err));
    db_blocking_close(db);

    struct source *source = source_open(&service.loop, &config, err);
    assert(source && source_watch(source, 0, err));
    catalog_unref(config.catalog);
    return source;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void stop(void)
{
    api_close(service.api, note_done, NULL);
    await_done();
    quota_close(service.agent.quota);
    auth_close(service.config.auth);
    sources_close(service.agent.sources);
    store_close(service.agent.store);
    uv_run(&service.loop, UV_RUN_DEFAULT);
    assert(uv_loop_close(&service.loop) == 0);
    nftw(service.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void start(void)
{
    struct agent *agent = &service.agent;
    uv_loop_t *loop = &service.loop;
    struct err err;

    signal(SIGPIPE, SIG_IGN);
    assert(mkdtemp(service.folder) && uv_loop_init(loop) == 0);
    *agent =
        (struct agent){ loop, sources_new(), .store = store_open(loop, url_of("store.db"), &err),
                        .prompts = prompts_load(NULL, &err) };
    service.config = (struct api_config){
        .host = "127.0.0.1",
        .auth = auth_new(&(struct auth_config){ loop, agent->store, TOKEN }, &err),
        .agent = agent,
        .proxies = proxies_new(NULL, NULL, &err),
        .export_limits = { 1000, MIB, 200 },
    };
    auth_refresh(service.config.auth, note_ready, NULL);
    await_done();
    agent->quota = quota_open(loop, agent->store, (struct quota_limits){ 0 }, note_ready, NULL);
    await_done();
    sources_add(agent->sources, open_source(&err));
    connections_start(agent->sources,
                      &(struct connections_config){ loop, agent->store, .open = refuse_to_open },
                      note_ready, NULL);
    await_done();
    service.api = api_start(&service.config, &err);
    assert(service.api);
    atexit(stop);
}

static void on_closed(uv_handle_t *client)
{
    note_done(client);
}

static void on_read(uv_stream_t *client, ssize_t count, const uv_buf_t *buffer)
{
    /* A reset leaves no port waiting. */
    if (count < 0)
        uv_tcp_close_reset((uv_tcp_t *)client, on_closed);
    else
        buf_add(&service.reply, (struct str){ buffer->base, (size_t)count });
}

static void on_connected(uv_connect_t *connecting, int status)
{
    assert(status == 0 && stream_write(connecting->handle, connecting->data, 1, NULL));
    uv_read_start(connecting->handle, stream_lend_buffer, on_read);
}

/* HTTP/1.0, so that the reply has no chunks, and ends with the connection. */
static void exchange(struct arena *arena, struct str line)
{
    struct str method, target, body;
    struct sockaddr_in address;
    uv_tcp_t client;

    str_cut(line, ' ', &method, &line);
    str_cut(line, ' ', &target, &body);

    struct str request = arena_printf(arena,
                                      "%.*s %.*s HTTP/1.0\r\nAuthorization: Bearer " TOKEN
                                      "\r\nIf-Match: %s\r\nContent-Length: %zu\r\n\r\n%.*s",
                                      STR_ARG(method), STR_ARG(target),
                                      str_is(method, "DELETE") ? "*" : "", body.len, STR_ARG(body));
    uv_connect_t connecting = { .data = &request };
    service.reply.len = 0;
    uv_ip4_addr("127.0.0.1", (int)api_port(service.api), &address);
    uv_tcp_init(&service.loop, &client);
    uv_tcp_connect(&connecting, &client, (struct sockaddr *)&address, on_connected);
    await_done();
}

static void assert_whole_stream(struct arena *arena, struct str body)
{
    struct str done = STR("data: [DONE]\n\n"), line;
    struct err err;

    assert(str_ends(body, done));
    for (body.len -= done.len; str_next(&body, '\n', &line);) {
        if (line.len && line.ptr[0] != ':')
            assert(json_get(json_parse(arena, str_from(line, strlen("data: ")), &err), "type"));
    }
}

static void keep_id(struct buf *id, const cJSON *json, const char *key)
{
    if (json_get(json, key)) {
        id->len = 0;
        buf_add(id, json_get_str(json_get(json, key), "id"));
    }
}

static void check_reply(struct arena *arena)
{
    struct str reply = buf_str(&service.reply);
    const char *gap = memmem(reply.ptr, reply.len, "\r\n\r\n", 4);
    struct err err;

    assert(gap && str_starts(reply, STR("HTTP/1.1 ")));
    struct str head = str_slice(reply, 0, (size_t)(gap - reply.ptr) + 2);
    struct str body = str_from(reply, head.len + 2);
    long status = strtol(reply.ptr + strlen("HTTP/1.1 "), NULL, 10);

    if (status == 500)
        fprintf(stderr, "%.*s\n", STR_ARG(body));
    assert(status != 500);
    if (body.len && str_contains(head, STR("text/event-stream")))
        assert_whole_stream(arena, body);
    if (!body.len || !str_contains(head, STR("application/json\r")))
        return;

    const cJSON *json = json_parse(arena, body, &err);
    assert(json && (status < 400 || json_get_str(json_get(json, "error"), "message").len));
    keep_id(&service.tile, json, "tile");
    keep_id(&service.board, json, "board");
}

/* Leaves out the bytes that would end the request early. */
static void expand(struct buf *out, struct str line)
{
    for (size_t used; line.len; line = str_from(line, used)) {
        used = 1;
        if (str_starts(line, STR("$TILE"))) {
            buf_add(out, buf_str(&service.tile));
            used = strlen("$TILE");
        } else if (str_starts(line, STR("$BOARD"))) {
            buf_add(out, buf_str(&service.board));
            used = strlen("$BOARD");
        } else if (line.ptr[0]) {
            buf_putc(out, line.ptr[0]);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = fuzz_input(data, size), line;

    if (!service.api)
        start();
    for (size_t count = 0; count < MAX_REQUESTS && str_next(&input, '\n', &line); count++) {
        struct arena arena = { 0 };
        struct buf request = { 0 };

        expand(&request, line);
        exchange(&arena, buf_str(&request));
        check_reply(&arena);
        buf_free(&request);
        arena_free(&arena);
    }
    return 0;
}
