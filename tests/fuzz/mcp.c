/* The MCP server, over a temporary SQLite file. The first byte picks the caller and the settings.
 * The first line may give the three headers, with commas between them, and the rest is the message.
 */
#include <signal.h>
#include <unistd.h>

#include "agent/db/blocking.h"
#include "agent/mcp/mcp.h"
#include "base/json.h"
#include "sandbox/jail.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/support/strict_json.h"

/* Values in the rows, which no message has reason to hold. */
#define SHOWN_VALUE "Zyzzyva"
#define HIDDEN_VALUE "Quokka"

enum choice {
    AS_VIEWER = 1,
    IN_PRIVATE = 2,
    WITH_APPROVAL = 4,
    CANCELLED = 8,
    CHOICE_COUNT = 16,
};

static struct {
    char folder[sizeof("/tmp/assay-fuzz-XXXXXX")];
    struct arena arena;
    uv_loop_t loop;
    struct agent agent;
    struct mcp mcp;
} service = { "/tmp/assay-fuzz-XXXXXX" };

struct answer {
    struct arena arena;
    struct str reply;
    unsigned count;
};

static const char *in_folder(const char *prefix, const char *name)
{
    return arena_printf(&service.arena, "%s%s/%s", prefix, service.folder, name).ptr;
}

static struct source *open_source(struct err *err)
{
    const struct catalog_file table = {
        STR("tables/people.yaml"),
        STR("name: people\ncolumns:\n  - {name: id, type: INTEGER}\n  - {name: name, type: TEXT}\n"
            "  - {name: pin, type: TEXT, hidden: true}\n"),
    };
    struct source_config config = { "shop",
                                    { in_folder("sqlite:", "shop.db") },
                                    { { 100, 64 * KIB, 500 } },
                                    SOURCE_DEMO,
                                    catalog_from_files(&table, 1, err) };
    struct db_blocking *db = db_blocking_open(config.db.url, err);
    bool is_made = db_blocking_script(db,
                                      "CREATE TABLE people (id INTEGER, name TEXT, pin TEXT);"
                                      "INSERT INTO people VALUES (1, '" SHOWN_VALUE
                                      "', '" HIDDEN_VALUE "'), (2, 'a\"\\' || char(10), NULL)",
                                      err);

    assert(is_made);
    db_blocking_close(db);

    struct source *source = source_open(&service.loop, &config, err);
    catalog_unref(config.catalog);
    return source;
}

static void close_service(void)
{
    sources_close(service.agent.sources);
    store_close(service.agent.store);
    jail_close(service.agent.jail);
    uv_run(&service.loop, UV_RUN_DEFAULT);
    unlink(in_folder("", "shop.db"));
    unlink(in_folder("", "store.db"));
    rmdir(service.folder);
}

static void open_service(void)
{
    struct agent *agent = &service.agent;
    struct err err;
    bool is_ready = mkdtemp(service.folder) && uv_loop_init(&service.loop) == 0;

    signal(SIGPIPE, SIG_IGN);
    agent->loop = &service.loop;
    agent->jail = jail_new(agent->loop, &(struct jail_config){ 0 });
    agent->prompts = prompts_load(NULL, &err);
    agent->store = store_open(agent->loop, in_folder("sqlite:", "store.db"), &err);
    agent->sources = sources_new();
    assert(is_ready && agent->prompts && agent->store);
    sources_add(agent->sources, open_source(&err));
    atexit(close_service);
}

static void on_reply(void *ctx, enum mcp_verdict verdict, struct str reply)
{
    struct answer *answer = ctx;

    assert((verdict == MCP_SILENT) == (reply.len == 0));
    answer->reply = arena_copy(&answer->arena, reply);
    answer->count++;
}

static void check_response(struct arena *arena, const cJSON *response, unsigned choices)
{
    const cJSON *result = json_get(response, "result"), *error = json_get(response, "error");
    const cJSON *structured = json_get(result, "structuredContent");
    struct str text = json_get_str(json_first(json_get(result, "content")), "text");

    assert(str_is(json_get_str(response, "jsonrpc"), "2.0") && json_get(response, "id"));
    assert(cJSON_IsObject(result) != (json_get_str(error, "message").len > 0));
    assert(!structured || (cJSON_IsObject(structured) && !json_get(result, "isError")));
    /* A result's text is its structured content again. */
    if (json_get(structured, "columns"))
        assert(cJSON_Compare(structured, json_parse(arena, text, &(struct err){ 0 }), true));
    if (choices & AS_VIEWER)
        assert(!structured && !json_get(result, "contents"));
}

static void check_answer(struct answer *answer, struct str input, struct str message,
                         unsigned choices)
{
    struct err err;
    const cJSON *asked = json_parse(&answer->arena, message, &err);
    const cJSON *root = json_parse(&answer->arena, answer->reply, &err);
    bool shows_rows = !(choices & (AS_VIEWER | IN_PRIVATE | WITH_APPROVAL));

    if (!answer->reply.len) {
        assert(asked && (!json_get(asked, "id") || !json_get_str(asked, "method").len));
        return;
    }
    assert(is_strict_json(answer->reply) && !strpbrk(answer->reply.ptr, "\r\n"));
    /* An error may repeat the caller's own words, from a header too. */
    assert(!strstr(answer->reply.ptr, HIDDEN_VALUE) || str_contains(input, STR("Quok")));
    assert(!strstr(answer->reply.ptr, SHOWN_VALUE) || str_contains(input, STR("Zyz")) ||
           shows_rows);
    if (cJSON_IsArray(root)) {
        assert(cJSON_GetArraySize(root) <= cJSON_GetArraySize(asked));
        JSON_EACH(response, root)
            check_response(&answer->arena, response, choices);
        return;
    }
    check_response(&answer->arena, root, choices);
    assert(cJSON_Compare(json_get(root, "id"), json_get(asked, "id"), true) ||
           (cJSON_IsNull(json_get(root, "id")) && json_get(root, "error")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str message = fuzz_input(data, size), line;
    unsigned choices = fuzz_choose(&message, CHOICE_COUNT);
    struct account account = { STR("1"), STR("ann"),
                               choices & AS_VIEWER ? ROLE_VIEWER : ROLE_EDITOR };
    struct mcp_headers headers;
    struct mcp_caller caller = { &service.agent, &account, .page_url = STR("http://localhost") };
    struct answer answer = { 0 };

    if (!service.agent.loop)
        open_service();
    service.agent.is_private = choices & IN_PRIVATE;
    service.agent.approval = choices & WITH_APPROVAL ? APPROVAL_ALWAYS : APPROVAL_NEVER;
    str_cut(message, '\n', &line, &message);
    caller.headers = line.len ? &headers : NULL;
    str_cut(line, ',', &headers.version, &line);
    str_cut(line, ',', &headers.method, &headers.name);

    struct mcp_exchange *exchange = mcp_start(&service.mcp, &caller, message, on_reply, &answer);
    if (choices & CANCELLED)
        mcp_cancel(exchange);
    assert(answer.count == 0);
    while (!answer.count)
        uv_run(&service.loop, UV_RUN_ONCE);
    assert(answer.count == 1 && LIST_EMPTY(&service.mcp.requests));
    check_answer(&answer, fuzz_input(data, size), message, choices);
    arena_free(&answer.arena);
    return 0;
}
