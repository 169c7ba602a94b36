/* Clients are killed at random moments in all kinds of traffic. Each call gives the right result or the error, and the
 * server goes on to the next client with nothing left over.
 *
 * Arguments: mpiexec, and perhaps the number of clients and a seed. */
#include "tests/dynamic/loss/clients.h"

#include <malloc.h>

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        int error_ = (call);                                                                                           \
        if (error_ != MPI_SUCCESS)                                                                                     \
            return error_;                                                                                             \
    } while (0)

enum { MOST = 1 << 16, MOST_RANKS = 8, LONGEST_LIFE = 20000000 };

static int in[MOST * MOST_RANKS], out[MOST * MOST_RANKS], rank, size;
static uint64_t state; /* the same on all ranks */

static int draw_count(void)
{
    static const int counts[] = {1, 100, 12000, MOST};

    return counts[random_below(&state, COUNT_OF(counts))];
}

static int pass_messages(const struct visit *visit)
{
    int count = draw_count(), distance = 1 + (int)random_below(&state, (uint64_t)size - 1);
    int to = (rank + distance) % size, from = (rank + size - distance) % size;
    size_t bytes = (size_t)count * sizeof(int);
    MPI_Request request;

    fill(in, bytes, (uint64_t)rank);
    (random_below(&state, 2) ? MPI_Isend : MPI_Issend)(in, count, MPI_INT, to, 0, visit->merged, &request);
    int error = MPI_Recv(out, count, MPI_INT, from, MPI_ANY_TAG, visit->merged, MPI_STATUS_IGNORE);
    int send_error = MPI_Wait(&request, MPI_STATUS_IGNORE);

    CHECK(error || holds(out, bytes, (uint64_t)from));
    return error ? error : send_error;
}

static int sum(MPI_Comm comm, int expected, bool blocks)
{
    int count = draw_count();
    MPI_Request request;

    for (int index = 0; index < count; index++)
        in[index] = index;
    if (blocks) {
        TRY(MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, comm));
    } else {
        TRY(MPI_Iallreduce(in, out, count, MPI_INT, MPI_SUM, comm, &request));
        TRY(MPI_Wait(&request, MPI_STATUS_IGNORE)); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    }
    for (int index = 0; index < count; index++)
        CHECK_EQUAL(out[index], index * expected);
    return MPI_SUCCESS;
}

static int run_collectives(const struct visit *visit)
{
    int count = draw_count(), root = (int)random_below(&state, (uint64_t)size);
    size_t bytes = (size_t)count * sizeof(int);

    fill(in, bytes, (uint64_t)rank);
    TRY(MPI_Allgather(in, count, MPI_INT, out, count, MPI_INT, visit->merged));
    for (int from = 0; from < size; from++)
        CHECK(holds(out + (size_t)from * (size_t)count, bytes, (uint64_t)from));
    TRY(MPI_Bcast(in, count, MPI_INT, root, visit->merged));
    CHECK(holds(in, bytes, (uint64_t)root));
    TRY(MPI_Alltoall(out, count, MPI_INT, in, count, MPI_INT, visit->merged));
    CHECK(holds(in + (size_t)root * (size_t)count, bytes, (uint64_t)rank));
    TRY(sum(visit->merged, size, random_below(&state, 2)));
    TRY(sum(visit->inter, size - size_of(MPI_COMM_WORLD), random_below(&state, 2)));
    return MPI_Barrier(visit->inter);
}

static int construct(const struct visit *visit, MPI_Comm *comm)
{
    MPI_Request request;
    MPI_Group group;
    int error;

    switch (random_below(&state, 6)) {
    case 0:
        return MPI_Comm_dup(visit->inter, comm);
    case 1:
        return MPI_Comm_split(visit->merged, 0, -rank, comm);
    case 2:
        return MPI_Intercomm_merge(visit->inter, !is_client, comm);
    case 3:
        return MPI_Intercomm_create(MPI_COMM_WORLD, 0, visit->inter, 0, 0, comm);
    case 4:
        TRY(MPI_Comm_idup(visit->merged, comm, &request));
        return MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    default:
        MPI_Comm_group(visit->merged, &group);
        error = MPI_Comm_create_group(visit->merged, group, 0, comm);
        MPI_Group_free(&group);
        return error;
    }
}

/* MPI_Intercomm_create is collective over the server's own communicator, so both ranks must call it or neither. */
static int agree(int error)
{
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return error;
}

static int make_communicators(const struct visit *visit)
{
    MPI_Comm comm;
    int error = construct(visit, &comm);

    if (error == MPI_SUCCESS) {
        error = MPI_Barrier(comm);
        MPI_Comm_free(&comm);
    }
    int common = agree(error);
    return error || !common ? error : MPI_Probe(MPI_ANY_SOURCE, 0, visit->inter, MPI_STATUS_IGNORE);
}

