#include "agent/db/postgres/dial.h"

#include "agent/db/postgres/errors.h"
#include "agent/db/watch.h"
#include "agent/net/address_policy.h"

/* Apart from the dial, since a look-up that has begun cannot be stopped. */
struct lookup {
    uv_getaddrinfo_t request;
    struct pg_dial *dial; /* NULL once nobody waits for it. */
};

struct pg_dial {
    uv_loop_t *loop;
    const struct pg_address *address;
    size_t hosts_tried; /* With prefer-standby, the list is gone through twice. */
    const struct pg_host *host;
    struct lookup *lookup;
    struct addrinfo *ips;
    const struct addrinfo *next_ip;
    PGconn *conn;
    uv_poll_t *watch;
    struct timer *timer;
    struct err err;
    bool server_answered; /* Its error says more than any later "connection refused". */
    pg_dial_cb done;
    void *ctx;
};

static void try_next(struct pg_dial *dial);

static void end_attempt(struct pg_dial *dial)
{
    if (dial->lookup) {
        dial->lookup->dial = NULL;
        uv_cancel((uv_req_t *)&dial->lookup->request);
        dial->lookup = NULL;
    }
    watch_free(&dial->watch);
    PQfinish(dial->conn);
    dial->conn = NULL;
}

void pg_dial_free(struct pg_dial *dial)
{
    if (!dial)
        return;
    end_attempt(dial);
    uv_freeaddrinfo(dial->ips);
    timer_free(dial->timer);
    free(dial);
}

static void finish(struct pg_dial *dial)
{
    PGconn *conn = dial->conn;

    dial->conn = NULL;
    dial->done(dial->ctx, conn, conn ? NULL : &dial->err);
    pg_dial_free(dial);
}

/* Goes on from the timer, so that a long list of failures does not recurse. */
static void fail_attempt(struct pg_dial *dial, const struct err *err, bool server_answered)
{
    if (!dial->server_answered)
        dial->err = *err;
    dial->server_answered |= server_answered;
    end_attempt(dial);
    timer_start(dial->timer, 0);
}

static void fail_connection(struct pg_dial *dial)
{
    struct err err;
    bool server_answered = pg_explain_connect(dial->conn, &err);

    fail_attempt(dial, &err, server_answered);
}

static void on_socket(uv_poll_t *watch, int status, int events)
{
    struct pg_dial *dial = watch->data;

    (void)status; /* libpq reads the socket's error itself. */
    (void)events;
    /* Any step may close the socket and open another, even under the same number. */
    watch_free(&dial->watch);

    PostgresPollingStatusType next = PQconnectPoll(dial->conn);
    if (next == PGRES_POLLING_OK)
        finish(dial);
    else if (next == PGRES_POLLING_FAILED)
        fail_connection(dial);
    else
        dial->watch =
            watch_new(dial->loop, PQsocket(dial->conn),
                      next == PGRES_POLLING_READING ? UV_READABLE : UV_WRITABLE, on_socket, dial);
}

static PGconn *start_connection(const struct pg_dial *dial, const char *ip)
{
    const struct pg_address *address = dial->address;
    const char *wanted = dial->hosts_tried <= address->host_count ? "standby" : "any";
    const struct pg_option own[] = {
        { "host", dial->host->name },
        { "hostaddr", ip },
        { "port", dial->host->port },
        { "target_session_attrs", address->prefer_standby ? wanted : "" },
    };
    size_t count = address->option_count + ARRAY_LEN(own);
    struct arena arena = { 0 };
    const char **keywords = ARENA_NEW(&arena, const char *, count + 1);
    const char **values = ARENA_NEW(&arena, const char *, count + 1);

    for (size_t i = 0; i < count; i++) {
        const struct pg_option *option =
            i < address->option_count ? &address->options[i] : &own[i - address->option_count];

        keywords[i] = option->keyword;
        values[i] = option->value;
    }
    /* Under a policy, the first option is a connection string. */
    PGconn *conn = PQconnectStartParams(keywords, values, address->policy != NULL);
    arena_free(&arena);
    return conn;
}

static void ignore_notice(void *ctx, const PGresult *notice)
{
    (void)ctx;
    (void)notice;
}

