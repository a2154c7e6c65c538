#include "agent/db/postgres/confine.h"

#include "agent/net/address_policy.h"

#define NO_FILE "/dev/null/none"
#define SYSTEM_ROOTS "/etc/ssl/certs/ca-certificates.crt"

static const char harmless[] =
    " host port user password dbname sslmode channel_binding connect_timeout application_name"
    " options target_session_attrs keepalives keepalives_idle keepalives_interval keepalives_count"
    " tcp_user_timeout ";

static bool check_option(const PQconninfoOption *option, struct err *err)
{
    struct str keyword = str_of(option->keyword);

    if (str_in_list(harmless, keyword) ||
        (str_is(keyword, "sslrootcert") && str_is(str_of(option->val), "system")))
        return true;
    err_set(err, ERR_FORBIDDEN, "the parameter %s is not allowed in a connection entered here",
            option->keyword);
    return err_hint(err, "Remove it, or ask whoever runs Assay to put the source in assay.yaml.");
}

/* libpq's own value for each option that a variable or a service file has set. */
static const char *built_in_defaults(struct arena *arena)
{
    PQconninfoOption *defaults = PQconndefaults();
    struct str text = STR("password=''");

    for (const PQconninfoOption *option = defaults; option && option->keyword; option++) {
        if (option->val && !str_is(str_of(option->keyword), "service"))
            text = arena_printf(arena, "%s %s='%s'", text.ptr, option->keyword,
                                option->compiled ? option->compiled : "");
    }
    PQconninfoFree(defaults);
    return text.ptr;
}

static const char *public_roots(void)
{
    const char *bundle = getenv("SSL_CERT_FILE");

    return bundle && bundle[0] ? bundle : SYSTEM_ROOTS;
}

bool pg_confine(struct arena *arena, const PQconninfoOption *given, struct pg_address *address,
                struct err *err)
{
    bool has_user = false, verifies = false, has_mode = false;

    for (; given->keyword; given++) {
        struct str keyword = str_of(given->keyword), value = str_of(given->val);

        if (given->val && !check_option(given, err))
            return false;
        has_user |= value.len && str_is(keyword, "user");
        has_mode |= value.len && str_is(keyword, "sslmode");
        verifies |= str_is(keyword, "sslmode") ? str_starts(value, STR("verify"))
                                               : value.len && str_is(keyword, "sslrootcert");
    }
    if (!has_user) {
        err_set(err, ERR_INVALID, "the URL names no user");
        return err_hint(err, "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE.");
    }
    for (size_t i = 0; i < address->host_count; i++) {
        if (!address_policy_check_host(address->policy, address->hosts[i].name, err))
            return false;
    }

    const struct pg_option own[] = {
        { "passfile", NO_FILE },
        { "sslcert", NO_FILE },
        { "sslkey", NO_FILE },
        { "sslrootcert", verifies ? public_roots() : NO_FILE },
        { "sslmode", verifies && !has_mode ? "verify-full" : "" },
        { "gssencmode", "disable" },
        /* A server may still ask for Kerberos, but no ticket exists for this service. */
        { "krbsrvname", "assay-none" },
    };
    /* Only a connection string can set an option to nothing, and it must come first. */
    struct pg_option *options =
        ARENA_NEW(arena, struct pg_option, 1 + address->option_count + ARRAY_LEN(own));
    options[0] = (struct pg_option){ "dbname", built_in_defaults(arena) };
    memcpy(options + 1, address->options, address->option_count * sizeof(*options));
    memcpy(options + 1 + address->option_count, own, sizeof(own));
    address->options = options;
    address->option_count += 1 + ARRAY_LEN(own);
    return true;
}
