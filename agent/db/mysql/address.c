#include "agent/db/mysql/address.h"

#include <ctype.h>

#include "agent/db/credentials.h"
#include "agent/net/address_policy.h"

#define DEFAULT_PORT 3306
#define DEFAULT_CONNECT_TIMEOUT_S 10
#define MAX_CONNECT_TIMEOUT_S 3600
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

static bool malformed(struct err *err, const char *fault)
{
    err_set(err, ERR_INVALID, "DATABASE_URL %s", fault);
    return err_hint(err, "Write mysql://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode "
                         "special characters in the password (? as %%3F, @ as %%40).");
}

static const char *decode(struct arena *arena, struct str text)
{
    bool encoded = credentials_are_encoded(text);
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
    uint64_t seconds;

    for (size_t i = 0; i < ARRAY_LEN(text_parameters); i++) {
        if (str_in_list(text_parameters[i].names, name)) {
            address->texts[text_parameters[i].text] = value;
            return true;
        }
    }
    if (str_is(name, "connecttimeout")) {
        if (!str_to_u64(str_of(value), &seconds))
            return err_set(err, ERR_INVALID, "connect_timeout must be a whole number of seconds");
        if (seconds)
            address->connect_timeout_s = (unsigned)min_size(seconds, MAX_CONNECT_TIMEOUT_S);
        return true;
    }
    err_set(err, ERR_INVALID, "DATABASE_URL has the unknown parameter \"%.*s\"", STR_ARG(written));
    err_hint(err, "Remove it. These are understood: ssl-mode, ssl-ca, ssl-capath, ssl-cert, "
                  "ssl-key, socket and connect_timeout.");
    return str_in_list(ignored_parameters, name) ||
           read_tls(name, plain(arena, str_of(value)), address, err);
}

static bool read_parameters(struct arena *arena, struct str parameters, struct my_address *address,
                            struct err *err)
{
    struct str rest = parameters, parameter, name, value;

    while (str_next(&rest, '&', &parameter)) {
        str_cut(parameter, '=', &name, &value);
        /* Before an @, even a name may be part of a password. */
        if (name.len && !read_parameter(arena, name, decode(arena, value), address, err))
            return str_contains(parameters, STR("@")) && malformed(err, "is malformed");
    }
    return true;
}

static bool read_host(struct arena *arena, struct str text, struct my_address *address,
                      struct err *err)
{
    struct str host, port;
    uint64_t number = DEFAULT_PORT;

    if (str_starts(text, STR("[")) && str_cut(str_from(text, 1), ']', &host, &port))
        port = str_from(port, 1);
    else
        str_cut(text, ':', &host, &port);
    if (str_contains(text, STR(",")))
        return malformed(err, "names several hosts, and MySQL's takes one");
    if (port.len && (!str_to_u64(port, &number) || number == 0 || number > UINT16_MAX))
        return malformed(err, "has a port that is not a number from 1 to 65535");
    address->texts[MY_HOST] = host.len ? decode(arena, host) : "localhost";
    address->port = (unsigned)number;
    return true;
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
    struct str place, host, database, parameters;

    if (!str_starts(text, STR("//")))
        return malformed(err, "lacks the // after its scheme");

    struct credentials credentials =
        credentials_split(arena_copy(arena, str_from(text, 2)).ptr, PARAMETER_LETTERS);
    str_cut(str_of(credentials.rest), '?', &place, &parameters);
    str_cut(place, '/', &host, &database);
    *address = (struct my_address){
        .texts = { [MY_USER] = decode(arena, credentials.user),
                   [MY_PASSWORD] = decode(arena, credentials.password),
                   [MY_DATABASE] = database.len ? decode(arena, database) : NULL },
        .connect_timeout_s = DEFAULT_CONNECT_TIMEOUT_S,
        .policy = policy,
    };
    if (!read_parameters(arena, parameters, address, err) || !read_host(arena, host, address, err))
        return false;
    address->tls = settle_tls(address);
    if (!address->texts[MY_USER][0])
        return malformed(err, "names no user");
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
