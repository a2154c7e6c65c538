#include "agent/net/address_policy.h"

#include <ctype.h>
#include <stdatomic.h>

#include "agent/net/url.h"

struct address_policy {
    struct address_range *ranges;
    size_t range_count;
    struct str *names; /* One that starts with a dot stands for every name that ends so. */
    size_t name_count;
    struct arena arena;
    atomic_uint shares; /* Beyond the first. */
};

static struct str without_root(struct str name)
{
    return str_ends(name, STR(".")) ? str_slice(name, 0, name.len - 1) : name;
}

/* The last label starts with a letter, so that a mistyped address is not taken for a name. */
static bool is_host_name(struct str name)
{
    struct str label = { 0 };

    while (str_next(&name, '.', &label)) {
        if (!label.len)
            return false;
        for (size_t i = 0; i < label.len; i++) {
            if (!isalnum((unsigned char)label.ptr[i]) && !strchr("-_", label.ptr[i]))
                return false;
        }
    }
    return label.len && isalpha((unsigned char)label.ptr[0]);
}

static bool add_entry(struct address_policy *policy, struct str entry)
{
    struct arena *arena = &policy->arena;
    struct address_range range;
    size_t star = str_starts(entry, STR("*."));

    if (address_range_parse(entry, &range))
        *ARENA_PUSH(arena, policy->ranges, policy->range_count) = range;
    else if (is_host_name(str_from(entry, 2 * star)))
        *ARENA_PUSH(arena, policy->names, policy->name_count) =
            arena_copy(arena, without_root(str_from(entry, star)));
    else
        return false;
    return true;
}

struct address_policy *address_policy_new(const char *allowed, struct err *err)
{
    struct address_policy *policy = NEW(struct address_policy);
    struct str rest = str_of(allowed), entry;

    for (unsigned number = 1; str_next(&rest, ',', &entry); number++) {
        entry = str_trim(entry);
        if (!entry.len || add_entry(policy, entry))
            continue;
        /* Not quoted, since a URL put here by mistake may hold a password. */
        err_set(err, ERR_INVALID,
                "entry %u of ASSAY_ALLOWED_HOSTS is not an address, a range or a host name",
                number);
        err_hint(err, "Write a list such as 10.0.0.0/8, db.internal, *.corp.example, with no "
                      "scheme or port.");
        address_policy_free(policy);
        return NULL;
    }
    return policy;
}

struct address_policy *address_policy_share(const struct address_policy *policy)
{
    struct address_policy *shared = (struct address_policy *)policy;

    if (shared)
        shared->shares++;
    return shared;
}

void address_policy_free(struct address_policy *policy)
{
    if (!policy || policy->shares--)
        return;
    arena_free(&policy->arena);
    free(policy);
}

static bool lists_name(const struct address_policy *policy, struct str host)
{
    host = without_root(host);
    for (size_t i = 0; i < policy->name_count; i++) {
        struct str name = policy->names[i];
        bool by_ending = name.ptr[0] == '.' && host.len > name.len;

        if (str_eq_nocase(by_ending ? str_from(host, host.len - name.len) : host, name))
            return true;
    }
    return false;
}

static bool lists_address(const struct address_policy *policy, const struct sockaddr *address,
                          bool by_itself)
{
    for (size_t i = 0; i < policy->range_count; i++) {
        const struct address_range *range = &policy->ranges[i];

        if ((!by_itself || range->bits == 128) && address_range_holds(range, address))
            return true;
    }
    return false;
}

bool address_policy_check(const struct address_policy *policy, const char *host,
                          const struct sockaddr *address, struct err *err)
{
    enum address_class class = address_classify(address);
    bool is_metadata = class == ADDRESS_METADATA;

    if (class == ADDRESS_PUBLIC || lists_address(policy, address, is_metadata) ||
        (!is_metadata && lists_name(policy, str_of(host))))
        return true;
    err_set(err, ERR_FORBIDDEN, "the host \"%s\" is not allowed, because it leads to %s", host,
            address_class_phrase(class));
    return err_hint(err, is_metadata ? "Use another host."
                                     : "Use a public host, or ask whoever runs Assay to add this "
                                       "one to ASSAY_ALLOWED_HOSTS.");
}

bool address_policy_check_host(const struct address_policy *policy, const char *host,
                               struct err *err)
{
    struct sockaddr_in6 address;

    if (!host[0] || strchr("/@", host[0])) {
        err_set(err, ERR_FORBIDDEN, "a host is needed, since local sockets are not allowed here");
        return err_hint(err, "Give the server's name or address.");
    }
    return !address_parse(str_of(host), &address) ||
           address_policy_check(policy, host, (const struct sockaddr *)&address, err);
}

static bool check_parts(const struct address_policy *policy, const struct url *url, struct err *err)
{
    if (!str_is(url->scheme, "https")) {
        err_set(err, ERR_FORBIDDEN, "the URL is not allowed, because it does not use HTTPS");
        return err_hint(err, "Give the server's https address.");
    }
    if (url->user.len || url->password.len) {
        err_set(err, ERR_FORBIDDEN, "the URL is not allowed, because it holds credentials");
        return err_hint(err, "Remove the part before the @, and give the token separately.");
    }
    return address_policy_check_host(policy, url->host.ptr, err);
}

bool address_policy_check_url(const struct address_policy *policy, const char *text,
                              struct err *err)
{
    struct arena arena = { 0 };
    struct url url;
    bool ok = false;

    if (url_parse(&arena, text, &url)) {
        ok = check_parts(policy, &url, err);
    } else {
        err_set(err, ERR_INVALID, "the URL is malformed");
        err_hint(err, "Write it as https://HOST/PATH.");
    }
    arena_free(&arena);
    return ok;
}
