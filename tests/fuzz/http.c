/* The HTTP server, given the input whole and then in pieces. Each request is answered with all that
 * was read of it, so the two outputs must be equal, and must be well-formed replies. */
#include <unistd.h>

#include "base/map.h"
#include "tests/fuzz/fuzz.h"
#include "web/api/proxies.h"
#include "web/http/connection.h"
#include "web/http/route.h"
#include "web/http/static.h"

#define MAX_BODY 256
/* More than the deferred steps between two replies: a pipelined head, leave to go on, the body and
 * the answer. */
#define QUIET_TURNS 6

struct run {
    uv_loop_t loop;
    struct proxies *proxies;
    struct http_share share;
    int client;
    struct buf output;
    struct buf heads; /* A byte for each reply: whether it answers a HEAD. */
    size_t replies_read;
    bool in_reply, has_closed;
};

static void add_field(struct buf *out, struct str text)
{
    buf_printf(out, "%zu:", text.len);
    buf_add(out, text);
}

static void assert_decoding_undoes_encoding(struct arena *arena, struct str text)
{
    struct buf encoded = { 0 };

    for (size_t i = 0; i < text.len; i++)
        buf_printf(&encoded, "%%%02x", (unsigned char)text.ptr[i]);
    assert(str_eq(http_decode(arena, buf_str(&encoded)), text));
    buf_free(&encoded);
}

static void describe(struct buf *out, const struct run *run, struct http_exchange *http)
{
    struct str parameter = { 0 }, user;
    struct err err;

    add_field(out, http->method);
    add_field(out, http_decode(&http->arena, http->path));
    add_field(out, http_query(http, "q"));
    add_field(out, http_cookie(http, "c"));
    add_field(out, proxies_client_address(run->proxies, http));
    add_field(out, proxies_user(run->proxies, http, &user, &err) ? user : STR("two users"));
    if (http_path_matches(http->path, "/chat/*/stream", &parameter))
        assert(parameter.len && !str_contains(parameter, STR("/")));
    for (size_t i = 0; i < http->header_count; i++) {
        struct http_field header = http->headers[i];

        assert(!str_contains(header.value, STR("\n")) && !str_contains(header.value, STR("\0")));
        add_field(out, header.name);
        add_field(out, header.value);
    }
    assert(http->body.len <= MAX_BODY);
    assert_decoding_undoes_encoding(&http->arena, http->body);
    add_field(out, http->body);
}

static void answer(void *ctx)
{
    static const char text[] = "plain, packed";
    static const struct embedded_file files[] = { { "file.js", text, text + 5 },
                                                  { "file.js.gz", text + 7, text + 13 } };
    static const struct embedded_folder folder = { files, ARRAY_LEN(files) };
    struct http_exchange *http = ctx;
    struct buf out = { 0 };

    describe(&out, http->data, http);
    if (str_contains(http->path, STR("stream"))) {
        http_stream_begin(http, "text/plain");
        http_stream_write(http, buf_str(&out));
        http_stream_end(http, buf_str(&out));
    } else if (str_contains(http->path, STR("file"))) {
        http_reply_file(http, &folder, STR("file.js"), true);
    } else {
        http_reply(http, 200, "text/plain", buf_str(&out));
    }
    buf_free(&out);
}

static void go_on(void *http)
{
    http_go_on(http);
}

/* Words in the path choose among the things that a handler may do. */
static bool on_head(void *ctx, struct http_exchange *http)
{
    struct run *run = ctx;
    struct err err;

    uv_ip4_addr("127.0.0.1", 0, (struct sockaddr_in *)&connection_of(http)->peer);
    http->data = run;
    http->max_body = MAX_BODY;
    if (str_contains(http->path, STR("known")))
        assert(http_count_against(http, &run->share, &err));
    if (str_contains(http->path, STR("refuse")))
        http_reply(http, 204, NULL, STR(""));
    else if (str_contains(http->path, STR("wait")))
        loop_defer(&run->loop, go_on, http);
    else
        return true;
    return false;
}

