/* Rank 0 has many threads asleep in waits of every kind. Rank 1 ends the waits one at a time, so that a wake-up that is
 * lost stops it, and then all at once. */
#include "tests/harness/check.h"

#include <pthread.h>
#include <stdatomic.h>

enum kind { RECEIVE, SEND, WAIT_ALL, WAIT_ANY, WAIT_LONG_ARRAY, PROBE, PROBE_ANY, GENERALIZED, COLLECTIVE, KINDS };

/* Multiplying by the stride shuffles the threads. */
enum { THREADS = KINDS * (SANITIZED ? 8 : 60), STRIDE = 7919, LONG_ARRAY = 100, STACK = 1 << 20 };
enum { ANSWER = 2 * THREADS, READY, COMPLETE };

static MPI_Comm comms[THREADS], pool;
static MPI_Request generalized[THREADS];
static atomic_int started;

static int receive(int source, int tag, MPI_Comm comm)
{
    int value;

    MPI_Recv(&value, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
    return value;
}

static void send(int value, int dest, int tag, MPI_Comm comm)
{
    MPI_Send(&value, 1, MPI_INT, dest, tag, comm);
}

/* The second request of the array gets its message first. */
static int receive_in_array(int thread, int count, bool is_all)
{
    MPI_Request requests[LONG_ARRAY];
    int values[2] = {-1, -1}, index;

    for (int i = 0; i < count; i++)
        requests[i] = MPI_REQUEST_NULL;
    MPI_Irecv(&values[0], 1, MPI_INT, 1, THREADS + thread, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, 1, thread, MPI_COMM_WORLD, &requests[count - 1]);
    if (!is_all) {
        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
        CHECK_EQUAL(index, count - 1);
        MPI_Cancel(&requests[0]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(values[0], is_all ? thread : -1);
    return values[1];
}

static int probe_and_receive(int source, int tag, MPI_Comm comm)
{
    MPI_Message message;
    int value;

    MPI_Mprobe(source, tag, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    return value;
}

/* A barrier waits for one receive at a time, and the other for several transfers. */
static void meet(int thread)
{
    int sent[2] = {thread, thread}, received[2];

    if (thread % 2) {
        MPI_Barrier(comms[thread]);
    } else {
        MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, comms[thread]);
        CHECK(received[0] == thread && received[1] == thread);
    }
}

/* Returns the number of the thread that rank 1 meant. */
static int wait_as(int thread)
{
    MPI_Request request = generalized[thread];

    switch (thread % KINDS) {
    case RECEIVE:
        return receive(1, thread, MPI_COMM_WORLD);
    case SEND:
        MPI_Ssend(&thread, 1, MPI_INT, 1, thread, MPI_COMM_WORLD);
        return thread;
    case WAIT_ALL:
    case WAIT_ANY:
        return receive_in_array(thread, 2, thread % KINDS == WAIT_ALL);
    case WAIT_LONG_ARRAY:
        return receive_in_array(thread, LONG_ARRAY, false);
    case PROBE:
        return probe_and_receive(thread % 2 ? 1 : MPI_ANY_SOURCE, thread, MPI_COMM_WORLD);
    case PROBE_ANY:
        return probe_and_receive(thread % 2 ? 1 : MPI_ANY_SOURCE, MPI_ANY_TAG, pool);
    case GENERALIZED:
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        return thread;
    default:
        meet(thread);
        return thread;
    }
}

static void end_wait_of(int thread)
{
    enum kind kind = thread % KINDS;

    if (kind == SEND)
        CHECK_EQUAL(receive(0, thread, MPI_COMM_WORLD), thread);
    else if (kind == COLLECTIVE)
        meet(thread);
    else
        send(thread, 0, kind == GENERALIZED ? COMPLETE : thread, kind == PROBE_ANY ? pool : MPI_COMM_WORLD);
    if (kind == WAIT_ALL)
        send(thread, 0, THREADS + thread, MPI_COMM_WORLD);
}

static void *run(void *thread)
{
    started++;
    send(wait_as((int)(intptr_t)thread), 1, ANSWER, MPI_COMM_WORLD);
    return NULL;
}

static void be_woken(void)
{
    static pthread_t threads[THREADS];
    pthread_attr_t attributes;

    started = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    for (intptr_t thread = 0; thread < THREADS; thread++) {
        if (thread % KINDS == GENERALIZED)
            MPI_Grequest_start(NULL, NULL, NULL, NULL, &generalized[thread]);
        CHECK_EQUAL(pthread_create(&threads[thread], &attributes, run, (void *)thread), 0);
    }
    pthread_attr_destroy(&attributes);
    do
        sleep_milliseconds(50);
    while (started < THREADS);
    send(0, 1, READY, MPI_COMM_WORLD);
    for (int i = 0; i < THREADS / KINDS; i++)
        MPI_Grequest_complete(generalized[receive(1, COMPLETE, MPI_COMM_WORLD)]);
    for (int thread = 0; thread < THREADS; thread++)
        pthread_join(threads[thread], NULL);
}

static void wake(bool is_one_at_a_time)
{
    bool has_answered[THREADS] = {false};

    receive(0, READY, MPI_COMM_WORLD);
    for (int step = 0; step < THREADS; step++) {
        end_wait_of(step * STRIDE % THREADS);
        if (is_one_at_a_time)
            CHECK_EQUAL(receive(0, ANSWER, MPI_COMM_WORLD), step * STRIDE % THREADS);
    }
    for (int step = 0; !is_one_at_a_time && step < THREADS; step++) {
        int thread = receive(0, ANSWER, MPI_COMM_WORLD);

        CHECK(thread >= 0 && thread < THREADS && !has_answered[thread]);
        has_answered[thread] = true;
    }
}

int main(void)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &pool);
    for (int thread = COLLECTIVE; thread < THREADS; thread += KINDS)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[thread]);
    for (int round = 0; round < 2; round++) {
        if (rank_in(MPI_COMM_WORLD) == 0)
            be_woken();
        else
            wake(round == 0);
    }
    for (int thread = COLLECTIVE; thread < THREADS; thread += KINDS)
        MPI_Comm_free(&comms[thread]);
    MPI_Comm_free(&pool);
    return MPI_Finalize();
}
