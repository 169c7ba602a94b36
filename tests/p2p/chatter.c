/* Traffic that has nothing to do with a wait neither keeps it from ending nor keeps it awake. */
#include "traffic.h"

#include <signal.h>
#include <unistd.h>

enum { CHATTER_TAG = 1, ROUNDS = 100, GAP_MS = 5, PATIENCE_S = 10 };

enum call { RECV, PROBE, WAITANY, WAITALL, CALLS };

static MPI_Request chatter[ROUNDS];

/* Rank 1 stays outside MPI until rank 0 sends it this. */
static sigset_t wake_up;

/* Rank 1 has posted a receive and is away, so only its engine can answer. Every test here finds something else to do:
 * a message from this rank to itself. */
static void test_while_busy(int rank)
{
    MPI_Request request;
    int flag = 0, pid = getpid();

    MPI_Bcast(&pid, 1, MPI_INT, 1, WORLD);
    if (rank == 1)
        MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    if (rank == 1) {
        sigwait(&wake_up, &(int){0});
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        return;
    }
    sleep_milliseconds(50);
    MPI_Issend(NULL, 0, MPI_BYTE, 1, 0, WORLD, &request);
    for (double began = MPI_Wtime(); !flag;) {
        CHECK_THAT(MPI_Wtime() - began < PATIENCE_S, "the send does not complete while its receiver is away");
        signal_to(0);
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        await_signal(0);
    }
    kill(pid, SIGUSR1);
}

static void wait_in(enum call call)
{
    MPI_Request request;
    int index;

    if (call == WAITANY) {
        MPI_Irecv(NULL, 0, MPI_BYTE, 1, SIGNAL_TAG, WORLD, &request);
        MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
        return;
    }
    if (call == WAITALL)
        MPI_Waitall(ROUNDS, chatter, MPI_STATUSES_IGNORE);
    if (call == PROBE)
        MPI_Probe(MPI_ANY_SOURCE, SIGNAL_TAG, WORLD, MPI_STATUS_IGNORE);
    await_signal(1);
}

static void post_receives(void)
{
    for (int i = 0; i < ROUNDS; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, 1, CHATTER_TAG, WORLD, &chatter[i]);
}

/* A probe hears of unexpected messages, MPI_Waitany of other requests that complete, and MPI_Waitall of its own. */
static void sleep_through_chatter(enum call call, double began)
{
    if (call != PROBE)
        post_receives();
    double used = (double)clock();

    wait_in(call);
    double share = ((double)clock() - used) / CLOCKS_PER_SEC / (MPI_Wtime() - began);
    CHECK_THAT(SANITIZED || share < 0.2, "call %d used %.0f%% of a core", call, 100 * share);
    if (call == PROBE)
        post_receives();
    MPI_Waitall(ROUNDS, chatter, MPI_STATUSES_IGNORE);
}

static void chat(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        sleep_milliseconds(GAP_MS);
        MPI_Send(NULL, 0, MPI_BYTE, 0, CHATTER_TAG, WORLD);
    }
    signal_to(0);
}

int main(void)
{
    int rank = start();

    sigemptyset(&wake_up);
    sigaddset(&wake_up, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wake_up, NULL);
    test_while_busy(rank);
    for (enum call call = 0; call < CALLS; call++) {
        double began = MPI_Wtime(); /* before any of the chatter, however late this rank leaves the barrier */

        MPI_Barrier(WORLD);
        if (rank == 0)
            sleep_through_chatter(call, began);
        else
            chat();
    }
    return MPI_Finalize();
}
