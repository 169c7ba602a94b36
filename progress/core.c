#include "progress/core.h"

#include "progress/lock.h"
#include "support/clock.h"
#include "support/system.h"
#include "transports/node.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    YIELDS_PER_SAMPLE = 16,
    HOG_MEMORY = 16, /* how many times as long as a slow yield took we then go without */
};

#define SLOW_YIELD (700 * MICROSECOND) /* about the shortest time slice */
#define LONG_TURN (SLOW_YIELD / 8)     /* a few of them make a yield slow */
#define HOG_MEMORY_MAX (100 * MILLISECOND)
#define QUEUE_MEMORY (10 * MILLISECOND)
#define LOOK_INTERVAL (200 * MICROSECOND)
#define COUNT_INTERVAL (100 * MILLISECOND)

struct core core;

static uint32_t ranks, host_processors;
static uint64_t last_slow_yield, next_count;

void core_init(uint32_t local_size)
{
    ranks = local_size;
    host_processors = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    next_count = 0;
    core = (struct core){0};
}

/* Counted afresh from time to time, since ranks may be pinned while they run. */
static uint32_t job_processors(uint64_t now)
{
    static uint32_t count;

    if (now >= next_count) {
        count = node_transport.count_processors();
        next_count = now + COUNT_INTERVAL;
    }
    return count;
}

bool core_is_one_for_each(uint64_t now)
{
    return ranks <= job_processors(now);
}

bool core_keep_apart(uint64_t now)
{
    static uint64_t last_look;
    static bool is_apart;

    if (ranks == 1 || !core_is_one_for_each(now))
        return false;
    if (now - last_look >= LOOK_INTERVAL) {
        int here = sched_getcpu();

        last_look = now;
        is_apart = here >= 0 && node_transport.count_others_on(here) == 0;
    }
    return is_apart;
}

bool core_is_overloaded(uint64_t now)
{
    static uint64_t next_look, interval;

    if (!core.is_crowded || now < next_look)
        return false;

    int here = sched_getcpu();
    bool is_overloaded = here >= 0 && node_transport.count_others_on(here) * job_processors(now) >= ranks;
    /* The ranks may be bound that way. */
    interval = is_overloaded ? MIN(interval + MILLISECOND / 2, COUNT_INTERVAL) : 0;
    next_look = now + MILLISECOND + interval;
    return is_overloaded;
}

/* Linux counts runnable threads only for the whole host, so they are held against all its processors: beside a job
 * that is confined to a few, most of them run elsewhere. */
static bool are_threads_queuing(uint64_t now, uint32_t others_here)
{
    uint32_t awake = node_transport.count_awake();

    if (others_here > 0 && awake > job_processors(now))
        return true;

    uint32_t runnable = runnable_threads();
    return runnable > MAX(host_processors, awake) && runnable != UINT32_MAX;
}

/* A yield need not pass the core to another scheduling group, and Hydra, Slurm and containers may give each rank a
 * group of its own. So if yields find nobody although threads are queuing, on a core that has lately been lost for a
 * whole slice, only a sleep gives way. */
static void look_for_queue(uint64_t now)
{
    static uint64_t last_look;

    if (now >= MAX(last_slow_yield, core.hogged_until) + QUEUE_MEMORY || now - last_look < LOOK_INTERVAL)
        return;
    last_look = now;
    if (are_threads_queuing(now, node_transport.count_others_on(sched_getcpu())))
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
    if (switches == 0)
        look_for_queue(now);
}

/* A slice that went to a rank of this job is not lost. Any other runnable thread may have had it, even if it could be
 * outside our cpuset: to sleep needlessly costs far less than to yield to a hog. */
static bool went_to_stranger(uint64_t start, uint64_t end)
{
    if (core_is_one_for_each(end))
        return true;
    return !node_transport.had_long_turn(sched_getcpu(), start) && runnable_threads() > node_transport.count_awake();
}

uint64_t core_yield(uint64_t now)
{
    static THREAD_LOCAL unsigned yields;
    static THREAD_LOCAL uint8_t lost_slices; /* a bit for each of the last eight yields */
    static uint64_t turn_start, long_turn_end;

    if (now > turn_start + LONG_TURN)
        long_turn_end = now;
    node_transport.note_turn(long_turn_end);
    lock_yield();
    node_transport.note_turn(NEVER);

    uint64_t after = turn_start = clock_now();
    if (after - now >= SLOW_YIELD)
        last_slow_yield = after;

    bool is_lost = last_slow_yield == after && went_to_stranger(now, after);
    /* One alone may be an interrupt or a daemon. */
    if (is_lost && lost_slices)
        core.hogged_until = after + MIN(HOG_MEMORY * (after - now), HOG_MEMORY_MAX);
    lost_slices = (uint8_t)(lost_slices << 1 | is_lost);
    if (++yields % YIELDS_PER_SAMPLE == 0)
        sample_crowding(after);
    return after;
}
