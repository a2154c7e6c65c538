#include "agent/db/mysql/address.h"

#include <ctype.h>

#include "agent/db/server_url.h"
#include "agent/net/address_policy.h"

#define DEFAULT_PORT 3306
#define PARAMETER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-"
#define YES " true 1 yes on "
#define NO " false 0 no off "

/* Names and values in these tables are as plain() gives them. */
static const struct {
    const char *names;
    enum my_text text;
} text_parameters[] = {
    { " user ", MY_USER },
    { " password passwd ", MY_PASSWORD },
    { " socket unixsocket socketpath ", MY_SOCKET },
    { " sslca sslrootcert ", MY_CA },
    { " sslcapath ", MY_CA_FOLDER },
    { " sslcert ", MY_CERTIFICATE },
    { " sslkey ", MY_KEY },
};

#define MODE " sslmode ssl tls "
#define CHECKS_NAME " sslverifyidentity sslcheckhostname sslverifyservercert "
#define CHECKS_CA " sslverifycert verifyservercertificate "

static const struct {
    const char *names, *values;
    enum my_tls tls;
} tls_parameters[] = {
    { MODE "usessl ", " disabled disable" NO, MY_TLS_DISABLED },
    { MODE, " preferred prefer ", MY_TLS_PREFERRED },
    { MODE, " required require skipverify trust {\"rejectunauthorized\":false} ", MY_TLS_REQUIRED },
    { MODE, " verifyca ", MY_TLS_VERIFY_CA },
    { MODE, " verifyidentity verifyfull {\"rejectunauthorized\":true}" YES,
      MY_TLS_VERIFY_IDENTITY },
    { " usessl requiressl ", YES, MY_TLS_REQUIRED },
    { " ssldisabled ", YES, MY_TLS_DISABLED },
    { " sslaccept ", " strict ", MY_TLS_VERIFY_IDENTITY },
    { " sslaccept ", " acceptinvalidcerts ", MY_TLS_REQUIRED },
    { CHECKS_CA, YES, MY_TLS_VERIFY_CA },
    { CHECKS_NAME, YES, MY_TLS_VERIFY_IDENTITY },
    { CHECKS_CA CHECKS_NAME "ssldisabled requiressl ", NO, MY_TLS_UNSAID },
};

/* Other clients' choices of what is fixed here. */
static const char ignored_parameters[] =
    " charset characterencoding useunicode parsetime allowpublickeyretrieval ";

static const char *decode(struct arena *arena, struct str text)
{
    bool encoded = server_url_is_encoded(text);
    char *decoded = arena_alloc(arena, text.len + 1), *end = decoded;

    for (size_t i = 0; i < text.len; i++) {
        if (encoded && text.ptr[i] == '%') {
            *end++ = (char)strtol((char[]){ text.ptr[i + 1], text.ptr[i + 2], '\0' }, NULL, 16);
            i += 2;
        } else {
            *end++ = text.ptr[i];
        }
    }
    return decoded;
}

/* In lower case and without separators, so that ssl-mode, ssl_mode and sslMode are one. */
static struct str plain(struct arena *arena, struct str text)
{
    char *letters = arena_alloc(arena, text.len + 1), *end = letters;

    for (size_t i = 0; i < text.len; i++)
        if (!strchr("-_ ", text.ptr[i]))
            *end++ = (char)tolower((unsigned char)text.ptr[i]);
    return str_of(letters);
}

/* Of parameters that disagree, the strictest holds. */
static bool read_tls(struct str name, struct str value, struct my_address *address, struct err *err)
{
    bool known = false;

    for (size_t i = 0; i < ARRAY_LEN(tls_parameters); i++) {
        if (!str_in_list(tls_parameters[i].names, name))
            continue;
        known = true;
        if (str_in_list(tls_parameters[i].values, value)) {
            address->tls = max_size(address->tls, tls_parameters[i].tls);
            return true;
        }
    }
    if (!known)
        return false;
    err_set(err, ERR_INVALID, "DATABASE_URL has an unknown value for \"%s\"", name.ptr);
    return err_hint(err, "Write ssl-mode=DISABLED, PREFERRED, REQUIRED, VERIFY_CA or "
                         "VERIFY_IDENTITY.");
}

static bool read_parameter(struct arena *arena, struct str written, const char *value,
                           struct my_address *address, struct err *err)
{
    struct str name = plain(arena, written);

