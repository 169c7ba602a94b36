/* 100,000 communicators live at once, and a million that come and go with flat memory. */
#include "tests/comm/common.h"

enum { LIVE = 100000, CYCLES = SANITIZED ? 20000 : 1000000, SHARED_EVERY = 50 };

static void check_live(void)
{
    MPI_Comm *comms = allocate(LIVE * sizeof(MPI_Comm));
    MPI_Request *requests = allocate(LIVE * sizeof(MPI_Request));
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    long before = resident_kib();

    /* In batches, so that the ranks need not run in step. */
    for (int i = 0; i < LIVE; i++) {
        MPI_Comm_idup(MPI_COMM_WORLD, &comms[i], &requests[i % 100]);
        if (i % 100 == 99)
            MPI_Waitall(100, requests, MPI_STATUSES_IGNORE);
    }
    long bytes_each = (resident_kib() - before) * 1024 / LIVE;
    CHECK_THAT(SANITIZED || bytes_each < 400, "a communicator takes %ld bytes", bytes_each);

    /* The same tag on each, received in reverse: only the contexts keep them apart. */
    int *values = allocate(LIVE * sizeof *values), received;
    for (int i = 0; i < LIVE; i++) {
        values[i] = i;
        MPI_Isend(&values[i], 1, MPI_INT, (rank + 1) % size, 0, comms[i], &requests[i]);
    }
    for (int i = LIVE - 1; i >= 0; i--) {
        MPI_Recv(&received, 1, MPI_INT, (rank + size - 1) % size, 0, comms[i], MPI_STATUS_IGNORE);
        CHECK_EQUAL(received, i);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Waitall(LIVE, requests, MPI_STATUSES_IGNORE);
    free(values);
    free(requests);
    free(comms);
}

/* Most are local, so that the test stays quick on a busy machine. */
static void cycle(int count)
{
    for (int i = 0; i < count; i++) {
        MPI_Comm comm;

        if (i % SHARED_EVERY == 0)
            MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(MPI_COMM_WORLD), &comm);
        else
            MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Comm_free(&comm);
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    cycle(CYCLES / 20);
    long before = resident_kib();
    cycle(CYCLES);
    long growth = resident_kib() - before;
    CHECK_THAT(SANITIZED || growth < 256, "memory grew by %ld KiB", growth);
    check_live();
    return MPI_Finalize();
}
