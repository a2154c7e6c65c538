/* A file of its own, because the kernel's tcp.h clashes with the one that libuv includes. */
#include "agent/db/postgres/receive.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#include "base/macros.h"

static size_t bytes_waiting(int fd)
{
    int count = 0;

    ioctl(fd, FIONREAD, &count);
    return (size_t)count;
}

bool pg_receive(PGconn *conn, size_t *total)
{
    int fd = PQsocket(conn);
    size_t before = bytes_waiting(fd);
    struct tcp_info tcp = { 0 };

    if (!PQconsumeInput(conn))
        return false;
    getsockopt(fd, IPPROTO_TCP, TCP_INFO, &tcp, &(socklen_t){ sizeof(tcp) });

    /* TCP keeps an exact count; on a Unix socket, the fall in what waits gives a lower bound. */
    size_t after = bytes_waiting(fd);
    *total = max_size(*total + max_size(before, after), tcp.tcpi_bytes_received) - after;
    return true;
}
