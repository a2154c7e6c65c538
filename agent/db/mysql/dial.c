#include "agent/db/mysql/dial.h"

#include <errmsg.h>
#include <errno.h>
#include <fcntl.h>
#include <mysqld_error.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/db/hex.h"
#include "agent/db/mysql/errors.h"
#include "agent/net/address_policy.h"

#define KILL_PATIENCE_MS 3000
/* How long one of a name's addresses may keep the next waiting. */
#define ADDRESS_PATIENCE_MS 3000
#define KNOWN_BY_BYTES 256
#define FOREVER (-1)
#define SYSTEM_AUTHORITIES "/etc/ssl/certs"
/* The connector runs on a stack of its own, and OpenSSL with it. */
#define CONNECTOR_STACK (256 * KIB)
/* These never send the password itself. */
#define SAFE_LOGINS \
    "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec"

struct my_dial {
    /* The loop's own. */
    uv_async_t over;
    uv_thread_t thread;
    bool has_thread;
    struct timer *timer;
    my_dial_cb done; /* NULL once nobody waits. */
    void *ctx;

    /* Fixed before the thread starts. */
    struct arena arena;
    struct my_address address;
    const char *only_ip; /* NULL to resolve the host. */
    /* If all that it is for is to end another session: run the second unless the first finds a row.
     */
    struct str find_stranger, kill;

    /* The thread's own until it ends, but for these two and the connection's descriptor. */
    uv_mutex_t lock;
    bool stopped;
    struct my_connection connection;
    struct err err;
};

void my_connection_close(struct my_connection *connection)
{
    /* A farewell that cannot be written at once is not worth a wait. */
    fcntl(connection->fd, F_SETFL, O_NONBLOCK);
    mysql_close(connection->mysql);
    if (connection->fd >= 0)
        close(connection->fd);
    connection->mysql = NULL;
    connection->fd = -1;
}

/* Shutting the socket down ends whatever wait the thread is in. */
static void stop(struct my_dial *dial)
{
    uv_mutex_lock(&dial->lock);
    dial->stopped = true;
    shutdown(dial->connection.fd, SHUT_RDWR);
    uv_mutex_unlock(&dial->lock);
}

static void share_socket(struct my_dial *dial)
{
    int fd = mysql_get_socket(dial->connection.mysql);

    fcntl(fd, F_SETFD, FD_CLOEXEC);
    uv_mutex_lock(&dial->lock);
    dial->connection.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (dial->stopped || dial->connection.fd < 0)
        shutdown(fd, SHUT_RDWR);
    uv_mutex_unlock(&dial->lock);
}

static void hang_up(struct my_dial *dial)
{
    uv_mutex_lock(&dial->lock);
    my_connection_close(&dial->connection);
    uv_mutex_unlock(&dial->lock);
}

/* Gives what the connector's _cont calls take. */
static int await(MYSQL *mysql, int wanted, int patience_ms)
{
    struct pollfd socket = { mysql_get_socket(mysql),
                             wanted & MYSQL_WAIT_WRITE ? POLLOUT : POLLIN };
    int count;

    do
        count = poll(&socket, 1, patience_ms);
    while (count < 0 && errno == EINTR);
    if (count == 0)
        shutdown(socket.fd, SHUT_RDWR);
    return wanted & (MYSQL_WAIT_READ | MYSQL_WAIT_WRITE);
}

/* Unless it checks names, the connector logs in without TLS where the server offers none. So the
 * server's greeting is read here first, and left in the socket. */
static bool greeting_lacks_tls(MYSQL *mysql)
{
    /* A header, the protocol, a version that ends in NUL, an id, a salt, a filler and the flags. */
    enum {
        PROTOCOL_AT = 4,
        ERROR_MARK = 0xFF,
        FLAGS_AFTER_VERSION = 1 + 4 + 8 + 1
    };
    unsigned char greeting[512] = { 0 };

    await(mysql, MYSQL_WAIT_READ, FOREVER);
    if (recv(mysql_get_socket(mysql), greeting, sizeof(greeting) / 2, MSG_PEEK | MSG_DONTWAIT) <=
            0 ||
        greeting[PROTOCOL_AT] == ERROR_MARK)
        return false;

    const unsigned char *flags =
        (unsigned char *)strchr((char *)greeting + PROTOCOL_AT + 1, '\0') + FLAGS_AFTER_VERSION;
    return !((flags[0] | flags[1] << 8) & CLIENT_SSL);
}

