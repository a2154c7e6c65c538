/* Look-ups in a request's headers, cookies and query. */
#include <ctype.h>

#include "web/http/exchange.h"

struct str http_header(const struct http_exchange *exchange, const char *name)
{
    for (size_t i = 0; i < exchange->header_count; i++) {
        if (str_is_nocase(exchange->headers[i].name, name))
            return exchange->headers[i].value;
    }
    return (struct str){ 0 };
}

static struct str find_pair(struct str pairs, char separator, const char *name)
{
    struct str pair, key, value;

    while (str_next(&pairs, separator, &pair)) {
        str_cut(str_trim(pair), '=', &key, &value);
        if (str_is(key, name))
            return value;
    }
    return (struct str){ 0 };
}

struct str http_cookie(const struct http_exchange *exchange, const char *name)
{
    struct str value = { 0 };

    /* HTTP/2 may send each cookie as a header of its own, and not every proxy joins them. */
    for (size_t i = 0; !value.ptr && i < exchange->header_count; i++) {
        if (str_is_nocase(exchange->headers[i].name, "cookie"))
            value = find_pair(exchange->headers[i].value, ';', name);
    }
    return value;
}

static struct str decode(struct arena *arena, struct str encoded, char plus)
{
    char *bytes = arena_alloc(arena, encoded.len + 1);
    size_t length = 0;

    for (size_t at = 0; at < encoded.len; at++) {
        const char *next = encoded.ptr + at;

        if (*next == '%' && at + 2 < encoded.len && isxdigit((unsigned char)next[1]) &&
            isxdigit((unsigned char)next[2])) {
            bytes[length++] = (char)strtol((char[]){ next[1], next[2], '\0' }, NULL, 16);
            at += 2;
        } else {
            bytes[length++] = (char)(*next == '+' ? plus : *next);
        }
    }
    return (struct str){ bytes, length };
}

struct str http_decode(struct arena *arena, struct str encoded)
{
    return decode(arena, encoded, '+');
}

struct str http_query(struct http_exchange *exchange, const char *name)
{
    struct str value = find_pair(exchange->query, '&', name);

    return value.ptr ? decode(&exchange->arena, value, ' ') : value;
}
