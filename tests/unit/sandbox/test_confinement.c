/* What a process can still do once the worker's own confine() has run in it. Every attempt is aimed
 * at a file or socket made here, and is first shown to work unconfined. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/child.h"
#include "base/fd.h"
#include "base/file.h"
#include "catalog/snapshot_format.h"
#include "sandbox/worker/confine.h"
#include "tests/unit/sandbox/host.h"
#include "tests/unit/sandbox/rig.h"

#define UNCONFINED (-1)
#define WORKED 0
#define KILLED (-SIGSYS)
#define BACKLOG 512

static struct {
    char folder[sizeof(SCRATCH_TEMPLATE)];
    struct arena arena;
    const char *file, *new_file, *script, *socket, *port;
    int listeners[2];
    struct snapshot *snapshot;
} targets = { .folder = SCRATCH_TEMPLATE };

static const char *target_path(const char *name)
{
    return arena_printf(&targets.arena, "%s/%s", targets.folder, name).ptr;
}

static int listen_on(void *address, socklen_t size)
{
    struct sockaddr *generic = address;
    int fd = socket(generic->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

    assert_int_equal(bind(fd, generic, size), 0);
    assert_int_equal(listen(fd, BACKLOG), 0);
    assert_int_equal(getsockname(fd, generic, &size), 0);
    return fd;
}

static int make_targets(void **state)
{
    struct sockaddr_un local = { .sun_family = AF_UNIX };
    struct sockaddr_in loopback = { .sin_family = AF_INET,
                                    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    struct catalog_file file = { STR("a.yaml"), STR("name: orders\nrows: 42\n") };
    struct err err;

    (void)state;
    /* Open to every user, so that file modes are never what stops a probe. */
    umask(0);
    assert_non_null(mkdtemp(targets.folder));
    assert_int_equal(chmod(targets.folder, 0777), 0);
    scratch_write(targets.file = target_path("file"), STR("text\n"));
    scratch_write(targets.script = target_path("script"), STR("#!/bin/sh\n"));
    assert_int_equal(chmod(targets.script, 0755), 0);
    targets.new_file = target_path("new");
    targets.socket = target_path("socket");
    snprintf(local.sun_path, sizeof(local.sun_path), "%s", targets.socket);
    targets.listeners[0] = listen_on(&local, sizeof(local));
    targets.listeners[1] = listen_on(&loopback, sizeof(loopback));
    targets.port = arena_printf(&targets.arena, "%d", ntohs(loopback.sin_port)).ptr;
    targets.snapshot = snapshot_new(&file, 1, &err);
    return targets.snapshot ? 0 : -1;
}

static int remove_targets(void **state)
{
    (void)state;
    close(targets.listeners[0]);
    close(targets.listeners[1]);
    scratch_remove(targets.folder);
    snapshot_unref(targets.snapshot);
    arena_free(&targets.arena);
    return 0;
}

/* Skips the test where it needs root, or a layer that this machine lacks. */
static struct host host_of(void **state, unsigned needed)
{
    struct host host = *(struct host *)*state;

    if ((host.as_root && geteuid() != 0) || (needed & ~host_layers(host)))
        skip();
    return host;
}

static int probe_with(int shared_fd, struct host host, int layers, const char *action,
                      const char *target)
{
    const char *wanted =
        layers == UNCONFINED ? "unconfined" : arena_printf(&targets.arena, "%d", layers).ptr;
    char *argv[] = { "jail-probe", (char *)wanted, (char *)action, (char *)target, NULL };
    unsigned char in_force;
    int channel;
    int status = host_wait(host_start(host, argv, shared_fd, &channel));

    /* This byte also shows that the probe lived until its attempt. */
    assert_int_equal(read(channel, &in_force, 1), 1);
    assert_int_equal(in_force, layers == UNCONFINED ? 0 : (unsigned)layers & host_layers(host));
    close(channel);
    assert_int_equal(unlink(targets.new_file) == 0, status == WORKED && target == targets.new_file);
    return status;
}

static int probe(struct host host, int layers, const char *action, const char *target)
{
    return probe_with(snapshot_fd(targets.snapshot), host, layers, action, target);
}

