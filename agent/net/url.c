#include "agent/net/url.h"

#include <curl/curl.h>

static struct str take_part(struct arena *arena, CURLU *parsed, CURLUPart which, unsigned flags)
{
    char *text = NULL;

    curl_url_get(parsed, which, &text, flags);
    struct str part = arena_copy(arena, str_of(text));
    curl_free(text);
    return part;
}

bool url_parse(struct arena *arena, const char *text, struct url *url)
{
    CURLU *parsed = curl_url();
    bool ok = curl_url_set(parsed, CURLUPART_URL, text, 0) == CURLUE_OK;

    *url = (struct url){
        .scheme = take_part(arena, parsed, CURLUPART_SCHEME, 0),
        .user = take_part(arena, parsed, CURLUPART_USER, 0),
        .password = take_part(arena, parsed, CURLUPART_PASSWORD, 0),
        .plain_password = take_part(arena, parsed, CURLUPART_PASSWORD, CURLU_URLDECODE),
        .host = take_part(arena, parsed, CURLUPART_HOST, 0),
        .port = take_part(arena, parsed, CURLUPART_PORT, 0),
        .path = take_part(arena, parsed, CURLUPART_PATH, 0),
        .query = take_part(arena, parsed, CURLUPART_QUERY, 0),
    };
    curl_url_cleanup(parsed);
    /* An @ further on is the end of a password whose /, ? or # was not escaped, and whose start
     * has been taken for the host and port. */
    if (!url->user.len && url->port.len && strchr(text, '@'))
        return false;
    return ok && (str_is(url->scheme, "http") || str_is(url->scheme, "https"));
}

static struct str address(struct arena *arena, const struct url *url, const char *credentials)
{
    return arena_printf(arena, "%s://%s%s%s%s%.*s", url->scheme.ptr, credentials, url->host.ptr,
                        url->port.len ? ":" : "", url->port.ptr, STR_ARG(url->path));
}

struct str url_whole(struct arena *arena, const struct url *url)
{
    const char *credentials = "";

    if (url->user.len || url->password.len)
        credentials = arena_printf(arena, "%s:%s@", url->user.ptr, url->password.ptr).ptr;
    return arena_printf(arena, "%s%s%s", address(arena, url, credentials).ptr,
                        url->query.len ? "?" : "", url->query.ptr);
}

struct str url_shown(struct arena *arena, const struct url *url)
{
    return address(arena, url, "");
}
