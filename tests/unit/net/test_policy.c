#include <sys/un.h>

#include "agent/net/address_policy.h"
#include "agent/net/net.h"
#include "tests/unit/net/server.h"
#include "tests/unit/test.h"

/* Addresses here are only judged. Requests go to the test's own listener alone. */

static struct err err;

static void assert_class(enum address_class expected, const char *hosts)
{
    struct str rest = str_of(hosts), host;

    while (str_next(&rest, ' ', &host)) {
        struct sockaddr_in6 address;

        assert_true(address_parse(host, &address));
        enum address_class class = address_classify((struct sockaddr *)&address);
        if (class != expected)
            fail_msg("%.*s is taken for %s", STR_ARG(host), address_class_phrase(class));
    }
}

TEST(classifies_each_range_to_its_edges)
{
    assert_class(ADDRESS_PUBLIC, "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 "
                                 "126.255.255.255 128.0.0.0 169.253.255.255 169.255.0.0 "
                                 "172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.20.0.0 "
                                 "223.255.255.255 2001:200:: 2600::1 3ffe::1");
    assert_class(ADDRESS_LOOPBACK, "127.0.0.0 127.255.255.255 ::1");
    assert_class(ADDRESS_UNSPECIFIED, "0.0.0.0 0.255.255.255 ::");
    assert_class(ADDRESS_PRIVATE, "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 "
                                  "192.168.255.255 fc00:: fdff::1 fec0::1");
    assert_class(ADDRESS_SHARED, "100.64.0.0 100.127.255.255");
    assert_class(ADDRESS_LINK_LOCAL, "169.254.0.0 169.254.255.255 fe80::1 febf::1");
    assert_class(ADDRESS_METADATA, "169.254.169.254 169.254.170.2 168.63.129.16 100.100.100.200 "
                                   "192.0.0.192 fd00:ec2::254 fd00:ec2::23 fd20:ce::254");
    assert_class(ADDRESS_MULTICAST, "224.0.0.0 239.255.255.255 ff02::1");
    assert_class(ADDRESS_RESERVED, "192.0.0.1 192.0.2.1 198.18.0.0 198.19.255.255 198.51.100.1 "
                                   "203.0.113.1 240.0.0.0 255.255.255.255 2001:db8::1 100::1");
    assert_int_equal(address_classify((struct sockaddr *)&(struct sockaddr_un){ AF_UNIX }),
                     ADDRESS_RESERVED);
}

TEST(sees_through_every_spelling)
{
    assert_class(ADDRESS_LOOPBACK, "127.1 2130706433 0x7f000001 0x7F.1 0177.0.0.1 127.0.0.1. [::1] "
                                   "0:0:0:0:0:0:0:1 ::ffff:127.0.0.1 [::FFFF:7f00:1] "
                                   "64:ff9b::127.0.0.1 2002:7f00:1::5");
    assert_class(ADDRESS_METADATA, "2852039166 0251.0376.0251.0376 ::ffff:a9fe:a9fe "
                                   "64:ff9b::a9fe:a9fe 2002:a9fe:a9fe::");
    assert_class(ADDRESS_LINK_LOCAL, "fe80::1%eth0 [fe80::1%25eth0]");
    assert_class(ADDRESS_UNSPECIFIED, "0 [::] ::ffff:0.0.0.0");
    /* IPv4-compatible, translated, a site's own NAT64, and Teredo. */
    assert_class(ADDRESS_RESERVED, "::127.0.0.1 ::ffff:0:7f00:1 64:ff9b:1::7f00:1 2001::80ff:fffe");
    assert_class(ADDRESS_PUBLIC, "::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::");
}

static bool allows(const char *allowed, const char *host, const char *ip)
{
    struct address_policy *policy = address_policy_new(allowed, &err);
    struct sockaddr_in6 address;

    assert_non_null(policy);
    assert_true(address_parse(str_of(ip), &address));
    bool ok = address_policy_check(policy, host, (struct sockaddr *)&address, &err);
    address_policy_free(policy);
    return ok;
}

TEST(allows_listed_ranges_and_names)
{
    const char *list = " 10.1.0.0/17 ,,192.168.0.7, fd12::/16,DB.internal.,*.corp.example\r\n";

    assert_true(allows(NULL, "a", "11.0.0.1"));
    assert_true(allows(list, "a", "10.1.127.255"));
    assert_true(allows(list, "a", "::ffff:192.168.0.7"));
    assert_true(allows(list, "a", "fd12:1::1"));
    assert_true(allows(list, "db.INTERNAL", "10.9.9.9"));
    assert_true(allows(list, "a.b.corp.example.", "10.9.9.9"));
    assert_false(allows(list, "a", "10.1.128.0"));
    assert_false(allows(list, "a", "192.168.0.8"));
    assert_false(allows(list, "xdb.internal", "10.9.9.9"));
    assert_false(allows(list, "corp.example", "10.9.9.9"));
    assert_false(allows(list, "notcorp.example", "10.9.9.9"));
    assert_false(allows("::/0", "a", "10.9.9.9"));
    assert_int_equal(err.code, ERR_FORBIDDEN);
    assert_str_has(str_of(err.message), "a private address");
    assert_str_has(str_of(err.hint), "ASSAY_ALLOWED_HOSTS");
}

