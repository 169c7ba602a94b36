/* The hop is the floor under any latency. On a virtual machine it changes whenever the host moves the cores. */
#include "bench.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The time depends on where a line's address puts it in the cache, so several lines are tried. */
enum { LINES = 9, ROUND_TRIPS = 40, SPINS_BEFORE_YIELD = 5000 };

struct shared {
    struct {
        _Alignas(256) atomic_ulong turn;
    } lines[LINES];
    _Alignas(256) char scratch[SHARED_SIZE];
};

static struct shared *map_shared(const char *name, int flags)
{
    int descriptor = shm_open(name, O_RDWR | flags, 0600);
    void *memory = MAP_FAILED;

    if (descriptor < 0)
        return NULL;
    if (ftruncate(descriptor, sizeof(struct shared)) == 0)
        memory = mmap(NULL, sizeof(struct shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return memory == MAP_FAILED ? NULL : memory;
}

static struct shared *connect_pair(void)
{
    struct shared *shared = NULL;
    char name[64] = "";
    int mapped, other_mapped;

    if (rank == 0) {
        snprintf(name, sizeof name, "/minimpi-bench-%ld-%.6f", (long)getpid(), now());
        shared = map_shared(name, O_CREAT | O_EXCL);
        MPI_Send(name, sizeof name, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(name, sizeof name, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        shared = map_shared(name, 0);
    }
    mapped = shared != NULL;
    MPI_Sendrecv(&mapped, 1, MPI_INT, 1 - rank, 0, &other_mapped, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (rank == 0)
        shm_unlink(name);
    return other_mapped ? shared : NULL;
}

static struct shared *get_shared(void)
{
    static struct shared *shared;
    static bool tried;

    if (!tried && rank < 2)
        shared = connect_pair();
    tried = true;
    return shared;
}

void *shared_scratch(void)
{
    struct shared *shared = get_shared();

    return shared ? shared->scratch : NULL;
}

/* Rank 0 writes the odd turns and rank 1 the even ones. Yielding keeps this finite when they share a core. */
static void take_turns(atomic_ulong *turn, unsigned long first, unsigned long count)
{
    for (unsigned long mine = first + (unsigned long)rank; mine < first + 2 * count; mine += 2) {
        for (unsigned spins = 1; atomic_load_explicit(turn, memory_order_acquire) != mine; spins++)
            if (spins % SPINS_BEFORE_YIELD == 0)
                sched_yield();
        atomic_store_explicit(turn, mine + 1, memory_order_release);
    }
}

double measure_hop(void)
{
    static unsigned long next_turn;
    struct shared *shared = get_shared();
    double times[LINES];

    if (!shared)
        return 0;
    for (int line = 0; line < LINES; line++) {
        double start;

        take_turns(&shared->lines[line].turn, next_turn, 2);
        start = now();
        take_turns(&shared->lines[line].turn, next_turn + 4, ROUND_TRIPS);
        times[line] = (now() - start) / (2 * ROUND_TRIPS);
    }
    next_turn += 4 + 2 * ROUND_TRIPS;
    return median(times, LINES);
}
