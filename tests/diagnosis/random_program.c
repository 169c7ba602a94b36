/* Usage: random_program SEED [deadlock]
 *
 * Every rank draws the same list of steps and does its part of each, in order. So the first unfinished step always has
 * all its ranks, and the program ends, however long they pause. With "deadlock", one more step comes at a random place,
 * at which some rank waits for what no rank ever does. */
#include "tests/harness/check.h"

enum { STEPS_MAX = 24, LARGEST = 200000, NEVER_SENT = 1000, COMMS = 3 };
enum { LONG_PAUSE = 260, SURVEYED_PAUSE = 900 }; /* milliseconds; the second is for several hosts */

static uint64_t state;
static int rank, size, pending;
static MPI_Comm comms[COMMS]; /* all ranks in each, and the same order */
static MPI_Win window;
static MPI_Request requests[STEPS_MAX];
static char outgoing[LARGEST], incoming[STEPS_MAX + 1][LARGEST];

struct step {
    int tag, from, to, count;
    MPI_Comm comm;
};

static int draw(int limit)
{
    return (int)random_below(&state, (uint64_t)limit);
}

static struct step draw_step(int tag)
{
    static const int counts[] = {0, 8, 3000, 60000, LARGEST};
    struct step step = {.tag = tag};

    step.from = draw(size);
    step.to = (step.from + 1 + draw(size - 1)) % size;
    step.count = counts[draw(COUNT_OF(counts))];
    step.comm = comms[draw(COMMS)];
    return step;
}

static void send(struct step step, int manner)
{
    if (manner == 0)
        MPI_Send(outgoing, step.count, MPI_BYTE, step.to, step.tag, step.comm);
    else if (manner == 1)
        MPI_Ssend(outgoing, step.count, MPI_BYTE, step.to, step.tag, step.comm);
    else if (manner == 2)
        MPI_Bsend(outgoing, step.count, MPI_BYTE, step.to, step.tag, step.comm);
    else
        MPI_Issend(outgoing, step.count, MPI_BYTE, step.to, step.tag, step.comm, &requests[pending++]);
}

enum { SEND_MANNERS = 4, BLOCKING_RECEIVE_MANNERS = 4, RECEIVE_MANNERS };

static void receive(struct step step, int manner, char *buffer)
{
    MPI_Request request;
    int index;

    if (manner == 0)
        MPI_Probe(step.from, step.tag, step.comm, MPI_STATUS_IGNORE);
    if (manner <= 2) {
        MPI_Recv(buffer, step.count, MPI_BYTE, manner == 1 ? MPI_ANY_SOURCE : step.from, step.tag, step.comm,
                 MPI_STATUS_IGNORE);
        return;
    }
    MPI_Irecv(buffer, step.count, MPI_BYTE, step.from, step.tag, step.comm, &request);
    if (manner == 3)
        MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
    else
        requests[pending++] = request;
}

static void collective(struct step step, int manner, char *buffer)
{
    if (manner == 0)
        MPI_Barrier(step.comm);
    else if (manner == 1)
        MPI_Bcast(buffer, step.count, MPI_BYTE, step.from, step.comm);
    else if (manner == 2)
        MPI_Allreduce(outgoing, buffer, step.count, MPI_BYTE, MPI_BOR, step.comm);
    else if (manner == 3)
        MPI_Iallreduce(outgoing, buffer, step.count, MPI_BYTE, MPI_BOR, step.comm, &requests[pending++]);
    else
        MPI_Sendrecv(outgoing, step.count, MPI_BYTE, (rank + 1) % size, step.tag, buffer, step.count, MPI_BYTE,
                     (rank + size - 1) % size, step.tag, step.comm, MPI_STATUS_IGNORE);
}

static void lock_for(struct step step, int milliseconds)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, step.to, 0, window);
    sleep_milliseconds(milliseconds);
    MPI_Win_unlock(step.to, window);
}

/* Pauses are of about the time after which ranks post their waits, so that messages and posts cross. */
static void take_step(int tag, int *pauses_left)
{
    struct step step = draw_step(tag);
    int kind = draw(10), first = draw(SEND_MANNERS), second = draw(RECEIVE_MANNERS);
    int pause =
        draw(4) == 0 && (*pauses_left)-- > 0 ? (getenv("LAUNCHER") ? SURVEYED_PAUSE : LONG_PAUSE) - draw(100) : 0;

    if (kind == 0) {
        lock_for(step, rank == step.from ? pause : 0);
        return;
    }
    if (rank == (draw(2) ? step.from : step.to))
        sleep_milliseconds(pause);
    if (kind <= 3)
        collective(step, second, incoming[tag]);
    else if (rank == step.from)
        send(step, first);
    else if (rank == step.to)
        receive(step, second, incoming[tag]);
}

static void deadlock(void)
{
    struct step step = draw_step(NEVER_SENT), other = step;
    int kind = draw(6), manner = draw(BLOCKING_RECEIVE_MANNERS);
    MPI_Comm apart;

    MPI_Comm_dup(step.comm, &apart);
    other.from = step.to;
    other.to = step.from;
    step.count = other.count = kind == 2 ? LARGEST : step.count;
    if (kind == 0 && rank == step.to) {
        receive(step, manner, incoming[STEPS_MAX]);
    } else if (kind == 1 && rank == step.from) {
        send(step, 1);
    } else if (kind == 2 && (rank == step.from || rank == step.to)) {
        send(rank == step.from ? step : other, 0);
    } else if (kind == 3 && rank != step.from) {
        MPI_Barrier(apart);
    } else if (kind == 4) {
        MPI_Bcast(incoming[STEPS_MAX], 8, MPI_BYTE, (rank + 1) % size, apart);
    } else if (kind == 5) {
        if (rank == step.from)
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, step.to, 0, window);
        MPI_Barrier(apart);
        if (rank == step.to)
            lock_for(step, 0);
        MPI_Barrier(apart);
    }
}

int main(int argc, char **argv)
{
    void *base;
    int provided, attached;

    CHECK(argc >= 2);
    state = strtoull(argv[1], NULL, 10);
    MPI_Init_thread(&argc, &argv, draw(2) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    comms[0] = MPI_COMM_WORLD;
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comms[2]);
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);

    int steps = 1 + draw(STEPS_MAX), fatal_step = draw(steps), pauses_left = 1 + draw(2);
    for (int step = 0; step < steps; step++) {
        if (argc > 2 && step == fatal_step)
            deadlock();
        take_step(step, &pauses_left);
    }
    MPI_Waitall(pending, requests, MPI_STATUSES_IGNORE);
    MPI_Buffer_detach(&base, &attached);
    MPI_Win_free(&window);
    MPI_Comm_free(&comms[1]);
    MPI_Comm_free(&comms[2]);
    MPI_Finalize();
    return 0;
}
