/* minimpi-bench uses only standard MPI and POSIX, so that one source can be built against any library. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

enum { KIB = 1024, MIB = 1024 * 1024, SIZES_MAX = 16, BUFFER_SIZE = 16 * MIB, SWEEP_RANKS_MAX = 32 };

enum row_flags {
    ROW_OWN_JOB = 1,   /* it runs only when named, and then alone */
    ROW_THREADED = 2,  /* it needs MPI_THREAD_MULTIPLE */
    ROW_NO_HOP = 4,    /* its ranks do not keep a core each, so the hop says nothing about it */
    ROW_BY_SIZE = 8,   /* --quick takes every third size */
    ROW_BANDWIDTH = 16 /* an operation moves `size` bytes one way */
};

/* All ranks call a row's functions, and rank 0's result counts. A row has one of `batch`, `step`, `once` and
 * `among`. */
struct row {
    const char *name, *description;
    size_t sizes[SIZES_MAX]; /* in bytes, up to the first zero; a row may have none */
    unsigned flags;
    int ranks; /* how many it is meant for, if not 2 */

    /* Repeats the work and returns the seconds per operation. */
    double (*batch)(size_t size, long repeats);
    /* Optional. They surround all batches. */
    void (*begin)(size_t size);
    void (*end)(void);

    /* One operation of a row of the sweep: what applications do, on any number of ranks. It runs only when named,
     * writes its data afresh from the seed, and checks what arrives. */
    void (*step)(size_t size, uint64_t seed);

    /* Returns one figure in `unit`. It may call MPI_Finalize. */
    double (*once)(void);
    const char *unit;

    /* Returns the CPU time of `count` operations, for growth_of(). */
    double (*among)(int count);
};

/* Each list ends with a row that has no name. */
extern const struct row p2p_rows[], request_rows[], collective_rows[], window_rows[], engine_rows[], connect_rows[],
    footprint_rows[], file_rows[], relay_rows[], tenfold_rows[], thread_rows[], sweep_p2p_rows[],
    sweep_collective_rows[], sweep_datatype_rows[], sweep_window_rows[], sweep_object_rows[], sweep_file_rows[];

extern int rank, rank_count;
extern bool quick;
extern double started_at; /* now() just before MPI_Init */

/* New for each batch and equal on all ranks, so that data left from an earlier batch never passes. */
extern uint64_t batch_seed;

/* Two page-aligned areas of BUFFER_SIZE bytes, from malloc, for any row with `batch` or `step`. */
extern uint64_t *outgoing, *incoming;

/* common.c */
double seconds_on(clockid_t clock);
double now(void);
void stay_busy(double seconds);
/* Sends to the rank `distance` ahead, and checks what comes from the one as far behind. */
void shift(int distance, uint64_t *out, uint64_t *in, size_t size, uint64_t seed);
double median(double *values, size_t count);
void *allocate(size_t size);
_Noreturn void fail(const char *what);
void write_words(uint64_t *words, size_t size, uint64_t first);
void check_words(const uint64_t *words, size_t size, uint64_t first);

static inline void require(bool condition, const char *what)
{
    if (!condition)
        fail(what);
}

static inline int next_rank(void)
{
    return (rank + 1) % rank_count;
}

static inline int previous_rank(void)
{
    return (rank + rank_count - 1) % rank_count;
}

/* The first word of what a rank sends in a step. */
static inline uint64_t stamp_of(int sender, uint64_t seed)
{
    return seed + ((uint64_t)sender << 32);
}

static inline void write_own(size_t size, uint64_t seed)
{
    write_words(outgoing, size, stamp_of(rank, seed));
}

static inline void check_from(int sender, size_t size, uint64_t seed)
{
    check_words(incoming, size, stamp_of(sender, seed));
}

static inline int words_in(size_t size)
{
    return (int)(size / sizeof(uint64_t));
}

/* tenfold.c */
double growth_of(const struct row *row);

/* connect.c: the whole program of a client that the row starts. */
int run_client(const char *port);

/* hop.c. All ranks call these. */
enum { SHARED_SIZE = 4096 };
/* SHARED_SIZE bytes that ranks 0 and 1 share without MPI. NULL on other ranks, and if the two are on different hosts.
 */
void *shared_scratch(void);
/* The seconds that a cache line takes between the cores of ranks 0 and 1, or 0 without shared memory. */
double measure_hop(void);

#endif
