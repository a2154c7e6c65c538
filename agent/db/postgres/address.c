#include "agent/db/postgres/address.h"

#include <ctype.h>
#include <libpq-fe.h>

#include "agent/db/postgres/confine.h"
#include "agent/db/server_url.h"

static void add_encoded(struct buf *url, struct str text)
{
    bool keep_percents = server_url_is_encoded(text);

    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];

        if (isalnum(c) || (c == '%' && keep_percents))
            buf_putc(url, (char)c);
        else
            buf_printf(url, "%%%02X", c);
    }
}

static PQconninfoOption *parse_url(const struct server_url *url, struct err *err)
{
    struct buf text = { 0 };
    char *fault = NULL;

    buf_puts(&text, "postgresql://");
    add_encoded(&text, url->user);
    buf_putc(&text, ':');
    add_encoded(&text, url->password);
    buf_printf(&text, "@%s", url->rest);

    PQconninfoOption *options = PQconninfoParse(buf_cstr(&text), &fault);
    /* libpq's other messages quote the URL. */
    if (!options && str_starts(str_of(fault), STR("invalid URI query parameter")) &&
        server_url_may_quote(url)) {
        err_set(err, ERR_INVALID, "DATABASE_URL has an %.*s", STR_ARG(str_trim(str_of(fault))));
        err_hint(err, "Remove it: only libpq's connection parameters are understood.");
    } else if (!options) {
        server_url_reject(url, "is malformed, or has a parameter that libpq does not know", err);
    }
    PQfreemem(fault);
    buf_free(&text);
    return options;
}

static const char *find_option(const PQconninfoOption *options, const char *keyword)
{
    for (; options && options->keyword; options++) {
        if (strcmp(options->keyword, keyword) == 0)
            return options->val;
    }
    return NULL;
}

struct settings {
    struct server_url url;
    PQconninfoOption *given;
    PQconninfoOption *defaults; /* From PGHOST and the like. */
};

static struct str setting(const struct settings *settings, const char *keyword)
{
    const char *value = find_option(settings->given, keyword);

    return str_of(value ? value : find_option(settings->defaults, keyword));
}

static bool read_hosts(struct arena *arena, const struct settings *settings,
                       struct pg_address *address, struct err *err)
{
    struct str names = setting(settings, "host"), ips = setting(settings, "hostaddr");
    struct str ports = setting(settings, "port"), port = ports;
    bool port_each = str_contains(ports, STR(","));

    do {
        struct str name = { 0 }, ip = { 0 };
        unsigned number;

        str_next(&names, ',', &name);
        str_next(&ips, ',', &ip);
        if (port_each)
            str_cut(ports, ',', &port, &ports);
        if (!server_url_read_port(&settings->url, port, &number, err))
            return false;
        *ARENA_PUSH(arena, address->hosts, address->host_count) = (struct pg_host){
            .name = arena_copy(arena, name).ptr,
            .ip = arena_copy(arena, ip).ptr,
            .port = arena_copy(arena, port).ptr,
        };
    } while (names.len || ips.len);
    return true;
}

static void add_option(struct arena *arena, struct pg_address *address, const char *keyword,
                       const char *value)
{
    *ARENA_PUSH(arena, address->options, address->option_count) = (struct pg_option){
        .keyword = arena_copy(arena, str_of(keyword)).ptr,
        .value = arena_copy(arena, str_of(value)).ptr,
    };
}

/* Of a repeated keyword, libpq takes the last. */
static void read_options(struct arena *arena, const PQconninfoOption *given,
                         struct pg_address *address)
{
    add_option(arena, address, "fallback_application_name", "assay");
    /* Keeps idle connections alive through firewalls that forget them. */
    add_option(arena, address, "keepalives_idle", "60");
    for (; given->keyword; given++) {
        struct str keyword = str_of(given->keyword);

        if (given->val && !str_starts(keyword, STR("host")) && !str_is(keyword, "port"))
            add_option(arena, address, given->keyword, given->val);
    }
    add_option(arena, address, "client_encoding", "UTF8");
}

static bool read_settings(struct arena *arena, const struct settings *settings,
                          struct pg_address *address, struct err *err)
{
    struct str database = setting(settings, "dbname");

    address->database = arena_copy(arena, database.len ? database : setting(settings, "user")).ptr;
    address->prefer_standby = str_is(setting(settings, "target_session_attrs"), "prefer-standby");
    read_options(arena, settings->given, address);
    return server_url_read_timeout(setting(settings, "connect_timeout"),
                                   &address->connect_timeout_s, err) &&
           read_hosts(arena, settings, address, err);
}

bool pg_address_parse(struct arena *arena, struct str text, struct pg_address *address,
                      struct err *err)
{
    struct settings settings = { .url = { "postgres", "abcdefghijklmnopqrstuvwxyz_" } };

    if (!server_url_split(arena, text, &settings.url, err))
        return false;
    settings.given = parse_url(&settings.url, err);
    if (!settings.given)
        return false;
    /* A service file outranks the environment, so there libpq must choose the defaults. */
    if (!address->policy && !find_option(settings.given, "service"))
        settings.defaults = PQconndefaults();

    bool ok = read_settings(arena, &settings, address, err) &&
              (!address->policy || pg_confine(arena, settings.given, address, err));
    PQconninfoFree(settings.given);
    PQconninfoFree(settings.defaults);
    return ok;
}
