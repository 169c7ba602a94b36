/* MPI_THREAD_MULTIPLE on 2 ranks: many senders, many probers, and blocked threads that another thread must wake. */
#include "traffic.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 16, QUOTA = 200, PROBED = 400, STOP_TAG = 1000 };

static atomic_int satisfied, taken[PROBED];
static int rank;

static void run_threads(void *(*body)(void *), int count, void (*meanwhile)(void))
{
    pthread_t threads[THREADS];
    int numbers[THREADS];

    for (int i = 0; i < count; i++) {
        numbers[i] = i;
        CHECK_EQUAL(pthread_create(&threads[i], NULL, body, &numbers[i]), 0);
    }
    meanwhile();
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    MPI_Barrier(WORLD);
}

/* Every thread keeps sending until all have met their quota, so one that starves keeps the test from ending. */
static void *send_greedily(void *argument)
{
    int tag = *(int *)argument;

    for (int sent = 0; rank == 0 && atomic_load(&satisfied) < THREADS; sent++) {
        (sent % 64 ? MPI_Send : MPI_Ssend)(&sent, 1, MPI_INT, 1, tag, WORLD);
        if (sent == QUOTA)
            atomic_fetch_add(&satisfied, 1);
    }
    if (rank == 0)
        MPI_Send(&(int){-1}, 1, MPI_INT, 1, tag, WORLD);
    return NULL;
}

static void receive_in_order(void)
{
    int next[THREADS] = {0}, value;
    MPI_Status status;

    for (int ended = 0; rank == 1 && ended < THREADS; ended += value < 0) {
        MPI_Recv(&value, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD, &status);
        CHECK(value < 0 ? next[status.MPI_TAG] > QUOTA : value == next[status.MPI_TAG]++);
    }
}

static void *probe_and_receive(void *argument)
{
    (void)argument;
    for (MPI_Status status = {0}; status.MPI_TAG != STOP_TAG;) {
        MPI_Message message;
        char *buffer;
        int size;

        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &status);
        MPI_Get_count(&status, MPI_BYTE, &size);
        buffer = allocate(size);
        MPI_Mrecv(buffer, size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        CHECK(holds(buffer, size, status.MPI_TAG));
        if (status.MPI_TAG != STOP_TAG)
            atomic_fetch_add(&taken[status.MPI_TAG], 1);
        free(buffer);
    }
    return NULL;
}

static void feed_probers(void)
{
    for (int tag = 0; tag < PROBED; tag++)
        send_pattern(SIZES[tag % (COUNT_OF(SIZES) - 1)], 1 - rank, tag);
    for (int i = 0; i < 4; i++)
        send_pattern(0, 1 - rank, STOP_TAG);
}

enum { BY_SEND, BY_RECEIVE, BY_PROBED_SEND, BY_CANCEL, BY_COMPLETION, WAYS };
static MPI_Request awaited[WAYS];

static void *block(void *argument)
{
    int way = *(int *)argument;
    MPI_Request request = awaited[way];

    if (way == BY_PROBED_SEND)
        MPI_Probe(rank, way, WORLD, MPI_STATUS_IGNORE);
    if (way == BY_RECEIVE)
        MPI_Ssend(NULL, 0, MPI_BYTE, rank, way, WORLD);
    else if (way < BY_CANCEL)
        receive_pattern(way ? 8 : MIB, rank, way);
    else
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    atomic_fetch_add(&satisfied, 1);
    return NULL;
}

/* One at a time, so that no wake-up can make good the loss of another. */
static void wake_each(void)
{
    for (int way = 0; way < WAYS; way++) {
        sleep_milliseconds(20);
        CHECK_EQUAL(atomic_load(&satisfied), way);
        if (way == BY_RECEIVE)
            receive_pattern(0, rank, way);
        else if (way < BY_CANCEL)
            send_pattern(way ? 8 : MIB, rank, way);
        else if (way == BY_CANCEL)
            MPI_Cancel(&awaited[way]);
        else
            MPI_Grequest_complete(awaited[way]);
        for (int waited = 0; atomic_load(&satisfied) == way; waited++) {
            CHECK_THAT(waited < 20000, "thread %d was not woken", way);
            sleep_milliseconds(1);
        }
    }
}

static int query(void *state, MPI_Status *status)
{
    (void)state;
    return MPI_Status_set_cancelled(status, 0);
}

static int release(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    (void)complete;
    return release(state);
}

int main(void)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    rank = rank_in(WORLD);
    run_threads(send_greedily, THREADS, receive_in_order);
    run_threads(probe_and_receive, 4, feed_probers);
    for (int tag = 0; tag < PROBED; tag++)
        CHECK_EQUAL(taken[tag], 1);
    atomic_store(&satisfied, 0);
    MPI_Irecv(NULL, 0, MPI_BYTE, rank, BY_CANCEL, WORLD, &awaited[BY_CANCEL]);
    MPI_Grequest_start(query, release, cancel, NULL, &awaited[BY_COMPLETION]);
    run_threads(block, WAYS, wake_each);
    return MPI_Finalize();
}