/* From 3.4, the connector checks no name at 127.0.0.1 or ::1, and unless it is given authorities,
 * logs in to a server whose certificate none has signed. */
static bool connector_is_lenient(void)
{
    return mysql_get_client_version() >= 30400;
}

static bool can_verify(const struct my_address *address, struct err *err)
{
    const char *host = address->texts[MY_HOST];

    if (address->tls != MY_TLS_VERIFY_IDENTITY || address->texts[MY_SOCKET] ||
        !connector_is_lenient() || (strcmp(host, "127.0.0.1") != 0 && strcmp(host, "::1") != 0))
        return true;
    err_set(err, ERR_UNAVAILABLE,
            "MariaDB Connector/C %s cannot check that a certificate is for %s",
            mysql_get_client_info(), host);
    return err_hint(err, "Write the name that the certificate is for, such as localhost, or use "
                         "ssl-mode=VERIFY_CA with ssl-ca.");
}

static MYSQL *configure(const struct my_address *address, enum my_tls tls)
{
    const char *const *texts = address->texts;
    const char *ca = texts[MY_CA], *ca_folder = texts[MY_CA_FOLDER];
    MYSQL *mysql = mysql_init(NULL);

    if (!mysql || mysql_options(mysql, MYSQL_OPT_NONBLOCK, &(size_t){ CONNECTOR_STACK }))
        abort();
    mysql_options(mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options(mysql, MYSQL_OPT_LOCAL_INFILE, &(unsigned){ 0 });
    mysql_options(mysql, MYSQL_OPT_PROTOCOL,
                  &(unsigned){ texts[MY_SOCKET] ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP });
    mysql_options4(mysql, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "assay");
    mysql_options(mysql, MARIADB_OPT_RESTRICTED_AUTH,
                  tls >= MY_TLS_REQUIRED ? SAFE_LOGINS ",mysql_clear_password" : SAFE_LOGINS);
    if (tls == MY_TLS_VERIFY_IDENTITY && !ca && !ca_folder && connector_is_lenient()) {
        const char *bundle = getenv("SSL_CERT_FILE");

        ca = str_of(bundle).len ? bundle : NULL;
        ca_folder = SYSTEM_AUTHORITIES;
    }
    if (tls != MY_TLS_DISABLED)
        mysql_ssl_set(mysql, texts[MY_KEY], texts[MY_CERTIFICATE], ca, ca_folder, NULL);
    mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &(bool){ tls != MY_TLS_DISABLED });
    mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
                  &(bool){ tls == MY_TLS_VERIFY_IDENTITY });
    return mysql;
}

/* Gives 0, or the connector's error number. */
static unsigned log_in(struct my_dial *dial, enum my_tls tls, int patience_ms)
{
    const struct my_address *address = &dial->address;
    const char *const *texts = address->texts;
    MYSQL *mysql = dial->connection.mysql = configure(address, tls), *connected = NULL;
    bool lacks_tls = false;
    char host[NI_MAXHOST];

    snprintf(host, sizeof(host), "%s", texts[MY_SOCKET] ? "localhost" : dial->connection.ip);
    int wanted =
        mysql_real_connect_start(&connected, mysql, host, texts[MY_USER], texts[MY_PASSWORD],
                                 texts[MY_DATABASE], address->port, texts[MY_SOCKET], 0);
    if (wanted || connected)
        share_socket(dial);
    if (wanted && !texts[MY_SOCKET]) {
        /* The connector takes one string for both the address and the name in the certificate. It
         * has now begun to connect to the first, and has yet to read the second. */
        snprintf(host, sizeof(host), "%s", texts[MY_HOST]);
        await(mysql, wanted, patience_ms);
        lacks_tls = tls >= MY_TLS_REQUIRED && greeting_lacks_tls(mysql);
        if (lacks_tls)
            shutdown(mysql_get_socket(mysql), SHUT_RDWR);
    }
    while (wanted)
        wanted = mysql_real_connect_cont(&connected, mysql, await(mysql, wanted, FOREVER));
    if (connected)
        return 0;

    unsigned number = lacks_tls ? CR_SSL_CONNECTION_ERROR : mysql_errno(mysql);
    my_explain_connect(address, number,
                       lacks_tls ? "the server does not offer TLS" : mysql_error(mysql),
                       &dial->err);
    hang_up(dial);
    return number;
}

