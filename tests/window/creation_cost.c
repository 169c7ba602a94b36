/* For a job on many nodes. The bytes that making a window moves grow with the logarithm of the job's size, and those
 * that it holds not at all, but for what each rank of the node costs. Rank 0 then reaches every rank. */
#include "tests/harness/check.h"

#include <malloc.h>
#include <minimpi/minimpi.h>

enum { WINDOWS = 6, PER_NEIGHBOUR = 80, MOVED_PER_DOUBLING = 256, HELD_ALWAYS = 3000 };
enum { SENT, RECEIVED, HELD, COSTS };

static void add_costs(MPI_Count costs[COSTS], int sign)
{
    MPI_Count now[COSTS] = {[HELD] = (MPI_Count)mallinfo2().uordblks};

    MPIX_Counter_read(MPIX_COUNTER_BYTES_SENT, &now[SENT]);
    MPIX_Counter_read(MPIX_COUNTER_BYTES_RECEIVED, &now[RECEIVED]);
    for (int cost = 0; cost < COSTS; cost++)
        costs[cost] += sign * now[cost];
}

static MPI_Win make_window(void)
{
    int rank = rank_in(MPI_COMM_WORLD), *memory;
    MPI_Win win;

    MPI_Win_allocate((MPI_Aint)sizeof(int) * (rank + 1), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    memory[rank] = rank;
    return win;
}

/* The traffic is the busiest rank's. The heap is the mean of all, since it also has the frames that are under way. */
static void make_windows(MPI_Win windows[WINDOWS], MPI_Count costs[COSTS])
{
    add_costs(costs, -1);
    for (int index = 0; index < WINDOWS; index++)
        windows[index] = make_window();
    add_costs(costs, 1);
    MPI_Allreduce(MPI_IN_PLACE, costs, HELD, MPI_COUNT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &costs[HELD], 1, MPI_COUNT, MPI_SUM, MPI_COMM_WORLD);
    costs[HELD] /= size_of(MPI_COMM_WORLD);
    for (int cost = 0; cost < COSTS; cost++)
        costs[cost] /= WINDOWS;
}

static void check_costs(const MPI_Count costs[COSTS], int size, int neighbours)
{
    int doublings = 0;

    while (1 << doublings < size)
        doublings++;
    printf("%d ranks, %d on a node: a rank sends up to %lld bytes, receives %lld and holds %lld\n", size, neighbours,
           (long long)costs[SENT], (long long)costs[RECEIVED], (long long)costs[HELD]);
    fflush(stdout);
    CHECK(costs[SENT] <= MOVED_PER_DOUBLING * doublings + PER_NEIGHBOUR * neighbours);
    CHECK(costs[RECEIVED] <= MOVED_PER_DOUBLING * doublings + PER_NEIGHBOUR * neighbours);
    CHECK(costs[HELD] <= HELD_ALWAYS + PER_NEIGHBOUR * neighbours);
}

static void reach_all(MPI_Win win, int size)
{
    MPI_Win_lock_all(0, win);
    for (int round = 0; round < 2; round++) {
        for (int rank = 0, value; rank < size; rank++) {
            MPI_Get(&value, 1, MPI_INT, rank, rank, 1, MPI_INT, win);
            MPI_Win_flush(rank, win);
            CHECK_EQUAL(value, rank);
        }
    }
    MPI_Win_unlock_all(win);
}

int main(void)
{
    MPI_Win windows[WINDOWS];
    MPI_Count costs[COSTS] = {0};

    MPI_Init(NULL, NULL);
    MPI_Comm node = node_comm();
    MPI_Win first = make_window(); /* which makes the connections */
    make_windows(windows, costs);
    if (rank_in(MPI_COMM_WORLD) == 0) {
        check_costs(costs, size_of(MPI_COMM_WORLD), size_of(node));
        reach_all(first, size_of(MPI_COMM_WORLD));
    }
    for (int index = 0; index < WINDOWS; index++)
        MPI_Win_free(&windows[index]);
    MPI_Win_free(&first);
    MPI_Comm_free(&node);
    return MPI_Finalize();
}
