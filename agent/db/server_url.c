#include "agent/db/server_url.h"

#include <ctype.h>

#define MAX_CONNECT_TIMEOUT_S 3600
#define PASSWORD_NAMES " password passwd pwd sslpassword "

bool server_url_reject(const struct server_url *url, const char *fault, struct err *err)
{
    err_set(err, ERR_INVALID, "DATABASE_URL %s", fault);
    return err_hint(err,
                    "Write %s://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE&NAME=VALUE, and "
                    "percent-encode special characters in the password (? as %%3F, & as %%26, @ "
                    "as %%40).",
                    url->scheme);
}

/* Whether the text starts with a mark and "password=", as any client spells that. */
static bool gives_password(const char *text)
{
    if (!strchr("?&; ", text[0]))
        return false;

    struct str name = { text + 1, strcspn(text + 1, "?&; =") };
    return name.ptr[name.len] == '=' && str_in_list_nocase(PASSWORD_NAMES, name);
}

/* Any other question mark belongs to the password. */
static bool starts_parameters(const char *text, const char *letters)
{
    size_t name_len = text[0] == '?' ? strspn(text + 1, letters) : 0;

    return (name_len && text[1 + name_len] == '=') || gives_password(text);
}

/* It would be taken for part of a name, and so be shown. */
static bool has_stray_password(const char *rest)
{
    const char *parameters = strchrnul(rest, '?');

    for (const char *at = rest; *at; at++) {
        if (gives_password(at) && at != parameters && (at < parameters || *at != '&'))
            return true;
    }
    return false;
}

bool server_url_split(struct arena *arena, struct str text, struct server_url *url, struct err *err)
{
    if (!str_starts(text, STR("//")))
        return server_url_reject(url, "lacks the // after its scheme", err);

    const char *start = url->rest = arena_copy(arena, str_from(text, 2)).ptr;
    for (const char *at = start; *at && !starts_parameters(at, url->parameter_letters); at++) {
        if (*at == '@')
            url->rest = at + 1;
    }
    if (url->rest != start)
        str_cut((struct str){ start, (size_t)(url->rest - 1 - start) }, ':', &url->user,
                &url->password);
    return !has_stray_password(url->rest) ||
           server_url_reject(url, "has a password that is not a parameter of its own", err);
}

bool server_url_may_quote(const struct server_url *url)
{
    for (const char *at = url->rest; *at; at++) {
        if (*at == '@' || gives_password(at))
            return false;
    }
    return true;
}

bool server_url_is_encoded(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '%' && (i + 2 >= text.len || !isxdigit((unsigned char)text.ptr[i + 1]) ||
                                   !isxdigit((unsigned char)text.ptr[i + 2])))
            return false;
    }
    return true;
}

bool server_url_read_port(const struct server_url *url, struct str text, unsigned *port,
                          struct err *err)
{
    uint64_t number;

    if (!text.len)
        return true;
    if (!str_to_u64(text, &number) || number == 0 || number > UINT16_MAX)
        return server_url_reject(url, "has a port that is not a number from 1 to 65535", err);
    *port = (unsigned)number;
    return true;
}

bool server_url_read_timeout(struct str text, unsigned *seconds, struct err *err)
{
    uint64_t number = 0;

    if (text.len && !str_to_u64(text, &number))
        return err_set(err, ERR_INVALID, "connect_timeout must be a whole number of seconds");
    *seconds =
        number ? (unsigned)min_size(number, MAX_CONNECT_TIMEOUT_S) : SERVER_URL_CONNECT_TIMEOUT_S;
    return true;
}