static bool is_local(const struct my_dial *dial)
{
    struct str ip = str_of(dial->connection.ip);

    return !ip.len || str_starts(ip, STR("127.")) || str_is(ip, "::1");
}

/* False if another of the host's addresses is worth a try. */
static bool reach(struct my_dial *dial, int patience_ms)
{
    if (!can_verify(&dial->address, &dial->err))
        return true;

    bool plain_first = dial->address.tls == MY_TLS_UNSAID && is_local(dial);
    unsigned number = log_in(dial, plain_first ? MY_TLS_DISABLED : dial->address.tls, patience_ms);

    if (plain_first && (number == ER_ACCESS_DENIED_ERROR || number == MY_ER_TLS_REQUIRED))
        number = log_in(dial, MY_TLS_PREFERRED, patience_ms);
    return number != CR_CONNECTION_ERROR && number != CR_CONN_HOST_ERROR &&
           number != CR_SERVER_LOST;
}

/* Once the dial is abandoned, the policy may be gone. */
static bool may_reach(struct my_dial *dial, const struct sockaddr *ip)
{
    const struct my_address *address = &dial->address;

    uv_mutex_lock(&dial->lock);
    bool may = !dial->stopped &&
               (!address->policy ||
                address_policy_check(address->policy, address->texts[MY_HOST], ip, &dial->err));
    uv_mutex_unlock(&dial->lock);
    return may;
}

static void reach_host(struct my_dial *dial)
{
    const char *host = dial->only_ip ? dial->only_ip : dial->address.texts[MY_HOST];
    struct addrinfo *ips = NULL;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &ips);

    if (status != 0) {
        err_set(&dial->err, ERR_UNAVAILABLE, "cannot find the database host \"%s\": %s", host,
                gai_strerror(status));
        err_hint(&dial->err, "Check the host name in DATABASE_URL.");
        return;
    }
    for (const struct addrinfo *ip = ips; ip; ip = ip->ai_next) {
        getnameinfo(ip->ai_addr, ip->ai_addrlen, dial->connection.ip, sizeof(dial->connection.ip),
                    NULL, 0, NI_NUMERICHOST);
        if (may_reach(dial, ip->ai_addr) &&
            reach(dial, ip->ai_next ? ADDRESS_PATIENCE_MS : FOREVER))
            break;
    }
    freeaddrinfo(ips);
}

static bool run(MYSQL *mysql, struct str sql)
{
    int failed;
    int wanted = mysql_real_query_start(&failed, mysql, sql.ptr, sql.len);

    while (wanted)
        wanted = mysql_real_query_cont(&failed, mysql, await(mysql, wanted, FOREVER));
    return !failed;
}

/* If it fails, the server still reaches its own time limit. */
static void kill_unless_stranger(struct my_dial *dial)
{
    MYSQL *mysql = dial->connection.mysql;

    if (!run(mysql, dial->find_stranger) || mysql_affected_rows(mysql) == 0)
        run(mysql, dial->kill);
}

static void work(void *ctx)
{
    struct my_dial *dial = ctx;

    if (dial->address.texts[MY_SOCKET])
        reach(dial, FOREVER);
    else
        reach_host(dial);
    if (dial->connection.mysql && dial->kill.len)
        kill_unless_stranger(dial);
    uv_async_send(&dial->over);
}

static void on_closed(uv_handle_t *handle)
{
    struct my_dial *dial = CONTAINER_OF(handle, struct my_dial, over);

    uv_mutex_destroy(&dial->lock);
    arena_free(&dial->arena);
    free(dial);
}

