/* Several threads of each rank, each with a communicator of its own. */
#include "bench.h"

#include <pthread.h>

enum { THREADS = 4, IN_FLIGHT = 16, ROUNDS_PER_REPEAT = 64 };

static MPI_Comm comms[THREADS];
static long rounds;

static void duplicate_comms(size_t size)
{
    (void)size;
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
}

static void free_comms(void)
{
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&comms[i]);
}

static void *exchange(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *)argument;
    MPI_Request requests[2 * IN_FLIGHT];
    uint64_t out[IN_FLIGHT], in[IN_FLIGHT];

    for (long round = 0; round < rounds; round++) {
        write_words(out, sizeof out, (uint64_t)round);
        for (int i = 0; i < IN_FLIGHT; i++) {
            MPI_Irecv(&in[i], 1, MPI_UINT64_T, 1 - rank, 0, comm, &requests[i]);
            MPI_Isend(&out[i], 1, MPI_UINT64_T, 1 - rank, 0, comm, &requests[IN_FLIGHT + i]);
        }
        MPI_Waitall(2 * IN_FLIGHT, requests, MPI_STATUSES_IGNORE);
        check_words(in, sizeof in, (uint64_t)round);
    }
    return NULL;
}

static double four_threads(size_t size, long repeats)
{
    pthread_t threads[THREADS];
    double start = now();

    (void)size;
    rounds = ROUNDS_PER_REPEAT * repeats;
    for (int i = 0; rank < 2 && i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, exchange, &comms[i]) == 0, "cannot start a thread");
    for (int i = 0; rank < 2 && i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return (now() - start) / ((double)rounds * THREADS * IN_FLIGHT);
}

const struct row thread_rows[] = {
    {"four-threads",
     "one of 16 exchanges in flight, in each of 4 threads",
     {8},
     ROW_OWN_JOB | ROW_THREADED | ROW_NO_HOP,
     .batch = four_threads,
     duplicate_comms,
     free_comms},
    {0},
};