    for (size_t i = 0; i < ARRAY_LEN(text_parameters); i++) {
        if (str_in_list(text_parameters[i].names, name)) {
            address->texts[text_parameters[i].text] = value;
            return true;
        }
    }
    if (str_is(name, "connecttimeout"))
        return server_url_read_timeout(str_of(value), &address->connect_timeout_s, err);
    err_set(err, ERR_INVALID, "DATABASE_URL has the unknown parameter \"%.*s\"", STR_ARG(written));
    err_hint(err, "Remove it. These are understood: ssl-mode, ssl-ca, ssl-capath, ssl-cert, "
                  "ssl-key, socket and connect_timeout.");
    return str_in_list(ignored_parameters, name) ||
           read_tls(name, plain(arena, str_of(value)), address, err);
}

static bool read_parameters(struct arena *arena, const struct server_url *url,
                            struct str parameters, struct my_address *address, struct err *err)
{
    struct str parameter, name, value;

    while (str_next(&parameters, '&', &parameter)) {
        str_cut(parameter, '=', &name, &value);
        if (name.len && !read_parameter(arena, name, decode(arena, value), address, err))
            return !server_url_may_quote(url) &&
                   server_url_reject(url, "is malformed, or has an unknown parameter", err);
    }
    return true;
}

static bool read_host(struct arena *arena, const struct server_url *url, struct str text,
                      struct my_address *address, struct err *err)
{
    struct str host, port;

    if (str_starts(text, STR("[")) && str_cut(str_from(text, 1), ']', &host, &port))
        port = str_from(port, str_starts(port, STR(":")));
    else
        str_cut(text, ':', &host, &port);
    if (str_contains(text, STR(",")))
        return server_url_reject(url, "names several hosts, and MySQL's takes one", err);
    address->texts[MY_HOST] = host.len ? decode(arena, host) : "localhost";
    return server_url_read_port(url, port, &address->port, err);
}

/* Whoever names an authority wants it used. Without one, any public certificate would pass for the
 * server's unless its name is checked too. */
static enum my_tls settle_tls(const struct my_address *address)
{
    bool has_authority = address->texts[MY_CA] || address->texts[MY_CA_FOLDER];

    if (has_authority && address->tls != MY_TLS_DISABLED)
        return max_size(address->tls, MY_TLS_VERIFY_CA);
    if (address->texts[MY_CERTIFICATE] && address->tls == MY_TLS_UNSAID)
        return MY_TLS_REQUIRED;
    return address->tls == MY_TLS_VERIFY_CA ? MY_TLS_VERIFY_IDENTITY : address->tls;
}

static bool confine(const struct my_address *address, struct err *err)
{
    for (size_t i = MY_SOCKET; i < MY_TEXT_COUNT; i++) {
        if (address->texts[i]) {
            err_set(err, ERR_FORBIDDEN,
                    "a URL that is entered here cannot name a socket or a file");
            return err_hint(err, "Remove the parameter, or configure the source in assay.yaml.");
        }
    }
    return address_policy_check_host(address->policy, address->texts[MY_HOST], err);
}

bool my_address_parse(struct arena *arena, struct str text, const struct address_policy *policy,
                      struct my_address *address, struct err *err)
{
    struct server_url url = { "mysql", PARAMETER_LETTERS };
    struct str place, host, database, parameters;

    if (!server_url_split(arena, text, &url, err))
        return false;
    /* The connector would take the text to end there. */
    if (strstr(url.rest, "%00"))
        return server_url_reject(&url, "holds %00, a NUL character", err);
    str_cut(str_of(url.rest), '?', &place, &parameters);
    str_cut(place, '/', &host, &database);
    *address = (struct my_address){
        .texts = { [MY_USER] = decode(arena, url.user),
                   [MY_PASSWORD] = decode(arena, url.password),
                   [MY_DATABASE] = database.len ? decode(arena, database) : NULL },
        .port = DEFAULT_PORT,
        .connect_timeout_s = SERVER_URL_CONNECT_TIMEOUT_S,
        .policy = policy,
    };
    if (!read_parameters(arena, &url, parameters, address, err) ||
        !read_host(arena, &url, host, address, err))
        return false;
    address->tls = settle_tls(address);
    if (!address->texts[MY_USER][0])
        return server_url_reject(&url, "names no user", err);
    return !policy || confine(address, err);
}

struct my_address my_address_copy(struct arena *arena, const struct my_address *address)
{
    struct my_address copy = *address;

    for (size_t i = 0; i < MY_TEXT_COUNT; i++)
        if (copy.texts[i])
            copy.texts[i] = arena_copy(arena, str_of(copy.texts[i])).ptr;
    return copy;
}
