/* The linker's --wrap sends the library's calls here, so the sanitizers' own versions of them stay in force. Meson
 * reads the names from the lines that start with FALLIBLE. */
#include "tests/harness/fault.h"

#include <errno.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static atomic_long calls_left;
static const char *_Atomic failed;
static const char *kind; /* of the calls that each-fault counts; NULL without it */

void fault_arm(long number)
{
    failed = NULL;
    kind = getenv("TEST_FAULT_KIND");
    calls_left = number;
}

const char *fault_disarm(void)
{
    calls_left = 0;
    return failed;
}

static long variable(const char *name)
{
    const char *text = getenv(name);

    return text ? strtol(text, NULL, 10) : 0;
}

long fault_chosen(void)
{
    return variable("TEST_FAULT");
}

long fault_chosen_for(const char *victims)
{
    long victim = strcmp(victims, "first") == 0 ? 0 : variable("PMI_SIZE") - 1;

    return strcmp(victims, "all") == 0 || variable("PMI_RANK") == victim ? fault_chosen() : 0;
}

/* How often some calls are made depends on timing. Counted with the others, they would make a sweep skip some. */
static const char *kind_of(const char *name)
{
    static const char *const timed[] = {
        "poll", "ppoll", "recv", "sendto", "syscall", "open64", "read", "sched_getaffinity", "sched_setaffinity"};

    for (size_t i = 0; i < sizeof timed / sizeof *timed; i++)
        if (strcmp(name, timed[i]) == 0)
            return "timed";
    return "steady";
}

static bool is_due(const char *name)
{
    if (calls_left <= 0 || (kind && strcmp(kind, kind_of(name)) != 0) || calls_left-- != 1)
        return false;
    failed = name;
    if (kind)
        fprintf(stderr, "fault: failing %s\n", name);
    return true;
}

/* These functions take and return only integers and pointers, which travel alike, so one signature does for all. */
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g
#define FALLIBLE_IF(name, result, cause, condition)                                                                    \
    long real_##name(PARAMETERS) __asm__("__real_" #name);                                                             \
    long wrap_##name(PARAMETERS) __asm__("__wrap_" #name);                                                             \
    long wrap_##name(PARAMETERS)                                                                                       \
    {                                                                                                                  \
        if (!(condition) || !is_due(#name))                                                                            \
            return real_##name(a, b, c, d, e, f, g);                                                                   \
        errno = cause;                                                                                                 \
        return result;                                                                                                 \
    }
#define FALLIBLE(name, result, cause) FALLIBLE_IF(name, result, cause, true)

/* Left out are the calls that cannot fail on a valid argument, such as close, munmap, futex and timerfd_settime. */
FALLIBLE(malloc, 0, ENOMEM)
FALLIBLE(calloc, 0, ENOMEM)
FALLIBLE(realloc, 0, ENOMEM)
FALLIBLE(reallocarray, 0, ENOMEM)
FALLIBLE(aligned_alloc, 0, ENOMEM)
FALLIBLE(posix_memalign, ENOMEM, ENOMEM)
FALLIBLE(strdup, 0, ENOMEM)
FALLIBLE(strndup, 0, ENOMEM)
FALLIBLE(tsearch, 0, ENOMEM)
FALLIBLE(atexit, -1, ENOMEM)
FALLIBLE(posix_spawn, EAGAIN, EAGAIN)
FALLIBLE(dlopen, 0, ENOMEM)
FALLIBLE(pthread_create, EAGAIN, EAGAIN)
FALLIBLE(mmap64, -1, ENOMEM)
FALLIBLE(mprotect, -1, ENOMEM)
FALLIBLE(madvise, -1, EAGAIN)
FALLIBLE(memfd_create, -1, EMFILE)
FALLIBLE(ftruncate64, -1, EFBIG)
FALLIBLE(fallocate64, -1, ENOSPC)
FALLIBLE(open64, -1, EMFILE)
FALLIBLE(fopen64, 0, EMFILE)
FALLIBLE(read, -1, ENOMEM)
FALLIBLE(fstat64, -1, ENOMEM)
FALLIBLE(getrlimit64, -1, EPERM)
FALLIBLE(getrandom, -1, ENOSYS)
FALLIBLE(prctl, -1, EINVAL)
FALLIBLE(sched_getaffinity, -1, EINVAL)
FALLIBLE(sched_setaffinity, -1, EPERM)
FALLIBLE(process_vm_readv, -1, ENOMEM)
FALLIBLE(process_vm_writev, -1, ENOMEM)
FALLIBLE(eventfd, -1, EMFILE)
FALLIBLE(timerfd_create, -1, EMFILE)
FALLIBLE(epoll_create1, -1, EMFILE)
FALLIBLE(epoll_ctl, -1, ENOMEM)
FALLIBLE(poll, -1, ENOMEM)
FALLIBLE(ppoll, -1, ENOMEM)
FALLIBLE(getaddrinfo, EAI_MEMORY, ENOMEM)
FALLIBLE(getifaddrs, -1, ENOMEM)
FALLIBLE(socket, -1, EMFILE)
FALLIBLE(socketpair, -1, EMFILE)
FALLIBLE(bind, -1, ENOMEM)
FALLIBLE(listen, -1, EADDRINUSE)
FALLIBLE(accept4, -1, EMFILE)
FALLIBLE(connect, -1, ENOBUFS)
FALLIBLE(getsockname, -1, ENOBUFS)
FALLIBLE(getpeername, -1, ENOBUFS)
FALLIBLE(getsockopt, -1, ENOBUFS)
FALLIBLE(setsockopt, -1, ENOMEM)
FALLIBLE(send, -1, ENOBUFS)
FALLIBLE(sendto, -1, ENOBUFS)
FALLIBLE(sendmsg, -1, ENOBUFS)
FALLIBLE(recv, -1, ENOMEM)
FALLIBLE(recvmsg, -1, ENOMEM)
FALLIBLE_IF(syscall, -1, ENOMEM, a != SYS_futex)
