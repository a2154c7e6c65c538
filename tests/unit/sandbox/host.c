#include "tests/unit/sandbox/host.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "sandbox/protocol.h"
#include "tests/unit/test.h"

#define NOBODY 65534
#define BROKEN 254
#define DENIED (SECCOMP_RET_ERRNO | EPERM)

/* Answers a call with this action, if one of its arguments has the given bits under a mask. */
static bool intercept(unsigned call, size_t argument, unsigned mask, unsigned bits, unsigned action)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                 (unsigned)(offsetof(struct seccomp_data, args) + argument * sizeof(uint64_t))),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = { ARRAY_LEN(code), code };

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static bool become(struct host host)
{
    if (!host.as_root && geteuid() == 0 &&
        (setgroups(0, NULL) < 0 || setgid(NOBODY) < 0 || setuid(NOBODY) < 0))
        return false;
    switch (host.policy) {
    case HOST_DENIES_NAMESPACES:
        return intercept(SYS_unshare, 0, 0, 0, DENIED);
    case HOST_DENIES_CAPABILITIES:
        return intercept(SYS_mount, 0, 0, 0, DENIED);
    case HOST_KILLS_FOR_MOUNTING:
        return intercept(SYS_mount, 0, 0, 0, SECCOMP_RET_KILL_PROCESS);
    case HOST_LACKS_LANDLOCK:
        return intercept(SYS_landlock_create_ruleset, 0, 0, 0, SECCOMP_RET_ERRNO | ENOSYS);
    case HOST_DENIES_WRITABLE_CODE:
        return intercept(SYS_mmap, 2, PROT_WRITE | PROT_EXEC, PROT_WRITE | PROT_EXEC, DENIED);
    case HOST_DENIES_FILTERS:
        return intercept(SYS_seccomp, 0, UINT_MAX, SECCOMP_SET_MODE_FILTER, DENIED);
    case HOST_DENIES_SECCOMP:
        return intercept(SYS_seccomp, 0, 0, 0, DENIED) &&
               intercept(SYS_prctl, 0, UINT_MAX, PR_SET_SECCOMP, DENIED);
    default:
        return true;
    }
}

static void run_program(struct host host, const char *path, char *const *argv, int shared_fd,
                        int channel)
{
    struct rlimit no_core = { 0 };

    if (dup2(channel, STDIN_FILENO) < 0 || dup2(channel, STDOUT_FILENO) < 0 ||
        dup2(shared_fd, CHILD_SHARED_FD) < 0 || fcntl(CHILD_SHARED_FD, F_SETFD, 0) < 0 ||
        setrlimit(RLIMIT_CORE, &no_core) < 0)
        return;
    /* Opened first, because another user may have no way into the build folder. */
    int program = open(path, O_RDONLY | O_CLOEXEC);
    if (program >= 0 && become(host))
        fexecve(program, argv, (char *[]){ NULL });
}

pid_t host_start(struct host host, char *const *argv, int shared_fd, int *channel)
{
    char path[PATH_MAX];
    size_t length = sizeof(path);
    int ends[2];

    assert_int_equal(uv_exepath(path, &length), 0);
    char *name = strrchr(path, '/') + 1;
    snprintf(name, sizeof(path) - (size_t)(name - path), "%s", argv[0]);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);

    pid_t pid = fork();
    if (pid == 0) {
        run_program(host, path, argv, shared_fd, ends[1]);
        _exit(BROKEN);
    }
    close(ends[1]);
    *channel = ends[0];
    return pid;
}

int host_wait(pid_t pid)
{
    int status;

    assert_int_equal(waitpid(pid, &status, 0), pid);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

static bool has_namespaces(void)
{
    return unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET) == 0 &&
           mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static bool has_landlock(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

static bool holds_on(struct host host, bool (*check)(void))
{
    pid_t pid = fork();

    if (pid == 0)
        _exit(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) == 0 && become(host) && check() ? 0
                                                                                            : 1);
    return host_wait(pid) == 0;
}

unsigned host_layers(struct host host)
{
    return JAIL_SECCOMP | (holds_on(host, has_namespaces) ? JAIL_NAMESPACES : 0) |
           (holds_on(host, has_landlock) ? JAIL_LANDLOCK : 0);
}
