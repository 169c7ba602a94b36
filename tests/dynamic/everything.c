/* Usage: everything CLIENT_RANKS. Messages, merging, collectives, splits and windows work between two jobs. */
#include "tests/dynamic/jobs.h"

enum { LARGE = 300000 };

static void check_collectives(MPI_Comm comm)
{
    int rank = rank_in(comm), size = size_of(comm), sum;
    int *ranks = allocate((size_t)size * sizeof *ranks);
    char *data = allocate(LARGE);

    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
    MPI_Allgather(&rank, 1, MPI_INT, ranks, 1, MPI_INT, comm);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(ranks[i], i);
    if (rank == size - 1)
        fill(data, LARGE, 4);
    MPI_Bcast(data, LARGE, MPI_BYTE, size - 1, comm);
    CHECK(holds(data, LARGE, 4));
    free(ranks);
    free(data);
}

static void check_window(MPI_Comm comm, MPI_Win win)
{
    long one = 1, count;

    for (int target = 0; target < size_of(comm); target++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
        MPI_Get(&count, 1, MPI_LONG, target, 0, 1, MPI_LONG, win);
        MPI_Win_flush(target, win);
        count++;
        MPI_Put(&count, 1, MPI_LONG, target, 0, 1, MPI_LONG, win);
        MPI_Win_unlock(target, win);
    }
    MPI_Win_fence(0, win);
    for (int target = 0; target < size_of(comm); target++)
        MPI_Accumulate(&one, 1, MPI_LONG, target, 0, 1, MPI_LONG, MPI_SUM, win);
    MPI_Win_fence(0, win);
    MPI_Get(&count, 1, MPI_LONG, rank_in(comm), 0, 1, MPI_LONG, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_EQUAL(count, 2 * size_of(comm));
    MPI_Win_free(&win);
}

static void check_windows(MPI_Comm comm)
{
    long own = 0, *memory;
    MPI_Win win;

    MPI_Win_create(&own, sizeof own, 1, MPI_INFO_NULL, comm, &win);
    check_window(comm, win);
    MPI_Win_allocate(sizeof *memory, 1, MPI_INFO_NULL, comm, &memory, &win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank_in(comm), 0, win);
    *memory = 0;
    MPI_Win_unlock(rank_in(comm), win);
    MPI_Barrier(comm);
    check_window(comm, win);
}

static void check_shared_memory(MPI_Comm comm)
{
    MPI_Comm node;
    MPI_Win win;
    int *own, *next;

    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    /* Jobs that are kept off shared memory count as different nodes. */
    if (!getenv("AGENT"))
        CHECK_EQUAL(size_of(node), size_of(getenv("MINIMPI_SHM") ? MPI_COMM_WORLD : comm));
    MPI_Win_allocate_shared(sizeof *own, 1, MPI_INFO_NULL, node, &own, &win);
    *own = rank_in(node);
    MPI_Win_fence(0, win);
    int neighbour = (rank_in(node) + 1) % size_of(node);
    MPI_Win_shared_query(win, neighbour, &(MPI_Aint){0}, &(int){0}, &next);
    CHECK_EQUAL(*next, neighbour);
    MPI_Win_free(&win);
    MPI_Comm_free(&node);
}

static void check_merged(MPI_Comm inter, bool is_server)
{
    MPI_Comm both, half;

    MPI_Intercomm_merge(inter, is_server, &both);
    CHECK_EQUAL(rank_in(both), rank_in(inter) + (is_server ? remote_size_of(inter) : 0));
    MPI_Comm_free(&both);

    MPI_Intercomm_merge(inter, true, &both);
    MPI_Comm_disconnect(&inter);
    CHECK(inter == MPI_COMM_NULL);
    check_collectives(both);
    check_windows(both);
    MPI_Comm_split(both, rank_in(both) % 2, -rank_in(both), &half);
    check_collectives(half);
    MPI_Comm_free(&half);
    check_shared_memory(both);
    MPI_Comm_disconnect(&both);
}

int main(int count, char **arguments)
{
    bool is_server = !has_role(arguments, "client");
    pid_t job = 0;
    MPI_Comm inter, copy;
    int one = 1, sum;

    CHECK(count >= 2);
    MPI_Init(NULL, NULL);
    int last = size_of(MPI_COMM_WORLD) - 1;
    if (is_server)
        inter = accept_new_job(MPI_COMM_WORLD, last, (int)strtol(arguments[1], NULL, 10), "client", &job);
    else
        MPI_Comm_connect(arguments[2], MPI_INFO_NULL, last, MPI_COMM_WORLD, &inter);
    CHECK_EQUAL(rank_in(inter), rank_in(MPI_COMM_WORLD));
    check_all_pairs(inter, 8);
    check_all_pairs(inter, 20000);
    MPI_Comm_dup(inter, &copy);
    check_all_pairs(copy, LARGE);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, copy);
    CHECK_EQUAL(sum, remote_size_of(inter));
    MPI_Comm_free(&copy);
    check_merged(inter, is_server);
    job_await(job);
    return MPI_Finalize();
}