TEST(allows_a_metadata_address_only_by_itself)
{
    assert_false(allows("0.0.0.0/0,a", "a", "169.254.169.254"));
    assert_false(allows("100.64.0.0/10", "a", "100.100.100.200"));
    assert_true(allows("100.100.100.200", "a", "100.100.100.200"));
}

TEST(refuses_a_mistyped_list)
{
    struct str rest = STR("10.0.0.0/33|10.0.0/8|10.0.0.256|010.0.0.1|::/129|10.0.0.0/|*|*.|a..b|"
                          "db:5432|https://u:secret@db|a b");
    struct str entry;

    while (str_next(&rest, '|', &entry)) {
        char *text = str_dup(entry);

        if (address_policy_new(text, &err))
            fail_msg("%s was taken", text);
        assert_str_has(str_of(err.message), "entry 1 of ASSAY_ALLOWED_HOSTS");
        assert_null(strstr(err.message, "secret"));
        free(text);
    }
}

TEST(checks_urls_without_connecting)
{
    static const char *const refused[][2] = {
        { "http://a.example/", "HTTPS" },
        { "ftp://a.example/", "malformed" },
        { "a.example", "malformed" },
        { "https://u:secret@a.example/", "credentials" },
        { "https://secret@a.example/", "credentials" },
        { "https://0x7f.1/?secret", "loopback" },
        { "https://%31%32%37.0.0.1/", "loopback" },
        { "https://[::ffff:10.0.0.1]:8443/", "private" },
        { "https://2852039166/", "metadata" },
    };
    struct address_policy *policy = address_policy_new(NULL, &err);

    assert_true(address_policy_check_url(policy, "HTTPS://a.example:8443/mcp?x=1", &err));
    for (size_t i = 0; i < ARRAY_LEN(refused); i++) {
        assert_false(address_policy_check_url(policy, refused[i][0], &err));
        assert_str_has(str_of(err.message), refused[i][1]);
        assert_null(strstr(err.message, "secret"));
    }
    assert_false(address_policy_check_host(policy, "", &err));
    assert_false(address_policy_check_host(policy, "/run/postgresql", &err));
    address_policy_free(policy);
}

static struct server server;
static bool done;
static struct net_error outcome;

static void on_head(void *ctx, const struct net_head *head)
{
    (void)ctx, (void)head;
}

/* Keeps the response going for ever. */
static void on_body(void *ctx, struct str chunk)
{
    (void)ctx, (void)chunk;
    server_send(&server, "more");
}

static void on_done(void *ctx, const struct net_error *error)
{
    (void)ctx;
    assert_non_null(error);
    outcome = *error;
    outcome.detail = arena_copy(&server.arena, str_of(error->detail)).ptr;
    done = true;
}

static enum net_fault fetch(const struct address_policy *policy, const char *origin,
                            unsigned total_ms)
{
    static const struct net_handlers handlers = { on_head, on_body, on_done };
    struct net *net = net_new_with_policy(&server.loop, policy);
    struct net_request request = {
        .method = "GET",
        .url = arena_printf(&server.arena, "%s:%d/", origin, server.port).ptr,
        .stall_timeout_ms = 600000,
        .total_timeout_ms = total_ms,
    };

    done = false;
    net_start(net, &request, &handlers, NULL);
    RUN_UNTIL(&server, done);
    net_close(net);
    return outcome.fault;
}

TEST(never_connects_to_a_refused_address)
{
    struct address_policy *policy = address_policy_new(NULL, &err);

    server_start(&server);
    server.speaks_first = true;
    server_reply_raw(&server, "not TLS\r\n", true);
    /* Were it used, this proxy would be the listener too. */
    setenv("https_proxy", arena_printf(&server.arena, "127.0.0.1:%d", server.port).ptr, 1);
    assert_int_equal(fetch(policy, "https://127.0.0.1", 0), NET_FORBIDDEN);
    assert_int_equal(fetch(policy, "https://localhost", 0), NET_FORBIDDEN);
    assert_str_has(str_of(outcome.detail), "a loopback address");
    address_policy_free(policy);

    policy = address_policy_new("127.0.0.1", &err);
    assert_int_equal(fetch(policy, "http://127.0.0.1", 0), NET_FORBIDDEN);
    assert_int_equal(server.connection_count, 0);
    /* Allowed, it gets as far as the handshake. */
    assert_int_equal(fetch(policy, "https://localhost", 0), NET_TLS);
    assert_int_equal(server.connection_count, 1);
    server_finish(&server);
    address_policy_free(policy);
}

TEST(ends_a_response_that_never_stalls_and_never_ends)
{
    server_start(&server);
    server_reply_raw(&server, "HTTP/1.1 200 OK\r\n\r\nstart", false);
    assert_int_equal(fetch(NULL, "http://127.0.0.1", 100), NET_OVERDUE);
    assert_str_has(str_of(outcome.detail), "too long");
    server_finish(&server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classifies_each_range_to_its_edges),
        cmocka_unit_test(sees_through_every_spelling),
        cmocka_unit_test(allows_listed_ranges_and_names),
        cmocka_unit_test(allows_a_metadata_address_only_by_itself),
        cmocka_unit_test(refuses_a_mistyped_list),
        cmocka_unit_test(checks_urls_without_connecting),
        cmocka_unit_test(never_connects_to_a_refused_address),
        cmocka_unit_test(ends_a_response_that_never_stalls_and_never_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
