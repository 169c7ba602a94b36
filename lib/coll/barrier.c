#include "lib/coll/algorithms.h"

/* After the round at distance d a rank has heard, at first or second hand, from the 2d - 1 ranks before it. */
static void disseminate(struct schedule *schedule)
{
    int rank = schedule->comm->rank, size = schedule->comm->size;

    for (int distance = 1; distance < size; distance = doubled(distance, size)) {
        schedule_send(schedule, rank_after(rank, distance, size), NO_DATA);
        schedule_receive_and_wait(schedule, rank_before(rank, distance, size), NO_DATA);
    }
}

static int barrier(struct schedule *schedule)
{
    if (LIKELY(!comm_is_inter(schedule->comm))) {
        disseminate(schedule);
        return MPI_SUCCESS;
    }
    schedule_enter_group(schedule);
    disseminate(schedule);
    schedule_leave_group(schedule);
    if (schedule->comm->rank == 0) {
        schedule_send(schedule, 0, NO_DATA);
        schedule_receive_and_wait(schedule, 0, NO_DATA);
    }
    bcast_in_group(schedule, NO_DATA);
    return MPI_SUCCESS;
}

int coll_barrier(struct comm *comm)
{
    struct schedule schedule;

    schedule_init(&schedule, comm, FORM_BLOCKING);
    return schedule_close(&schedule, barrier(&schedule));
}

API(MPI_Barrier, MPI_Comm comm)
{
    return BLOCKING(comm, barrier(schedule));
}

API(MPI_Ibarrier, MPI_Comm comm, MPI_Request *request)
{
    return NONBLOCKING(comm, request, barrier(schedule));
}

API(MPI_Barrier_init, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return PERSISTENT(comm, info, request, barrier(schedule));
}