static void on_over(uv_async_t *over)
{
    struct my_dial *dial = CONTAINER_OF(over, struct my_dial, over);

    if (dial->has_thread)
        uv_thread_join(&dial->thread);
    timer_free(dial->timer);
    uv_close((uv_handle_t *)over, on_closed);
    if (!dial->done)
        hang_up(dial);
    else if (dial->connection.mysql)
        dial->done(dial->ctx, &dial->connection, NULL);
    else
        dial->done(dial->ctx, NULL, &dial->err);
}

void my_dial_abandon(struct my_dial *dial)
{
    if (!dial)
        return;
    dial->done = NULL;
    stop(dial);
}

static void on_overdue(void *ctx)
{
    struct my_dial *dial = ctx;
    my_dial_cb done = dial->done;
    struct err err;

    my_dial_abandon(dial);
    err_set(&err, ERR_UNAVAILABLE, "MySQL at %s port %u did not answer within %u s",
            dial->address.texts[MY_HOST], dial->address.port, dial->address.connect_timeout_s);
    err_hint(&err, "Check the host and port in DATABASE_URL, and any firewall on the way.");
    if (done)
        done(dial->ctx, NULL, &err);
}

static struct my_dial *dial_new(uv_loop_t *loop, const struct my_address *address)
{
    struct my_dial *dial = NEW(struct my_dial);

    if (uv_mutex_init(&dial->lock) < 0 || uv_async_init(loop, &dial->over, on_over) < 0)
        abort();
    dial->address = my_address_copy(&dial->arena, address);
    dial->connection.fd = -1;
    dial->timer = timer_new(loop, on_overdue, dial);
    return dial;
}

static void launch(struct my_dial *dial, uint64_t patience_ms)
{
    int status = uv_thread_create(&dial->thread, work, dial);

    timer_start(dial->timer, patience_ms);
    dial->has_thread = status == 0;
    if (dial->has_thread)
        return;
    err_set(&dial->err, ERR_BUSY, "cannot start a thread to connect: %s", uv_strerror(status));
    uv_async_send(&dial->over);
}

struct my_dial *my_dial_start(uv_loop_t *loop, const struct my_address *address, my_dial_cb done,
                              void *ctx)
{
    struct my_dial *dial = dial_new(loop, address);

    dial->done = done;
    dial->ctx = ctx;
    launch(dial, (uint64_t)address->connect_timeout_s * 1000);
    return dial;
}

/* After a restart or a failover, or behind a balancer, the session's number may be another's. So it
 * is known by its statement too, as far as the server is sure to show that unchanged. */
static struct str write_find_stranger(struct arena *arena, unsigned long id, struct str sql)
{
    struct buf hex = { 0 };
    size_t len = 0;

    sql = str_slice(str_trim(sql), 0, KNOWN_BY_BYTES);
    while (len < sql.len && sql.ptr[len] != ';' && (unsigned char)sql.ptr[len] < 0x80)
        len++;
    db_write_hex(&hex, str_trim(str_slice(sql, 0, len)));

    struct str text =
        arena_printf(arena,
                     "SELECT id INTO @stranger FROM information_schema.processlist WHERE id = %lu"
                     " AND NOT coalesce(locate(X'%s', CAST(info AS BINARY)), 0)",
                     id, buf_cstr(&hex) + strlen("\\x"));
    buf_free(&hex);
    return text;
}

void my_dial_kill(uv_loop_t *loop, const struct my_address *address,
                  const struct my_connection *victim, struct str sql)
{
    struct my_dial *dial = dial_new(loop, address);
    unsigned long id = mysql_thread_id(victim->mysql);

    /* That address has passed the policy already. */
    dial->address.policy = NULL;
    dial->only_ip = arena_copy(&dial->arena, str_of(victim->ip)).ptr;
    dial->find_stranger = write_find_stranger(&dial->arena, id, sql);
    dial->kill = arena_printf(&dial->arena, "KILL %lu", id);
    launch(dial, KILL_PATIENCE_MS);
}
