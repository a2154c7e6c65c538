#include "agent/db/postgres/address.h"

#include <ctype.h>
#include <libpq-fe.h>

#include "agent/db/credentials.h"
#include "agent/db/postgres/confine.h"

#define DEFAULT_CONNECT_TIMEOUT_S 10
#define MAX_CONNECT_TIMEOUT_S 3600

static bool malformed(struct err *err, const char *fault)
{
    err_set(err, ERR_INVALID, "DATABASE_URL %s", fault);
    return err_hint(err, "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode "
                         "special characters in the password (? as %%3F, @ as %%40).");
}

static void add_encoded(struct buf *url, struct str text)
{
    bool keep_percents = credentials_are_encoded(text);

    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];

        if (isalnum(c) || (c == '%' && keep_percents))
            buf_putc(url, (char)c);
        else
            buf_printf(url, "%%%02X", c);
    }
}

/* Gives what follows them. */
static const char *add_credentials(struct buf *url, const char *text)
{
    struct credentials credentials = credentials_split(text, "abcdefghijklmnopqrstuvwxyz_");

    add_encoded(url, credentials.user);
    buf_putc(url, ':');
    add_encoded(url, credentials.password);
    buf_putc(url, '@');
    return credentials.rest;
}

static PQconninfoOption *parse_url(const char *text, struct err *err)
{
    struct buf url = { 0 };
    char *fault = NULL;

    buf_puts(&url, "postgresql://");
    const char *rest = add_credentials(&url, text);
    buf_puts(&url, rest);

    PQconninfoOption *options = PQconninfoParse(buf_cstr(&url), &fault);
    /* libpq's other messages quote the URL, and before an @ even a name may be a password's. */
    if (!options && str_starts(str_of(fault), STR("invalid URI query parameter")) &&
        !strchr(rest, '@')) {
        err_set(err, ERR_INVALID, "DATABASE_URL has an %.*s", STR_ARG(str_trim(str_of(fault))));
        err_hint(err, "Remove it: only libpq's connection parameters are understood.");
    } else if (!options) {
        malformed(err, "is malformed");
    }
    PQfreemem(fault);
    buf_free(&url);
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
        uint64_t number;

        str_next(&names, ',', &name);
        str_next(&ips, ',', &ip);
        if (port_each)
            str_cut(ports, ',', &port, &ports);
        if (port.len && (!str_to_u64(port, &number) || number == 0 || number > UINT16_MAX))
            return malformed(err, "has a port that is not a number from 1 to 65535");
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
    struct str timeout = setting(settings, "connect_timeout");
    uint64_t seconds = 0;

    if (timeout.len && !str_to_u64(timeout, &seconds))
        return err_set(err, ERR_INVALID, "connect_timeout must be a whole number of seconds");
    address->connect_timeout_s =
        seconds ? (unsigned)min_size(seconds, MAX_CONNECT_TIMEOUT_S) : DEFAULT_CONNECT_TIMEOUT_S;
    address->database = arena_copy(arena, database.len ? database : setting(settings, "user")).ptr;
    address->prefer_standby = str_is(setting(settings, "target_session_attrs"), "prefer-standby");
    read_options(arena, settings->given, address);
    return read_hosts(arena, settings, address, err);
}

bool pg_address_parse(struct arena *arena, struct str text, struct pg_address *address,
                      struct err *err)
{
    struct settings settings = { 0 };

    if (!str_starts(text, STR("//")))
        return malformed(err, "lacks the // after its scheme");
    settings.given = parse_url(arena_copy(arena, str_from(text, 2)).ptr, err);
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