static void expect_of_all(struct host host, int layers, int expected)
{
    assert_int_equal(probe(host, layers, "nothing", ""), WORKED);
    assert_int_equal(probe(host, layers, "open", targets.file), expected);
    assert_int_equal(probe(host, layers, "create", targets.new_file), expected);
    assert_int_equal(probe(host, layers, "exec", targets.script), expected);
    assert_int_equal(probe(host, layers, "unix", targets.socket), expected);
    assert_int_equal(probe(host, layers, "tcp", targets.port), expected);
    assert_int_equal(probe(host, layers, "unlock", "x"), expected);
}

static void nothing_gets_out(void **state)
{
    struct host host = host_of(state, 0);

    expect_of_all(host, UNCONFINED, WORKED);
    expect_of_all(host, CONFINE_ALL, KILLED);
    assert_int_equal(probe(host, CONFINE_ALL, "write", "x"), KILLED);
    assert_int_equal(probe(host, CONFINE_ALL, "store", "x"), -SIGSEGV);
}

static void seccomp_alone_holds(void **state)
{
    expect_of_all(host_of(state, 0), JAIL_SECCOMP, KILLED);
}

static void namespaces_alone_hold(void **state)
{
    struct host host = host_of(state, JAIL_NAMESPACES);

    assert_int_equal(probe(host, JAIL_NAMESPACES, "open", targets.file), ENOENT);
    assert_int_equal(probe(host, JAIL_NAMESPACES, "create", targets.new_file), ENOENT);
    assert_int_equal(probe(host, JAIL_NAMESPACES, "exec", targets.script), ENOENT);
    assert_int_equal(probe(host, JAIL_NAMESPACES, "unix", targets.socket), ENOENT);
    assert_int_equal(probe(host, JAIL_NAMESPACES, "tcp", targets.port), ENETUNREACH);

    const char *by_parent = arena_printf(&targets.arena, "/../..%s", targets.file).ptr;
    assert_int_equal(probe(host, UNCONFINED, "open", by_parent), WORKED);
    assert_int_equal(probe(host, JAIL_NAMESPACES, "open", by_parent), ENOENT);
}

static void landlock_alone_holds(void **state)
{
    struct host host = host_of(state, JAIL_LANDLOCK);

    assert_int_equal(probe(host, JAIL_LANDLOCK, "open", targets.file), EACCES);
    assert_int_equal(probe(host, JAIL_LANDLOCK, "create", targets.new_file), EACCES);
    assert_int_equal(probe(host, JAIL_LANDLOCK, "exec", targets.script), EACCES);
}

static void the_snapshot_cannot_change(void **state)
{
    struct host host = host_of(state, 0);
    int unsealed = memfd_create("control", MFD_CLOEXEC);
    uint32_t magic = 0;

    assert_int_equal(probe_with(unsealed, host, UNCONFINED, "write", "x"), WORKED);
    /* Each of these is enough: the descriptor is closed, it is sealed, and the map is private. */
    assert_int_equal(probe_with(unsealed, host, 0, "write", "x"), EBADF);
    assert_int_equal(probe(host, UNCONFINED, "write", "x"), EPERM);
    assert_int_equal(probe(host, UNCONFINED, "unlock", "x"), WORKED);
    assert_int_equal(pread(snapshot_fd(targets.snapshot), &magic, sizeof(magic), 0), sizeof(magic));
    assert_int_equal(magic, SNAPSHOT_MAGIC);
    close(unsealed);
}

static void privileges_are_dropped(void **state)
{
    struct host host = host_of(state, 0);

    assert_int_not_equal(probe(host, UNCONFINED, "restricted", ""), WORKED);
    assert_int_equal(probe(host, 0, "restricted", ""), WORKED);
    assert_int_equal(probe(host, JAIL_NAMESPACES | JAIL_LANDLOCK, "restricted", ""), WORKED);
}

static void malloc_may_ask_for_huge_pages(void **state)
{
    assert_int_equal(probe(host_of(state, 0), CONFINE_ALL, "advise", ""), WORKED);
}

