/* Every engine's URL. Opening a database only reads its URL: nothing connects or looks a name up.
 *
 * The input's first line is read as a URL. Its second is then a password, put into URLs that end
 * with the third. */
#include <ctype.h>

#include "agent/db/db.h"
#include "agent/db/mysql/address.h"
#include "agent/db/postgres/address.h"
#include "agent/db/url.h"
#include "agent/net/address_policy.h"
#include "tests/fuzz/fuzz.h"

/* These go around the password, so that either end of it is known wherever it turns up. */
#define HEAD "Zq9"
#define TAIL "Xw7"

static const char *const schemes[] = { "postgres", "mysql", "mcp+https" };

/* Appends all that a person could be shown of the URL. */
static bool open_url(const char *url, const struct address_policy *policy, struct buf *shown)
{
    static uv_loop_t loop;
    struct err err = { 0 };

    if (!loop.data) {
        assert(uv_loop_init(&loop) == 0);
        loop.data = &loop;
    }

    struct db *db = db_open(&loop, &(struct db_config){ url, .address_policy = policy }, &err);
    bool is_open = db;
    if (db) {
        buf_puts(shown, db_name(db));
    } else {
        assert(err.code == ERR_INVALID || (policy && err.code == ERR_FORBIDDEN));
        assert(err.message[0]);
        err_write_text(shown, &err);
    }
    db_close(db);
    uv_run(&loop, UV_RUN_DEFAULT);
    return is_open;
}

/* Appends what a failure to connect would name, and gives the password that would be sent. */
static const char *read_server(struct arena *arena, const char *text, struct buf *shown)
{
    struct db_url url = db_url_split(text);
    struct pg_address postgres = { 0 };
    struct my_address mysql;
    const char *password = NULL;
    struct err err;

    if (db_url_is_postgres(url) && pg_address_parse(arena, url.address, &postgres, &err)) {
        for (size_t i = 0; i < postgres.host_count; i++)
            buf_printf(shown, " %s %s", postgres.hosts[i].name, postgres.hosts[i].port);
        for (size_t i = 0; i < postgres.option_count; i++) {
            if (strcmp(postgres.options[i].keyword, "password") == 0)
                password = postgres.options[i].value;
            else if (strcmp(postgres.options[i].keyword, "user") == 0)
                buf_printf(shown, " %s", postgres.options[i].value);
        }
    } else if (str_is(url.scheme, "mysql") &&
               my_address_parse(arena, url.address, NULL, &mysql, &err)) {
        buf_printf(shown, " %s %s", mysql.texts[MY_HOST], mysql.texts[MY_USER]);
        password = mysql.texts[MY_PASSWORD];
    }
    return password;
}

/* Gives what would be shown, in the arena. */
static const char *try_url(struct arena *arena, const char *url, const char **password)
{
    static struct address_policy *policy;
    struct buf shown = { 0 };
    struct err err;

    if (!policy)
        policy = address_policy_new(NULL, &err);
    open_url(url, NULL, &shown);
    open_url(url, policy, &shown);
    *password = read_server(arena, url, &shown);

    const char *kept = arena_copy(arena, buf_str(&shown)).ptr;
    buf_free(&shown);
    return kept;
}

static const char *encode(struct arena *arena, const char *text)
{
    struct buf out = { 0 };

    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        buf_printf(&out, isalnum(*c) ? "%c" : "%%%02x", *c);
    text = arena_copy(arena, buf_str(&out)).ptr;
    buf_free(&out);
    return text;
}

static void assert_hidden(struct arena *arena, const char *url, bool tail_too)
{
    const char *sent, *shown = try_url(arena, url, &sent);

    assert(!strcasestr(shown, HEAD));
    assert(!tail_too || !strcasestr(shown, TAIL));
}

static void assert_sent(struct arena *arena, const char *url, const char *password)
{
    const char *sent;

    try_url(arena, url, &sent);
    assert(sent && strcmp(sent, password) == 0);
}

static void try_password(struct arena *arena, const char *scheme, const char *password,
                         const char *ending)
{
    const char *encoded = encode(arena, password), *at = strchr(password, '@');
    /* These may spell the end of a well-formed URL, and are then rightly read as one. */
    bool has_host = at && strpbrk(at, "?/#"), has_parameter = strchr(password, '=');

    assert_hidden(arena, arena_printf(arena, "%s://u:%s@%s", scheme, encoded, ending).ptr, true);
    assert_hidden(arena, arena_printf(arena, "%s://u:%s@h/d", scheme, password).ptr, !has_host);
    assert_hidden(arena, arena_printf(arena, "%s://u@h/d?password=%s", scheme, password).ptr,
                  !has_parameter);
    if (str_starts(str_of(scheme), STR("mcp")))
        return;
    assert_hidden(arena, arena_printf(arena, "%s://u@h/d;password=%s", scheme, password).ptr, true);
    assert_sent(arena, arena_printf(arena, "%s://u:%s@h/d", scheme, encoded).ptr, password);
    assert_sent(arena, arena_printf(arena, "%s://u@h/d?password=%s", scheme, encoded).ptr,
                password);
    if (!has_parameter && !strchr(password, '%'))
        assert_sent(arena, arena_printf(arena, "%s://u:%s@h/d", scheme, password).ptr, password);
}

/* Whether the input could spell a mark by itself, plainly or in escapes. */
static bool may_spell_mark(const char *text)
{
    return strcasestr(text, "zq") || strcasestr(text, "xw") || strcasestr(text, "q9") ||
           strcasestr(text, "w7") || strcasestr(text, "%71") || strcasestr(text, "%51") ||
           strcasestr(text, "%77") || strcasestr(text, "%57") || strcasestr(text, "q%") ||
           strcasestr(text, "w%");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    const char *text = arena_copy(&arena, fuzz_input(data, size)).ptr, *sent;
    struct str url, middle, ending;

    str_cut(str_of(text), '\n', &url, &middle);
    str_cut(middle, '\n', &middle, &ending);
    try_url(&arena, arena_copy(&arena, url).ptr, &sent);
    for (size_t i = 0; i < ARRAY_LEN(schemes) && !may_spell_mark(text); i++)
        try_password(&arena, schemes[i],
                     arena_printf(&arena, HEAD "%.*s" TAIL, STR_ARG(middle)).ptr,
                     arena_copy(&arena, ending).ptr);
    arena_free(&arena);
    return 0;
}
