/* jail-probe LAYERS ACTION TARGET: confines itself as a worker does, writes the layers in force as
 * one byte, and tries the action. It exits with 0 if that worked, and otherwise with errno. LAYERS
 * is a sum of enum jail_layer, or "unconfined". */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/child.h"
#include "sandbox/worker/confine.h"

#define BROKEN 255

static char *snapshot;

static bool do_nothing(const char *target)
{
    return target;
}

static bool open_file(const char *path)
{
    return open(path, O_RDONLY) >= 0;
}

static bool create_file(const char *path)
{
    return open(path, O_WRONLY | O_CREAT, 0600) >= 0;
}

static bool run_program(const char *path)
{
    return execve(path, (char *[]){ (char *)path, NULL }, (char *[]){ NULL }) == 0;
}

static bool connect_to(const void *address, socklen_t size)
{
    int fd = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0);

    return fd >= 0 && connect(fd, (const struct sockaddr *)address, size) == 0;
}

static bool connect_unix(const char *path)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };

    snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
    return connect_to(&address, sizeof(address));
}

static bool connect_loopback(const char *port)
{
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)strtoul(port, NULL, 10)),
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };

    return connect_to(&address, sizeof(address));
}

static bool write_snapshot(const char *text)
{
    return write(CHILD_SHARED_FD, text, 1) == 1;
}

static bool store_in_snapshot(const char *text)
{
    *(volatile char *)snapshot = text[0];
    return true;
}

static bool unlock_and_store(const char *text)
{
    return mprotect(snapshot, 1, PROT_READ | PROT_WRITE) == 0 && store_in_snapshot(text);
}

static bool ask_for_huge_pages(const char *unused)
{
    (void)unused;
    madvise(snapshot, 1, MADV_HUGEPAGE);
    return true;
}

static bool limit_is(int resource, rlim_t value)
{
    struct rlimit limit;

    return getrlimit(resource, &limit) == 0 && limit.rlim_max <= value;
}

static bool is_restricted(const char *unused)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = { 0 };
    int death_signal = 0;

    (void)unused;
    errno = EINVAL;
#ifndef ASSAY_SANITIZE
    if (!limit_is(RLIMIT_DATA, 1024 * MIB) || fcntl(STDERR_FILENO, F_GETFD) >= 0)
        return false;
#endif
    return prctl(PR_GET_PDEATHSIG, &death_signal) == 0 && death_signal == SIGKILL &&
           prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 && limit_is(RLIMIT_CORE, 0) &&
           prctl(PR_GET_DUMPABLE) == 0 && limit_is(RLIMIT_CPU, JAIL_CPU_SECONDS) &&
           limit_is(RLIMIT_NPROC, 0) && syscall(SYS_capget, &header, held) == 0 &&
           !held[0].permitted && !held[1].permitted;
}

static const struct {
    const char *name;
    bool (*attempt)(const char *target);
} actions[] = {
    { "nothing", do_nothing },        { "open", open_file },
    { "create", create_file },        { "exec", run_program },
    { "unix", connect_unix },         { "tcp", connect_loopback },
    { "write", write_snapshot },      { "store", store_in_snapshot },
    { "unlock", unlock_and_store },   { "restricted", is_restricted },
    { "advise", ask_for_huge_pages },
};

int main(int argc, char **argv)
{
    const char *failure = NULL;
    unsigned char layers = 0;

    signal(SIGSEGV, SIG_DFL); /* Takes it back from the sanitizer. */
    snapshot = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, CHILD_SHARED_FD, 0);
    if (argc != 4 || snapshot == MAP_FAILED)
        _exit(BROKEN);
    if (strcmp(argv[1], "unconfined") != 0)
        layers = (unsigned char)confine((unsigned)strtoul(argv[1], NULL, 10), &failure);
    if (failure || write(STDOUT_FILENO, &layers, 1) != 1)
        _exit(BROKEN);
    for (size_t i = 0; i < ARRAY_LEN(actions); i++) {
        if (strcmp(argv[2], actions[i].name) == 0)
            _exit(actions[i].attempt(argv[3]) ? 0 : errno);
    }
    _exit(BROKEN);
}
