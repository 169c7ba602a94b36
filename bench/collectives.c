/* Rows in which all ranks take part. */
#include "bench.h"

#include <stdatomic.h>

/* Rank 1 comes late, and rank 0 must not have left before it came. */
static void check_barrier(void)
{
    static unsigned long round;
    atomic_ulong *arrived = shared_scratch();

    round++;
    if (arrived && rank == 1) {
        stay_busy(20e-6);
        atomic_store(arrived, round);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    require(!arrived || atomic_load(arrived) >= round, "a rank left the barrier early");
}

static double barrier(size_t size, long repeats)
{
    double start = now(), elapsed;

    (void)size;
    for (long i = 0; i < repeats; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    elapsed = now() - start;
    check_barrier();
    return elapsed / (double)repeats;
}

/* The sum over all ranks of `base` + rank. */
static double expected_sum(double base)
{
    return rank_count * (base + (rank_count - 1) / 2.0);
}

static double allreduce(size_t size, long repeats)
{
    int count = (int)(size / sizeof(double));
    double *out = (double *)outgoing, *in = (double *)incoming, start, elapsed;

    for (int i = 0; i < count; i++) {
        out[i] = i + rank;
        in[i] = -1;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    start = now();
    for (long i = 0; i < repeats; i++) {
        out[0] = (double)(i + rank);
        MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        require(in[0] == expected_sum((double)i), "a sum is wrong");
    }
    elapsed = now() - start;
    for (int i = 1; i < count; i++)
        require(in[i] == expected_sum(i), "a sum is wrong");
    return elapsed / (double)repeats;
}

static double alltoall(size_t size, long repeats)
{
    size_t words = size / sizeof *outgoing;
    double start, elapsed;

    require(size * rank_count <= BUFFER_SIZE, "too many ranks for the alltoall row");
    write_own(size * rank_count, batch_seed);
    MPI_Barrier(MPI_COMM_WORLD);
    start = now();
    for (long i = 0; i < repeats; i++)
        MPI_Alltoall(outgoing, (int)size, MPI_BYTE, incoming, (int)size, MPI_BYTE, MPI_COMM_WORLD);
    elapsed = now() - start;
    for (int source = 0; source < rank_count; source++)
        check_words(&incoming[source * words], size, stamp_of(source, batch_seed) + rank * words);
    return elapsed / (double)repeats;
}

static double ring_and_allreduce(size_t size, long repeats)
{
    double start = now();

    for (long i = 0; i < repeats; i++) {
        double mine = (double)(i + rank), sum;

        shift(1, outgoing, incoming, size, (uint64_t)i);
        MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        require(sum == expected_sum((double)i), "a sum is wrong");
    }
    return (now() - start) / (double)repeats;
}

static double ring_exchange(size_t size, long repeats)
{
    double start, elapsed;

    write_own(size, batch_seed);
    MPI_Barrier(MPI_COMM_WORLD);
    start = now();
    for (long i = 0; i < repeats; i++)
        MPI_Sendrecv(outgoing, (int)size, MPI_BYTE, next_rank(), 0, incoming, (int)size, MPI_BYTE, previous_rank(), 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    /* One rank can be several exchanges ahead of the last. */
    MPI_Barrier(MPI_COMM_WORLD);
    elapsed = now() - start;
    check_from(previous_rank(), size, batch_seed);
    return elapsed / (double)repeats;
}

/* A fixed amount of work with no computing in it, which is the hardest for jobs that share their cores. */
static double whole_job(void)
{
    uint64_t out, in;

    outgoing = &out;
    incoming = &in;
    double seconds = ring_and_allreduce(sizeof out, quick ? 20000 : 500000);
    outgoing = incoming = NULL;
    return 1e9 * seconds;
}

const struct row collective_rows[] = {
    {"barrier", "Barrier", .batch = barrier},
    {"allreduce", "Allreduce, a sum of doubles", {8, MIB}, .batch = allreduce},
    {"alltoall", "Alltoall with this size for each rank", {64 * KIB}, .batch = alltoall},
    {"crowded",
     "a ring exchange and an 8-byte Allreduce, meant for more ranks than cores",
     {4 * KIB},
     ROW_OWN_JOB | ROW_NO_HOP,
     .ranks = 8,
     .batch = ring_and_allreduce},
    {"crowded-allreduce", "Allreduce, likewise", {MIB}, ROW_OWN_JOB | ROW_NO_HOP, .ranks = 8, .batch = allreduce},
    {"crowded-alltoall", "Alltoall, likewise", {64}, ROW_OWN_JOB | ROW_NO_HOP, .ranks = 8, .batch = alltoall},
    {"crowded-exchange",
     "a ring exchange, likewise",
     {100000},
     ROW_OWN_JOB | ROW_NO_HOP,
     .ranks = 8,
     .batch = ring_exchange},
    {"jobs-in-turn", "a fixed job, of which compare runs four in turn", {0}, ROW_OWN_JOB, .once = whole_job, "ns"},
    {"jobs-at-once", "the same job, of which compare runs four at once", {0}, ROW_OWN_JOB, .once = whole_job, "ns"},
    {0},
};
