/* Stands in for a worker, to show the pool which process answered and to misbehave on request. The
 * snapshot's text chooses the greeting, and the command chooses the reply. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/fd.h"
#include "sandbox/protocol.h"

static void greet(struct buf *message)
{
    char bytes[256];
    ssize_t length = pread(CHILD_SHARED_FD, bytes, sizeof(bytes), 0);
    struct str snapshot = { bytes, length > 0 ? (size_t)length : 0 };
    unsigned layers = JAIL_SECCOMP | JAIL_NAMESPACES | JAIL_LANDLOCK;

    if (str_contains(snapshot, STR("die")))
        _exit(3);
    if (str_contains(snapshot, STR("no seccomp")))
        layers &= ~(unsigned)JAIL_SECCOMP;
    if (str_contains(snapshot, STR("no namespaces")))
        layers &= ~(unsigned)JAIL_NAMESPACES;
    wire_begin(message);
    wire_put_u32(message, layers);
    if (!str_contains(snapshot, STR("mumble")))
        wire_put_str(message, STR(""));
}

static void reply(struct buf *message, struct str command)
{
    char pid[32];
    struct str out = { pid, (size_t)snprintf(pid, sizeof(pid), "%d", getpid()) };

    if (str_is(command, "hang"))
        pause();
    if (str_is(command, "exit") ||
        (str_is(command, "huge") && !fd_write_all(STDOUT_FILENO, STR("\xff\xff\xff\xff"))))
        _exit(3);
    if (str_is(command, "long"))
        out = STR("more than the test allows a reply to hold");
    wire_begin(message);
    wire_put_u32(message, str_is(command, "status") ? 256 : 0);
    wire_put_u64(message, str_is(command, "bytes") ? 1 : out.len);
    wire_put_u64(message, str_is(command, "lines") ? 1000 : 1);
    wire_put_str(message, out);
    if (!str_is(command, "short"))
        wire_put_str(message, str_is(command, "null") ? (struct str){ 0 } : STR(""));
    if (str_is(command, "extra"))
        wire_put_u32(message, 0);
    if (str_is(command, "twice") && !wire_send(message))
        _exit(3);
}

int main(void)
{
    struct buf storage = { 0 }, message = { 0 };
    struct wire_reader request;

    greet(&message);
    while (wire_send(&message) && wire_receive(&storage, &request)) {
        wire_get_u32(&request);
        reply(&message, wire_get_str(&request));
    }
    _exit(0);
}
