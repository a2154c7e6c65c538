#include "web/api/proxies.h"

#include "agent/net/address_class.h"
#include "web/http/authority.h"

#define IPV4_BITS_FROM 96

struct proxies {
    struct address_range *ranges;
    size_t count;
    const char *user_header;
    struct arena arena;
};

static bool holds_everyone(const struct address_range *range)
{
    return range->bits == 0 ||
           (range->bits <= IPV4_BITS_FROM && IN6_IS_ADDR_V4MAPPED(&range->start));
}

static bool add_range(struct proxies *proxies, struct str text, struct err *err)
{
    struct address_range *range = ARENA_PUSH(&proxies->arena, proxies->ranges, proxies->count);

    if (!address_range_parse(text, range))
        err_set(err, ERR_INVALID, "ASSAY_TRUSTED_PROXIES holds \"%.*s\", which is no address",
                STR_ARG(text));
    else if (holds_everyone(range))
        err_set(err, ERR_INVALID, "ASSAY_TRUSTED_PROXIES holds %.*s, which trusts every client",
                STR_ARG(text));
    else
        return true;
    return err_hint(err, "List the proxies' addresses or ranges, like 127.0.0.1,10.1.0.0/16.");
}

struct proxies *proxies_new(const char *ranges, const char *user_header, struct err *err)
{
    struct proxies *proxies = NEW(struct proxies);
    struct str rest = str_of(ranges), text;
    bool ok = true;

    proxies->user_header = user_header;
    while (ok && str_next(&rest, ',', &text))
        ok = !str_trim(text).len || add_range(proxies, str_trim(text), err);
    if (ok && user_header && !proxies->count) {
        err_set(err, ERR_INVALID, "ASSAY_PROXY_USER_HEADER is set, but no proxy is trusted");
        ok = err_hint(err, "Set ASSAY_TRUSTED_PROXIES to the proxy's address.");
    }
    if (ok)
        return proxies;
    proxies_free(proxies);
    return NULL;
}

void proxies_free(struct proxies *proxies)
{
    if (proxies)
        arena_free(&proxies->arena);
    free(proxies);
}

static bool is_trusted(const struct proxies *proxies, const struct sockaddr *address)
{
    for (size_t i = 0; i < proxies->count; i++) {
        if (address_range_holds(&proxies->ranges[i], address))
            return true;
    }
    return false;
}

/* Each proxy appends the address that it saw, so only the list's end is believed: as far back as
 * the first hop that is not a trusted proxy. */
static void follow_hops(const struct proxies *proxies, struct str hops, struct sockaddr_in6 *client)
{
    while (hops.len && is_trusted(proxies, (const struct sockaddr *)client)) {
        const char *comma = memrchr(hops.ptr, ',', hops.len);
        size_t before = comma ? (size_t)(comma - hops.ptr) : 0;
        struct sockaddr_in6 hop;

        if (!address_parse(http_without_port(str_trim(str_from(hops, before + !!comma))), &hop))
            return;
        *client = hop;
        hops.len = before;
    }
}

struct str proxies_client_address(const struct proxies *proxies, struct http_exchange *http)
{
    struct sockaddr_in6 client = *(const struct sockaddr_in6 *)http_peer(http);
    unsigned char *bytes = client.sin6_addr.s6_addr;
    char text[INET6_ADDRSTRLEN] = "";
    struct buf hops = { 0 };

    for (size_t i = 0; i < http->header_count; i++) {
        if (str_is_nocase(http->headers[i].name, "x-forwarded-for"))
            buf_printf(&hops, ",%.*s", STR_ARG(http->headers[i].value));
    }
    follow_hops(proxies, buf_str(&hops), &client);
    buf_free(&hops);

    bool is_network = client.sin6_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(&client.sin6_addr);
    if (is_network)
        memset(bytes + 8, 0, 8);
    if (is_network || client.sin6_family == AF_INET)
        uv_ip_name((const struct sockaddr *)&client, text, sizeof(text));
    else
        uv_inet_ntop(AF_INET, bytes + IPV4_BITS_FROM / 8, text, sizeof(text));
    return arena_printf(&http->arena, "%s%s", text, is_network ? "/64" : "");
}

bool proxies_user(const struct proxies *proxies, const struct http_exchange *http, struct str *name,
                  struct err *err)
{
    *name = (struct str){ 0 };
    if (!proxies->user_header || !is_trusted(proxies, http_peer(http)))
        return true;
    for (size_t i = 0; i < http->header_count; i++) {
        if (!str_is_nocase(http->headers[i].name, proxies->user_header))
            continue;
        if (name->ptr || str_contains(http->headers[i].value, STR(","))) {
            err_set(err, ERR_INVALID, "the request's %s names more than one user",
                    proxies->user_header);
            return err_hint(err, "Have the proxy replace that header, and not add to it.");
        }
        *name = http->headers[i].value;
    }
    return true;
}
