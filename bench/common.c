#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

int rank, rank_count;
bool quick;
double started_at;
uint64_t batch_seed, *outgoing, *incoming;

double seconds_on(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

void stay_busy(double seconds)
{
    for (double start = now(); now() - start < seconds;)
        continue;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void *allocate(size_t size)
{
    void *memory = NULL;

    require(posix_memalign(&memory, 4096, size) == 0, "out of memory");
    return memory;
}

void fail(const char *what)
{
    fprintf(stderr, "minimpi-bench: rank %d: %s\n", rank, what);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

/* The data is a run of consecutive numbers, because some rows write and check it inside the timed part. */
void write_words(uint64_t *words, size_t size, uint64_t first)
{
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = first + i;
}

void check_words(const uint64_t *words, size_t size, uint64_t first)
{
    uint64_t difference = 0;

    for (size_t i = 0; i < size / sizeof *words; i++)
        difference |= words[i] ^ (first + i);
    require(difference == 0, "wrong data arrived");
}

void shift(int distance, uint64_t *out, uint64_t *in, size_t size, uint64_t seed)
{
    int ahead = (rank + distance) % rank_count, behind = (rank + rank_count - distance) % rank_count;

    write_words(out, size, stamp_of(rank, seed));
    MPI_Sendrecv(out, words_in(size), MPI_UINT64_T, ahead, 0, in, words_in(size), MPI_UINT64_T, behind, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check_words(in, size, stamp_of(behind, seed));
}
