/* A file of its own, because the kernel's tcp.h clashes with the one that libuv includes. */
#include "agent/db/postgres/receive.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#include "base/macros.h"

#define ENOUGH (64 * KIB)

static size_t bytes_waiting(int fd)
{
    int count = 0;

    ioctl(fd, FIONREAD, &count);
    return (size_t)count;
}

bool pg_receive(PGconn *conn, size_t *total)
{
    int fd = PQsocket(conn);
    size_t waiting = bytes_waiting(fd), start = *total, before;

    /* libpq starts with a small buffer, and enlarges it only when asked to read on. */
    do {
        struct tcp_info tcp = { 0 };
        size_t waited = waiting;

        before = *total;
        if (!PQconsumeInput(conn))
            return false;
        getsockopt(fd, IPPROTO_TCP, TCP_INFO, &tcp, &(socklen_t){ sizeof(tcp) });

        /* TCP keeps an exact count; on a Unix socket, the fall in what waits gives a lower bound.
         */
        waiting = bytes_waiting(fd);
        *total = max_size(before + max_size(waited, waiting), tcp.tcpi_bytes_received) - waiting;
    } while (waiting && *total != before && *total - start < ENOUGH);
    return true;
}
