/* Usage: stopped STOPPED SENDER PARTNER OWNER, all ranks on one node that use no shared memory.
 * While one rank is stopped and flooded, its sender still talks to a partner, and an owner on the way does not grow. */
#include "tests/harness/check.h"

#include <signal.h>
#include <unistd.h>

enum { MESSAGES = 12000, SIZE = 4000, ROUNDS = 200, GROWTH_MAX_KIB = 10 << 10 };
enum { TAG_PID, TAG_FLOOD, TAG_PING, TAG_MEASURE };

static int stopped, sender, partner, owner;

static bool is_stopped(pid_t process)
{
    char path[64], state = 0;

    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *file = fopen(path, "r");
    CHECK(file && fscanf(file, "%*s %*s %c", &state) == 1);
    fclose(file);
    return state == 'T';
}

static void swap_with(int other, int tag, int rounds)
{
    for (int round = 0, got; round < rounds; round++) {
        MPI_Sendrecv(&round, 1, MPI_INT, other, tag, &got, 1, MPI_INT, other, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(got, round);
    }
}

static void flood(void)
{
    MPI_Request *requests = allocate(MESSAGES * sizeof(MPI_Request));
    char *data = allocate((size_t)MESSAGES * SIZE);
    int process;

    MPI_Recv(&process, 1, MPI_INT, stopped, TAG_PID, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(kill(process, SIGSTOP), 0);
    while (!is_stopped(process))
        sleep_milliseconds(1);
    for (int i = 0; i < MESSAGES; i++) {
        fill(data + (size_t)i * SIZE, SIZE, i);
        MPI_Isend(data + (size_t)i * SIZE, SIZE, MPI_BYTE, stopped, TAG_FLOOD, MPI_COMM_WORLD, &requests[i]);
    }
    swap_with(partner, TAG_PING, ROUNDS);
    swap_with(owner, TAG_MEASURE, 2);
    CHECK(is_stopped(process));
    CHECK_EQUAL(kill(process, SIGCONT), 0);
    MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
    free(requests);
    free(data);
}

static void be_flooded(void)
{
    char data[SIZE];

    MPI_Send(&(int){getpid()}, 1, MPI_INT, sender, TAG_PID, MPI_COMM_WORLD);
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Recv(data, SIZE, MPI_BYTE, sender, TAG_FLOOD, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(data, SIZE, i));
    }
}

int main(int count, char **arguments)
{
    int *roles[] = {&stopped, &sender, &partner, &owner};

    CHECK_EQUAL(count, 1 + COUNT_OF(roles));
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        *roles[i] = (int)strtol(arguments[1 + i], NULL, 10);
    MPI_Init(NULL, NULL);

    /* Connections come first, and the memory that they take. */
    int rank = rank_in(MPI_COMM_WORLD);
    for (int other = 0; other < size_of(MPI_COMM_WORLD); other++)
        swap_with(other, TAG_PING, 1);

    long before = resident_kib();
    MPI_Barrier(MPI_COMM_WORLD);
    /* The rank that is stopped must owe the barrier nothing. */
    if (rank != stopped)
        MPI_Send(NULL, 0, MPI_INT, stopped, TAG_MEASURE, MPI_COMM_WORLD);
    for (int other = 1; rank == stopped && other < size_of(MPI_COMM_WORLD); other++)
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, TAG_MEASURE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == sender)
        flood();
    if (rank == stopped)
        be_flooded();
    if (rank == partner)
        swap_with(sender, TAG_PING, ROUNDS);
    if (rank == owner) {
        swap_with(sender, TAG_MEASURE, 2);
        CHECK_THAT(SANITIZED || resident_kib() - before < GROWTH_MAX_KIB, "the owner grew by %ld KiB",
                   resident_kib() - before);
    }
    return MPI_Finalize();
}