static int access_window(MPI_Win win, int target)
{
    int count = draw_count();
    MPI_Request request;

    TRY(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win));
    fill(in, (size_t)count * sizeof(int), (uint64_t)rank);
    TRY(MPI_Put(in, count, MPI_INT, target, 0, count, MPI_INT, win));
    TRY(MPI_Win_flush(target, win));
    TRY(MPI_Rget(out, count, MPI_INT, target, 0, count, MPI_INT, win, &request));
    TRY(MPI_Wait(&request, MPI_STATUS_IGNORE)); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    CHECK(holds(out, (size_t)count * sizeof(int), (uint64_t)rank));
    TRY(MPI_Win_unlock(target, win));
    TRY(MPI_Win_fence(0, win));
    for (int other = 0; other < size; other++)
        TRY(MPI_Accumulate(in, count, MPI_INT, other, 0, count, MPI_INT, MPI_BXOR, win));
    return MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

/* A client comes first, so that it is the one that allocates. */
static int share_window(const struct visit *visit, MPI_Win *win)
{
    MPI_Comm node;
    void *base;

    TRY(MPI_Comm_split_type(visit->merged, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &node));
    int error = size_of(node) == size
                    ? MPI_Win_allocate_shared(MOST * sizeof(int), 1, MPI_INFO_NULL, node, &base, win)
                    : MPI_Win_allocate(MOST * sizeof(int), 1, MPI_INFO_NULL, visit->merged, &base, win);

    MPI_Comm_free(&node);
    return error;
}

/* The user's memory is freed at once, so that a sanitizer sees whether the library still touches it. */
static int use_windows(const struct visit *visit)
{
    uint64_t flavor = random_below(&state, 3);
    void *own = allocate(MOST * sizeof(int)), *base;
    MPI_Win win;
    int error = flavor == 0   ? MPI_Win_create(own, MOST * sizeof(int), 1, MPI_INFO_NULL, visit->merged, &win)
                : flavor == 1 ? MPI_Win_allocate(MOST * sizeof(int), 1, MPI_INFO_NULL, visit->merged, &base, &win)
                              : share_window(visit, &win);

    if (error == MPI_SUCCESS) {
        MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
        for (int round = 0; round < 3 && !error; round++)
            error = access_window(win, (int)random_below(&state, (uint64_t)size));
        int last_error = MPI_Win_free(&win);

        CHECK(win == MPI_WIN_NULL);
        error = error ? error : last_error;
    }
    free(own);
    return error;
}

static void die_soon(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    uint64_t own_state = state + 1;
    struct itimerspec when = {.it_value.tv_nsec = 1 + (long)random_below(&own_state, LONGEST_LIFE)};
    timer_t timer;

    if ((int)random_below(&own_state, (uint64_t)size_of(MPI_COMM_WORLD)) != rank_in(MPI_COMM_WORLD))
        return;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && timer_settime(timer, 0, &when, NULL) == 0);
}

static void serve_or_visit(long number)
{
    static int (*const activities[])(const struct visit *visit) = {pass_messages, run_collectives, make_communicators,
                                                                   use_windows};
    struct visit visit = visit_begin(1 + (int)(number / COUNT_OF(activities) % 2), number);
    int error;

    state = (uint64_t)number;
    rank = rank_in(visit.merged);
    size = size_of(visit.merged);
    CHECK(size <= MOST_RANKS);
    let_client_go(&visit);
    if (is_client)
        die_soon();
    while (!(error = activities[number % COUNT_OF(activities)](&visit)))
        continue;
    CHECK_ABORTED(error);
    visit_end(&visit, SIGKILL);
}

struct footprint {
    long descriptors, mappings, heap;
};

static struct footprint measure(void)
{
    return (struct footprint){count_entries("/proc/self/fd"), count_entries("/proc/self/map_files"),
                              (long)mallinfo2().uordblks};
}

/* The last client's remains may still be on their way out. The allowances are for caches that fill up late. */
static void check_flat(struct footprint before)
{
    for (int attempt = 0;; attempt++) {
        struct footprint now = measure();
        int flag;

        if (getenv("TEST_VERBOSE") || attempt == 100)
            printf("descriptors %ld to %ld, mappings %ld to %ld, heap %ld to %ld\n", before.descriptors,
                   now.descriptors, before.mappings, now.mappings, before.heap, now.heap);
        if (now.descriptors <= before.descriptors &&
            (SANITIZED || (now.mappings <= before.mappings + 8 && now.heap <= before.heap + (4 << 20))))
            return;
        CHECK(attempt < 100);
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        sleep_milliseconds(100);
    }
}

int main(int argc, char **argv)
{
    long number = begin(argc, argv);

    if (is_client)
        serve_or_visit(number);

    long clients = argc > 2 ? strtol(argv[2], NULL, 10) : is_one_node() ? 24 : 8;
    long seed = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
    struct footprint halfway = {0};

    for (long client = 0; client < clients; client++) {
        serve_or_visit(seed * clients + client);
        if (client == clients / 2)
            halfway = measure();
    }
    check_flat(halfway);
    CHECK_EQUAL(counter(MPIX_COUNTER_LIVE_REQUESTS), 0);
    MPI_Finalize();
    return 0;
}
