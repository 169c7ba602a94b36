/* A rank that waits 3 s uses under 2% of a core. Each rank but the first waits in another call, all at once. */
#include "traffic.h"

enum {
    RECV = 1,
    SEND,
    SSEND,
    PROBE,
    MPROBE,
    SENDRECV,
    WAIT,
    WAITALL,
    WAITANY,
    WAITSOME,
    BSEND,
    FLUSH,
    DETACH,
    BARRIER,
    ALLREDUCE,
    BCAST,
    RANKS
};

static char message[MIB], space[MIB + MPI_BSEND_OVERHEAD];

static void wait_in_request_call(int call)
{
    MPI_Request request;
    int index, count;

    MPI_Irecv(NULL, 0, MPI_BYTE, 0, SIGNAL_TAG, WORLD, &request);
    if (call == WAIT)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    else if (call == WAITALL)
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    else if (call == WAITANY)
        MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
    else
        MPI_Waitsome(1, &request, &count, &index, MPI_STATUSES_IGNORE);
}

static void wait_in_buffer_call(int call)
{
    void *address;
    int size;

    MPI_Buffer_attach(space, sizeof space);
    MPI_Bsend(message, MIB, MPI_BYTE, 0, 0, WORLD);
    if (call == FLUSH)
        MPI_Buffer_flush();
    if (call != DETACH)
        MPI_Bsend(message, MIB, MPI_BYTE, 0, 0, WORLD);
    MPI_Buffer_detach(&address, &size);
}

static void join_collective(int call, MPI_Comm pair)
{
    if (call == BARRIER)
        MPI_Barrier(pair);
    else if (call == ALLREDUCE)
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, pair);
    else
        MPI_Bcast(message, 8, MPI_BYTE, 0, pair);
}

static void wait_in(int call, MPI_Comm pair)
{
    MPI_Message matched;

    if (call == SEND || call == SSEND) {
        (call == SEND ? MPI_Send : MPI_Ssend)(message, call == SEND ? MIB : 0, MPI_BYTE, 0, 0, WORLD);
    } else if (call == MPROBE) {
        MPI_Mprobe(0, SIGNAL_TAG, WORLD, &matched, MPI_STATUS_IGNORE);
        MPI_Mrecv(NULL, 0, MPI_BYTE, &matched, MPI_STATUS_IGNORE);
    } else if (call == SENDRECV) {
        MPI_Sendrecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, NULL, 0, MPI_BYTE, 0, SIGNAL_TAG, WORLD, MPI_STATUS_IGNORE);
    } else if (call >= BARRIER) {
        join_collective(call, pair);
    } else if (call >= BSEND) {
        wait_in_buffer_call(call);
    } else if (call >= WAIT) {
        wait_in_request_call(call);
    } else {
        if (call == PROBE)
            MPI_Probe(0, SIGNAL_TAG, WORLD, MPI_STATUS_IGNORE);
        await_signal(0);
    }
}

static void release(int call, MPI_Comm pair)
{
    if (call >= BARRIER)
        join_collective(call, pair);
    else if (call == SEND || call == SSEND || call >= BSEND)
        MPI_Recv(message, MIB, MPI_BYTE, call, 0, WORLD, MPI_STATUS_IGNORE);
    else
        signal_to(call);
    if (call == BSEND || call == FLUSH)
        MPI_Recv(message, MIB, MPI_BYTE, call, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(void)
{
    int rank = start();
    MPI_Comm pairs[RANKS] = {0};
    double began, used;

    CHECK_EQUAL(size_of(WORLD), RANKS);
    for (int call = BARRIER; call < RANKS; call++)
        MPI_Comm_split(WORLD, rank == 0 || rank == call, 0, &pairs[call]);
    began = MPI_Wtime();
    MPI_Barrier(WORLD);
    used = (double)clock();
    if (rank == 0) {
        sleep_milliseconds(3000);
        for (int call = 1; call < RANKS; call++)
            release(call, pairs[call]);
    } else {
        wait_in(rank, pairs[rank]);
        used = ((double)clock() - used) / CLOCKS_PER_SEC;
        CHECK_THAT(MPI_Wtime() - began >= 3, "rank %d did not wait", rank);
        CHECK_THAT(SANITIZED || used < 0.02 * 3, "rank %d used %.3f s of a core", rank, used);
    }
    for (int call = BARRIER; call < RANKS; call++)
        MPI_Comm_free(&pairs[call]);
    return MPI_Finalize();
}
