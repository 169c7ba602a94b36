/* Counts that do not come from the library. For one file of a program, which must export its symbols. */
#ifndef TESTS_TRANSPORTS_VERBS_DEVICE_H
#define TESTS_TRANSPORTS_VERBS_DEVICE_H

#include "tests/harness/check.h"

#include <dlfcn.h>
#include <minimpi/minimpi.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MTU = 4096, RETRIES_MAX = 16 };

/* Of regions that are larger than what the pools of UCX and libfabric grow by, and than a window's least size. */
static atomic_long device_registrations, device_large_registrations;

/* These two stand before the verbs library's. */
void *ibv_reg_mr_iova2(void *domain, void *address, size_t size, uint64_t base, unsigned access);
void *ibv_reg_mr(void *domain, void *address, size_t size, int access);

__attribute__((visibility("default"))) void *ibv_reg_mr_iova2(void *domain, void *address, size_t size, uint64_t base,
                                                              unsigned access)
{
    __typeof__(ibv_reg_mr_iova2) *real;
    void *symbol = dlsym(dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD), "ibv_reg_mr_iova2");

    memcpy(&real, &symbol, sizeof real);
    device_registrations += size >= 1 << 20;
    device_large_registrations += size >= 16 << 20;
    return real(domain, address, size, base, access);
}

__attribute__((visibility("default"))) void *ibv_reg_mr(void *domain, void *address, size_t size, int access)
{
    return ibv_reg_mr_iova2(domain, address, size, (uintptr_t)address, (unsigned)access);
}

static inline long device_packets(void)
{
    return proc_kib("/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts", "");
}

static inline long pinned_kib(void)
{
    return proc_kib("/proc/self/status", "VmPin:");
}

static inline long counter(int which)
{
    MPI_Count value;

    MPIX_Counter_read(which, &value);
    return (long)value;
}

/* Right after MPI_Init, that is the engine. */
static inline pid_t newest_thread(void)
{
    DIR *threads = opendir("/proc/self/task");
    long newest = 0;

    CHECK(threads);
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (strtol(entry->d_name, NULL, 10) > newest)
            newest = strtol(entry->d_name, NULL, 10);
    closedir(threads);
    return (pid_t)newest;
}

static inline long sleeps_of(pid_t thread)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/task/%d/status", thread);
    return proc_kib(path, "voluntary_ctxt_switches:");
}

#define report(format, ...) ((void)(rank_in(MPI_COMM_WORLD) || printf("note: " format "\n", __VA_ARGS__)))

#endif
