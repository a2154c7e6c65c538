#include "sandbox/worker/confine.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef ASSAY_SANITIZE
/* The sanitizers report on standard error, and reserve terabytes of address space. */
#define FIRST_CLOSED_FD (STDERR_FILENO + 1)
#define MAX_MEMORY RLIM_INFINITY
#define MAX_FILE_SIZE RLIM_INFINITY
#define MADVISE_ACTION SCMP_ACT_ALLOW
#else
/* Standard error is the service's log, which a worker has no business writing to. */
#define FIRST_CLOSED_FD STDERR_FILENO
#define MAX_MEMORY (1024 * MIB)
#define MAX_FILE_SIZE 0
#define MADVISE_ACTION SCMP_ACT_ERRNO(EINVAL)
#endif

static bool lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_max = value < limit.rlim_max ? value : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

/* No user is mapped into the namespace, so the worker is nobody there. The new root is built on
 * /proc only because that folder is sure to exist. */
static bool enter_namespaces(void)
{
    return unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS) == 0 &&
           mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("empty", "/proc", "tmpfs", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC,
                 "mode=555") == 0 &&
           chdir("/proc") == 0 && syscall(SYS_pivot_root, ".", ".") == 0 &&
           umount2(".", MNT_DETACH) == 0 && chdir("/") == 0;
}

/* A ruleset with no rules denies all that it handles. The rights are counted here because the
 * running kernel often knows more of them than the installed headers. */
static bool enter_landlock(void)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    unsigned file_rights = 13U + (abi >= 2) + (abi >= 3) + (abi >= 5);
    struct {
        uint64_t files, network, scopes;
    } handled = {
        .files = (UINT64_C(1) << file_rights) - 1,
        .network = abi >= 4 ? 3 : 0, /* TCP bind and connect. */
        .scopes = abi >= 6 ? 3 : 0,  /* Abstract sockets and signals. */
    };
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);

    if (ruleset < 0)
        return false;
    bool ok = syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    close(ruleset);
    return ok;
}

/* Tries a layer in a throwaway child first. Ubuntu 24.04 grants a user namespace and then denies
 * its capabilities, and systemd's filters kill a process for asking. */
static bool host_allows(bool (*enter)(void))
{
    int status;
    pid_t child = fork();

    if (child == 0)
        _exit(enter() ? 0 : 1);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

    return syscall(SYS_capset, &header, none) == 0;
}

static bool load_filter(void)
{
    const struct {
        int call;
        unsigned conditions;
        struct scmp_arg_cmp condition;
    } allowed[] = {
        { SCMP_SYS(read), 1, SCMP_A0(SCMP_CMP_EQ, STDIN_FILENO) },
        { SCMP_SYS(write), 1, SCMP_A0(SCMP_CMP_EQ, STDOUT_FILENO) },
        { SCMP_SYS(mmap), 1, SCMP_A3(SCMP_CMP_EQ, MAP_PRIVATE | MAP_ANONYMOUS) },
        { SCMP_SYS(mremap) },
        { SCMP_SYS(munmap) },
        { SCMP_SYS(brk) },
        { SCMP_SYS(exit_group) },
#ifdef ASSAY_SANITIZE
        { SCMP_SYS(write), 1, SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO) },
        { SCMP_SYS(mmap), 1, SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, MAP_ANONYMOUS) },
        { SCMP_SYS(sigaltstack) },
        { SCMP_SYS(clock_gettime) },
        { SCMP_SYS(getpid) },
        { SCMP_SYS(gettid) },
        { SCMP_SYS(futex) },
        { SCMP_SYS(ioctl), 1, SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO) },
#endif
    };
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    int result =
        filter ? seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) : -ENOSYS;

    for (size_t i = 0; result == 0 && i < ARRAY_LEN(allowed); i++)
        result = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, allowed[i].call,
                                        allowed[i].conditions, &allowed[i].condition);
    /* From glibc 2.43, malloc asks for huge pages on aarch64. It does as well without them. */
    if (result == 0)
        result = seccomp_rule_add(filter, MADVISE_ACTION, SCMP_SYS(madvise), 0);
    if (result == 0)
        result = seccomp_load(filter);
    seccomp_release(filter);
    /* That stands for any refusal by the kernel, whose own reason is still in errno. */
    if (result != -ECANCELED)
        errno = -result;
    return result == 0;
}

/* Returns the step that failed, or NULL. */
static const char *apply(unsigned layers)
{
    if ((layers & JAIL_NAMESPACES) && !enter_namespaces())
        return "enter namespaces";
    if ((layers & JAIL_LANDLOCK) && !enter_landlock())
        return "apply Landlock";
    if (!lower_limit(RLIMIT_CPU, JAIL_CPU_SECONDS) || !lower_limit(RLIMIT_DATA, MAX_MEMORY) ||
        !lower_limit(RLIMIT_FSIZE, MAX_FILE_SIZE) || !lower_limit(RLIMIT_NPROC, 0))
        return "set resource limits";
    if (!drop_capabilities())
        return "drop capabilities";
    /* A change of credentials clears this signal, so it comes after them. If the service has died
     * already, the first read says so. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
        return "set the parent-death signal";
    if ((layers & JAIL_SECCOMP) && !load_filter())
        return "load the seccomp filter";
    return NULL;
}

unsigned confine(unsigned wanted, const char **failure)
{
    unsigned layers = wanted & JAIL_SECCOMP;

    closefrom(FIRST_CLOSED_FD);
    /* The kernel ignores RLIMIT_CORE where dumps go to a program, such as systemd-coredump. */
    if (prctl(PR_SET_DUMPABLE, 0) < 0 || !lower_limit(RLIMIT_CORE, 0) ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0) {
        *failure = "give up core dumps and new privileges";
        return 0;
    }
    if ((wanted & JAIL_NAMESPACES) && host_allows(enter_namespaces))
        layers |= JAIL_NAMESPACES;
    if ((wanted & JAIL_LANDLOCK) && host_allows(enter_landlock))
        layers |= JAIL_LANDLOCK;
    *failure = apply(layers);
    return *failure ? 0 : layers;
}
