/* Ranks that share one core pass a token, each waiting for it in a loop of some call that only polls. A loop that kept
 * the core would spend a time slice on every hop, and make tens of thousands of calls in it. Calls are counted, not
 * time, so that the load on the machine does not matter. */
#include "tests/harness/check.h"

#include <sched.h>

enum { LAPS = 10, CALLS_PER_LAP_MAX = 4000 };
enum way { TEST, TESTANY, TESTSOME, TESTALL, GET_STATUS, IPROBE, IMPROBE, WAYS };

static bool has_come(enum way way, MPI_Request *request, MPI_Message *message)
{
    int flag = 0, index;

    if (way == TEST)
        MPI_Test(request, &flag, MPI_STATUS_IGNORE);
    else if (way == TESTANY)
        MPI_Testany(1, request, &index, &flag, MPI_STATUS_IGNORE);
    else if (way == TESTSOME)
        MPI_Testsome(1, request, &flag, &index, MPI_STATUSES_IGNORE);
    else if (way == TESTALL)
        MPI_Testall(1, request, &flag, MPI_STATUSES_IGNORE);
    else if (way == GET_STATUS)
        MPI_Request_get_status(*request, &flag, MPI_STATUS_IGNORE);
    else if (way == IPROBE)
        MPI_Iprobe(MPI_ANY_SOURCE, way, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    else
        MPI_Improbe(MPI_ANY_SOURCE, way, MPI_COMM_WORLD, &flag, message, MPI_STATUS_IGNORE);
    return flag;
}

/* Returns how many calls it took. */
static long poll_for_token(enum way way)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Message message;
    long calls = 1;

    if (way < IPROBE)
        MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, way, MPI_COMM_WORLD, &request);
    while (!has_come(way, &request, &message))
        calls++;
    if (way == IPROBE)
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, way, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (way == IMPROBE)
        MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return calls;
}

static void share_one_core(void)
{
    int core = sched_getcpu();
    cpu_set_t one;

    MPI_Bcast(&core, 1, MPI_INT, 0, MPI_COMM_WORLD);
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    share_one_core();

    int rank = rank_in(MPI_COMM_WORLD), next = (rank + 1) % size_of(MPI_COMM_WORLD);
    for (enum way way = 0; way < WAYS; way++) {
        int quick_laps = 0;

        for (int lap = 0; lap < LAPS; lap++) {
            if (rank == 0)
                MPI_Send(NULL, 0, MPI_BYTE, next, way, MPI_COMM_WORLD);
            quick_laps += poll_for_token(way) <= CALLS_PER_LAP_MAX;
            if (rank != 0)
                MPI_Send(NULL, 0, MPI_BYTE, next, way, MPI_COMM_WORLD);
        }
        CHECK_THAT(quick_laps > LAPS / 2, "way %d gave the core up in only %d laps of %d", way, quick_laps, LAPS);
    }
    MPI_Finalize();
    return 0;
}
