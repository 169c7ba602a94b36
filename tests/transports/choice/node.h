/* A stand-in node for the tests of choosing: two_sockets.xml, which $HWLOC_XMLFILE names. Processors 0 and 1 are near
 * the adapters mlx5_0 and mlx5_1, on PCI buses 1 and 2. Processors 2 and 3 are near the two that follow. */
#ifndef TESTS_TRANSPORTS_CHOICE_NODE_H
#define TESTS_TRANSPORTS_CHOICE_NODE_H

#include "support/internet.h"
#include "support/variables.h"
#include "tests/support/unit.h"

#include <minimpi/transport.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNBOUND = -1 };

static struct minimpi_host host;
static struct minimpi_port port;
static int processor;
static uint64_t lock_limit;
static char problem[400];

/* It takes the place of the C library's. */
int get_affinity(pid_t process, size_t size, cpu_set_t *set) __asm__("sched_getaffinity");
int get_affinity(pid_t process, size_t size, cpu_set_t *set)
{
    (void)process;
    memset(set, 0, size);
    for (int i = 0; i < 4; i++)
        if (processor == UNBOUND || processor == i)
            CPU_SET_S((size_t)i, size, set);
    return 0;
}

/* The linker puts it in the place of host_interfaces(): eth0 to eth2 are in one subnet, and eth3 in another. The
 * last two are those of the recorded lists. */
int list_interfaces(struct interface *interfaces, int capacity) __asm__("__wrap_host_interfaces");
int list_interfaces(struct interface *interfaces, int capacity)
{
    static const char *const addresses[] = {"10.2.0.5", "10.2.0.6",     "10.2.0.7",
                                            "10.3.0.5", "198.51.100.1", "198.51.100.2"};
    int count = 0;

    for (; count < 6 && count < capacity; count++) {
        interfaces[count] = (struct interface){.name = {'e', 't', 'h', (char)('0' + count)}, .subnet_bits = 96 + 24};
        ip_parse(addresses[count], interfaces[count].ip);
    }
    return count;
}

uint64_t get_lock_limit(void) __asm__("__wrap_net_lock_limit");
uint64_t get_lock_limit(void)
{
    return lock_limit;
}

static void explain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
}

/* Becomes one of four ranks, which each have a context. Rank 0 chooses the provider, and the others are not told. */
static inline void become(uint32_t rank, int bound_to)
{
    host = (struct minimpi_host){.self.rank = rank,
                                 .local_rank = rank,
                                 .owner_index = rank,
                                 .owners = 4,
                                 .contexts = 4,
                                 .provider = rank ? "" : NULL,
                                 .explain = explain};
    port = (struct minimpi_port){0};
    processor = bound_to;
    lock_limit = UINT64_MAX;
}

/* What a step of opening makes of a variable that the user has `given`, and that it is theirs again afterwards. NULL
 * stands for none. */
static inline void expect_variable(void (*step)(void), const char *name, const char *given, const char *expected)
{
    assert_int_equal(given ? setenv(name, given, true) : unsetenv(name), 0);
    assert_true(variables_begin((const char *const[]){NULL}));
    step();
    assert_true(variables_publish());
    assert_string_equal(getenv(name) ? getenv(name) : "none", expected ? expected : "none");
    variables_end();
    assert_string_equal(getenv(name) ? getenv(name) : "none", given ? given : "none");
    unsetenv(name);
}

#endif