/* Sends the real worker one command, and gives all that it wrote. */
static int talk_to_worker(struct host host, const char *command, struct wire_reader *said)
{
    struct buf bytes = { 0 };
    int channel;
    pid_t pid =
        host_start(host, (char *[]){ "assay-jail", NULL }, snapshot_fd(targets.snapshot), &channel);
    struct err err;

    if (command) {
        wire_begin(&bytes);
        wire_put_u32(&bytes, 1000);
        wire_put_str(&bytes, str_of(command));
        assert_true(fd_write_all(channel, wire_end(&bytes)));
        shutdown(channel, SHUT_WR);
    }
    bytes.len = 0;
    assert_true(file_read_fd(channel, "the worker's output", MIB, &bytes, &err));
    *said = (struct wire_reader){ .rest = arena_copy(&targets.arena, buf_str(&bytes)) };
    buf_free(&bytes);
    close(channel);
    return host_wait(pid);
}

static void the_worker_answers(void **state)
{
    struct host host = host_of(state, 0);
    struct wire_reader said;

    assert_int_equal(talk_to_worker(host, "grep -rhoE '[0-9]+$|^n(a|am)'", &said), 0);
    wire_get_u32(&said);
    assert_int_equal(wire_get_u32(&said), host_layers(host));
    assert_str(wire_get_str(&said), "");
    wire_get_u32(&said);
    assert_int_equal(wire_get_u32(&said), 0);
    assert_int_equal(wire_get_u64(&said), 7);
    assert_int_equal(wire_get_u64(&said), 2);
    assert_str(wire_get_str(&said), "nam\n42\n");
}

TEST(without_seccomp_the_worker_reads_nothing)
{
    struct wire_reader said;

    assert_int_equal(talk_to_worker((struct host){ HOST_DENIES_SECCOMP }, NULL, &said), 1);
    wire_get_u32(&said);
    assert_int_equal(wire_get_u32(&said), 0);
    assert_str_has(wire_get_str(&said), "cannot load the seccomp filter");
}

TEST(a_refused_filter_gives_the_kernels_reason)
{
    struct wire_reader said;

    assert_int_equal(talk_to_worker((struct host){ HOST_DENIES_FILTERS }, NULL, &said), 1);
    wire_get_u32(&said);
    assert_int_equal(wire_get_u32(&said), 0);
    assert_str_has(wire_get_str(&said), "seccomp filter: Operation not permitted");
}

TEST(the_simulated_hosts_do_deny)
{
    assert_false(host_layers((struct host){ HOST_DENIES_NAMESPACES }) & JAIL_NAMESPACES);
    assert_false(host_layers((struct host){ HOST_DENIES_CAPABILITIES }) & JAIL_NAMESPACES);
    assert_false(host_layers((struct host){ HOST_KILLS_FOR_MOUNTING }) & JAIL_NAMESPACES);
    assert_false(host_layers((struct host){ HOST_LACKS_LANDLOCK }) & JAIL_LANDLOCK);
}

#define ON(test, policy)                                                                   \
    { #test " as root, " #policy, test, .initial_state = &(struct host){ policy, true } }, \
    {                                                                                      \
#test " as a user, " #policy, test, .initial_state = &(struct host)                \
        {                                                                                  \
            policy                                                                         \
        }                                                                                  \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_simulated_hosts_do_deny),
        ON(nothing_gets_out, HOST_AS_IT_IS),
        ON(nothing_gets_out, HOST_DENIES_NAMESPACES),
        ON(nothing_gets_out, HOST_DENIES_CAPABILITIES),
        ON(seccomp_alone_holds, HOST_AS_IT_IS),
        ON(namespaces_alone_hold, HOST_AS_IT_IS),
        ON(landlock_alone_holds, HOST_AS_IT_IS),
        ON(the_snapshot_cannot_change, HOST_AS_IT_IS),
        ON(privileges_are_dropped, HOST_AS_IT_IS),
        ON(malloc_may_ask_for_huge_pages, HOST_AS_IT_IS),
        ON(the_worker_answers, HOST_AS_IT_IS),
        ON(the_worker_answers, HOST_DENIES_NAMESPACES),
        ON(the_worker_answers, HOST_DENIES_CAPABILITIES),
        ON(the_worker_answers, HOST_KILLS_FOR_MOUNTING),
        ON(the_worker_answers, HOST_LACKS_LANDLOCK),
        ON(the_worker_answers, HOST_DENIES_WRITABLE_CODE),
        cmocka_unit_test(without_seccomp_the_worker_reads_nothing),
        cmocka_unit_test(a_refused_filter_gives_the_kernels_reason),
    };

    return cmocka_run_group_tests(tests, make_targets, remove_targets);
}
