#include "progress/core.h"

#include "progress/lock.h"
#include "support/clock.h"
#include "support/system.h"
#include "transports/shm/shm.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    YIELDS_PER_SAMPLE = 16,
    HOG_MEMORY = 16, /* how many times as long as a slow yield took we then go without */
};

#define SLOW_YIELD (700 * MICROSECOND) /* about the shortest time slice */
#define HOG_MEMORY_MAX (100 * MILLISECOND)
#define QUEUE_MEMORY (10 * MILLISECOND)
#define MOVE_INTERVAL (200 * MICROSECOND)

struct core core;

static uint32_t processors;
static bool has_core_for_each, has_neighbours;
static uint64_t last_slow_yield;

void core_init(uint32_t local_size)
{
    processors = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    has_core_for_each = local_size <= processors;
    has_neighbours = local_size > 1;
    core = (struct core){.is_crowded = !has_core_for_each};
}

/* Moves to an allowed core that is not among `avoided`, if there is one: half of the time, so that two who are in each
 * other's way do not both go. The affinity is back as it was before this returns. */
static bool move_away(const cpu_set_t *avoided, uint64_t now)
{
    cpu_set_t allowed, others;

    if (now * UINT64_C(0x9E3779B97F4A7C15) >> 63 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return false;
    CPU_AND(&others, &allowed, avoided);
    CPU_XOR(&others, &others, &allowed);
    if (CPU_COUNT(&others) == 0 || sched_setaffinity(0, sizeof others, &others) != 0)
        return false;
    sched_setaffinity(0, sizeof allowed, &allowed);
    return true;
}

/* The kernel tends to wake a process on its waker's core, and is slow to part two that hand a core back and forth,
 * since each always looks as if its cache were hot. So if another core is idle, leave. */
static void step_aside(uint64_t now)
{
    static uint64_t last_try;
    cpu_set_t avoided;
    int here = sched_getcpu();

    if (!has_core_for_each || now - last_try < MOVE_INTERVAL)
        return;
    last_try = now;
    if (here < 0 || runnable_threads() > processors)
        return;
    CPU_ZERO(&avoided);
    CPU_SET(here, &avoided);
    move_away(&avoided, now);
}

/* Ranks on one core pay a context switch for each message. On different cores they can have their turns at the same
 * time, and then run as if the machine were theirs. */
bool core_keep_apart(uint64_t now)
{
    static uint64_t last_look;
    static bool is_apart;
    cpu_set_t taken;

    if (!has_core_for_each || !has_neighbours)
        return false;
    if (now - last_look < MOVE_INTERVAL)
        return is_apart;
    last_look = now;

    int here = sched_getcpu();
    shm_exchange_cores(here, &taken);
    is_apart = here >= 0 && !CPU_ISSET(here, &taken);
    if (!is_apart && move_away(&taken, now)) {
        shm_exchange_cores(sched_getcpu(), &taken);
        is_apart = true;
    }
    return is_apart;
}

/* A yield need not pass the core to another scheduling group, and Hydra, Slurm and containers may give each rank a
 * group of its own. So if yields find nobody although threads are queuing, on a core that has lately been lost for a
 * whole slice, only a sleep gives way. */
static void look_for_queue(uint64_t now)
{
    static uint64_t last_look;

    if (now >= MAX(last_slow_yield, core.hogged_until) + QUEUE_MEMORY || now - last_look < MOVE_INTERVAL)
        return;
    last_look = now;

    uint32_t runnable = runnable_threads();
    if (runnable > processors && runnable != UINT32_MAX)
        core = (struct core){.is_crowded = true, .hogged_until = now + QUEUE_MEMORY};
}

static void sample_crowding(uint64_t now)
{
    static THREAD_LOCAL long earlier_switches;
    struct rusage usage;

    if (getrusage(RUSAGE_THREAD, &usage) != 0)
        return;

    long switches = usage.ru_nivcsw - earlier_switches;
    earlier_switches = usage.ru_nivcsw;
    core.is_crowded = switches >= YIELDS_PER_SAMPLE / 4;
    if (core.is_crowded)
        step_aside(now);
    else if (switches == 0)
        look_for_queue(now);
}

uint64_t core_yield(uint64_t now)
{
    static THREAD_LOCAL unsigned yields;
    static THREAD_LOCAL uint8_t lost_slices; /* a bit for each of the last eight yields */

    lock_yield();

    uint64_t after = clock_now();
    if (after - now >= SLOW_YIELD)
        last_slow_yield = after;
    /* A slice that went to a rank of this job is not lost. */
    bool is_lost = last_slow_yield == after && (has_core_for_each || runnable_threads() > shm_count_awake());
    /* One alone may be an interrupt or a daemon. */
    if (is_lost && lost_slices)
        core.hogged_until = after + MIN(HOG_MEMORY * (after - now), HOG_MEMORY_MAX);
    lost_slices = (uint8_t)(lost_slices << 1 | is_lost);
    if (++yields % YIELDS_PER_SAMPLE == 0)
        sample_crowding(after);
    return after;
}