static void on_request(void *ctx, struct http_exchange *http)
{
    if (str_contains(http->path, STR("slow")))
        loop_defer(&((struct run *)ctx)->loop, answer, http);
    else
        answer(http);
}

static void on_reply(void *ctx, struct http_exchange *http, int status)
{
    (void)status;
    buf_putc(&((struct run *)ctx)->heads, (char)connection_of(http)->head_only);
}

/* A Unix socket, since what is written to one has arrived at once. */
static int connect_to(struct http_server *server)
{
    int ends[2];

    assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    connection_accept(server, ends[0]);
    return ends[1];
}

static void run_until_quiet(struct run *run)
{
    for (unsigned quiet = 0; quiet < QUIET_TURNS; quiet++) {
        uv_run(&run->loop, UV_RUN_NOWAIT);

        ssize_t count = read(run->client, buf_reserve(&run->output, 16 * KIB), 16 * KIB);
        run->has_closed |= count == 0;
        if (count > 0) {
            run->output.len += (size_t)count;
            quiet = 0;
        }
    }
}

static int on_reply_head(llhttp_t *parser)
{
    struct run *run = parser->data;

    run->in_reply = true;
    if (parser->status_code == 100)
        return 0;
    assert(run->replies_read < run->heads.len);
    return run->heads.ptr[run->replies_read++]; /* 1 tells the parser to expect no body. */
}

static int on_reply_end(llhttp_t *parser)
{
    ((struct run *)parser->data)->in_reply = false;
    return 0;
}

static void assert_well_formed(struct run *run)
{
    llhttp_settings_t settings = { .on_headers_complete = on_reply_head,
                                   .on_message_complete = on_reply_end };
    llhttp_t parser;

    llhttp_init(&parser, HTTP_RESPONSE, &settings);
    parser.data = run;
    assert(llhttp_execute(&parser, buf_str(&run->output).ptr, run->output.len) == HPE_OK);
    if (run->has_closed)
        assert(llhttp_finish(&parser) == HPE_OK);
    assert(!run->in_reply && run->replies_read == run->heads.len);
}

static void blank_dates(struct buf *output)
{
    struct str name = STR("\r\nDate: ");
    size_t length = strlen("Thu, 01 Jan 1970 00:00:00 GMT");

    for (size_t at = 0; at + name.len + length <= output->len; at++) {
        if (str_starts(str_from(buf_str(output), at), name))
            memset(output->ptr + at + name.len, '-', length);
    }
}

static struct buf converse(struct str input, size_t largest_piece)
{
    static const struct http_handlers handlers = { on_head, on_request, on_reply, "" };
    struct err err;
    struct run run = { .proxies = proxies_new("127.0.0.1,10.0.0.0/8,fd00::/8", "X-User", &err),
                       .share = { .max = MIB } };
    uint64_t dice = map_hash(input);

    uv_loop_init(&run.loop);
    struct http_server *server = http_listen(&run.loop, "127.0.0.1", 0, &handlers, &run, &err);
    assert(server);
    run.client = connect_to(server);
    for (; input.len && !run.has_closed; dice = dice * 6364136223846793005 + 1) {
        size_t piece = largest_piece ? 1 + (dice >> 33) % largest_piece : input.len;
        ssize_t sent = send(run.client, input.ptr, min_size(piece, input.len), MSG_NOSIGNAL);

        assert(sent > 0);
        input = str_from(input, (size_t)sent);
        run_until_quiet(&run);
    }
    assert_well_formed(&run);
    close(run.client);
    http_close(server, NULL, NULL);
    uv_run(&run.loop, UV_RUN_DEFAULT);
    assert(uv_loop_close(&run.loop) == 0 && run.share.held == 0);
    proxies_free(run.proxies);
    buf_free(&run.heads);
    blank_dates(&run.output);
    return run.output;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* In a longer head, which of two faults is named first depends on the pieces. */
    struct str input = str_slice(fuzz_input(data, size), 0, 32 * KIB);
    struct buf whole = converse(input, 0), pieces = converse(input, 2 + input.len / 16);

    assert(str_eq(buf_str(&whole), buf_str(&pieces)));
    buf_free(&whole);
    buf_free(&pieces);
    return 0;
}
