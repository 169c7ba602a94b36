/* What progress without the application is worth, and what it costs. */
#include "bench.h"

#include <float.h>
#include <semaphore.h>
#include <stdlib.h>

enum { SAMPLES = 200, COMPUTE_RUNS = 11, COMPUTE_STEPS = 10 * 1000 * 1000 };

/* Between two samples the other side has the time to fall asleep again. */
static const double PAUSE = 200e-6;
static const double TARGET_SLEEP = 0.1;

/* Two sleeping threads wake each other in turn, with no MPI. */
static double wake_up(void)
{
    sem_t *doorbells = shared_scratch();
    double times[SAMPLES] = {0};

    require(rank > 1 || doorbells, "the wake-up row needs ranks 0 and 1 on one host");
    if (rank < 2)
        sem_init(&doorbells[rank], 1, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < SAMPLES && rank == 1; i++) {
        require(sem_wait(&doorbells[1]) == 0, "sem_wait failed");
        sem_post(&doorbells[0]);
    }
    for (int i = 0; i < SAMPLES && rank == 0; i++) {
        stay_busy(PAUSE);
        times[i] = now();
        sem_post(&doorbells[1]);
        require(sem_wait(&doorbells[0]) == 0, "sem_wait failed");
        times[i] = now() - times[i];
    }
    return 1e9 * median(times, SAMPLES);
}

static void put_under_lock(uint64_t value, MPI_Win window)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Put(&value, 1, MPI_UINT64_T, 1, 0, 1, MPI_UINT64_T, window);
    MPI_Win_unlock(1, window);
}

/* Sampling stops before the target wakes, so a library that needs the target gives one sample: the rest of the sleep.
 */
static double sleeping_target(void)
{
    uint64_t *memory = allocate(sizeof *memory), count = 0;
    double times[SAMPLES] = {0}, start;
    MPI_Win window;

    MPI_Win_create(memory, sizeof *memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Barrier(MPI_COMM_WORLD);
    start = now();
    if (rank == 0) {
        stay_busy(TARGET_SLEEP / 10);
        do {
            stay_busy(PAUSE);
            times[count] = now();
            put_under_lock(count + 1, window);
            times[count] = now() - times[count];
        } while (++count < SAMPLES && now() - start < 0.8 * TARGET_SLEEP);
    } else {
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * TARGET_SLEEP)}, NULL);
    }
    MPI_Bcast(&count, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    MPI_Win_free(&window);
    require(rank != 1 || *memory == count, "the window holds wrong data");
    free(memory);
    return 1e9 * median(times, count);
}

/* The best of several runs, each many time slices long: a thread that competes slows all of them, and noise only some.
 */
static double time_computing(uint64_t *result)
{
    double best = DBL_MAX;

    for (int run = 0; run < COMPUTE_RUNS; run++) {
        volatile uint64_t kept = 1; /* holds the loop between the two readings of the clock */
        double start = now(), time;
        uint64_t value = kept;

        for (int i = 0; i < COMPUTE_STEPS; i++)
            value = (value ^ value >> 29) * UINT64_C(0x9E3779B97F4A7C15);
        kept = value;
        time = now() - start;
        best = time < best ? time : best;
        *result = kept;
    }
    return best;
}

/* All ranks compute, first with a used window open and a receive posted, then after MPI_Finalize. */
static double idle_engine(void)
{
    uint64_t *memory = allocate(sizeof *memory), result, bare_result;
    double with_library, bare;
    MPI_Request request;
    MPI_Win window;

    MPI_Win_create(memory, sizeof *memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Irecv(NULL, 0, MPI_BYTE, previous_rank(), 0, MPI_COMM_WORLD, &request);
    if (rank == 0)
        put_under_lock(1, window);
    MPI_Barrier(MPI_COMM_WORLD);
    with_library = time_computing(&result);
    MPI_Send(NULL, 0, MPI_BYTE, next_rank(), 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_free(&window);
    require(rank != 1 || *memory == 1, "the window holds wrong data");
    free(memory);
    MPI_Finalize();
    bare = time_computing(&bare_result);
    require(result == bare_result, "the loop gave two results");
    return 100 * with_library / bare;
}

const struct row engine_rows[] = {
    {"wake-up", "a round trip between two sleeping threads, with no MPI", .flags = ROW_OWN_JOB, .once = wake_up, "ns"},
    {"sleeping-target", "an 8-byte lock, Put and unlock on a target that sleeps for 0.1 s", .flags = ROW_OWN_JOB,
     .once = sleeping_target, "ns"},
    {"idle-engine", "a compute loop's time beside the idle library, against its time after MPI_Finalize",
     .flags = ROW_OWN_JOB, .once = idle_engine, "%"},
    {0},
};