static void connect_to(struct pg_dial *dial, const char *ip)
{
    dial->conn = start_connection(dial, ip);
    if (PQstatus(dial->conn) == CONNECTION_BAD) {
        fail_connection(dial);
        return;
    }
    PQsetNoticeReceiver(dial->conn, ignore_notice, NULL);
    /* The only way to learn the SQLSTATE of a failed login. */
    PQsetErrorVerbosity(dial->conn, PQERRORS_VERBOSE);
    dial->watch = watch_new(dial->loop, PQsocket(dial->conn), UV_WRITABLE, on_socket, dial);
}

static void fail_lookup(struct pg_dial *dial, int status)
{
    struct err err;

    err_set(&err, ERR_UNAVAILABLE, "cannot find the database host \"%s\": %s", dial->host->name,
            uv_strerror(status));
    err_hint(&err, "Check the host name in DATABASE_URL.");
    fail_attempt(dial, &err, false);
}

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *ips)
{
    struct lookup *lookup = CONTAINER_OF(request, struct lookup, request);
    struct pg_dial *dial = lookup->dial;

    free(lookup);
    if (!dial) {
        uv_freeaddrinfo(ips);
        return;
    }
    dial->lookup = NULL;
    uv_freeaddrinfo(dial->ips);
    dial->next_ip = dial->ips = ips;
    if (status < 0)
        fail_lookup(dial, status);
    else
        try_next(dial);
}

static void resolve(struct pg_dial *dial)
{
    struct lookup *lookup = NEW(struct lookup);
    int status = uv_getaddrinfo(dial->loop, &lookup->request, on_resolved, dial->host->name, NULL,
                                &(struct addrinfo){ .ai_socktype = SOCK_STREAM });

    if (status < 0) {
        free(lookup);
        fail_lookup(dial, status);
        return;
    }
    lookup->dial = dial;
    dial->lookup = lookup;
}

static bool needs_lookup(const struct pg_host *host)
{
    return !host->ip[0] && host->name[0] && !strchr("/@", host->name[0]);
}

static void try_next(struct pg_dial *dial)
{
    const struct pg_address *address = dial->address;

    timer_start(dial->timer, (uint64_t)address->connect_timeout_s * 1000);
    if (dial->next_ip) {
        const struct addrinfo *found = dial->next_ip;
        char ip[NI_MAXHOST] = "";
        struct err err;

        getnameinfo(found->ai_addr, found->ai_addrlen, ip, sizeof(ip), NULL, 0, NI_NUMERICHOST);
        dial->next_ip = found->ai_next;
        if (!address->policy ||
            address_policy_check(address->policy, dial->host->name, found->ai_addr, &err))
            connect_to(dial, ip);
        else
            fail_attempt(dial, &err, false);
    } else if (dial->hosts_tried < address->host_count * (address->prefer_standby ? 2 : 1)) {
        dial->host = &address->hosts[dial->hosts_tried++ % address->host_count];
        if (needs_lookup(dial->host))
            resolve(dial);
        else
            connect_to(dial, dial->host->ip);
    } else {
        finish(dial);
    }
}

static void on_timer(void *ctx)
{
    struct pg_dial *dial = ctx;
    struct err err;

    if (dial->lookup) {
        fail_lookup(dial, UV_ETIMEDOUT);
    } else if (dial->conn) {
        err_set(&err, ERR_UNAVAILABLE, "PostgreSQL at %s port %s did not answer within %u s",
                PQhost(dial->conn), PQport(dial->conn), dial->address->connect_timeout_s);
        err_hint(&err, "Check the host and port in DATABASE_URL, and any firewall on the way.");
        fail_attempt(dial, &err, false);
    } else {
        try_next(dial);
    }
}

struct pg_dial *pg_dial_start(uv_loop_t *loop, const struct pg_address *address, pg_dial_cb done,
                              void *ctx)
{
    struct pg_dial *dial = NEW(struct pg_dial);

    *dial = (struct pg_dial){ .loop = loop, .address = address, .done = done, .ctx = ctx };
    dial->timer = timer_new(loop, on_timer, dial);
    timer_start(dial->timer, 0);
    return dial;
}
