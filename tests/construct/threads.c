/* Threads construct at once: on parents of their own, and on a shared one with tags of their own. */
#include "tests/comm/common.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 10 };

static MPI_Comm parents[THREADS];
static int everyone[MAX_RANKS], size;

/* A mix-up between two threads would still pass exercise(). */
static void check_and_free(MPI_Comm *comm, int thread)
{
    int sum;

    MPI_Allreduce(&thread, &sum, 1, MPI_INT, MPI_SUM, *comm);
    CHECK_EQUAL(sum, thread * size);
    expect_and_free(comm, size, everyone);
}

static void *construct(void *argument)
{
    int thread = (int)((MPI_Comm *)argument - parents);
    MPI_Group group = group_of(size, everyone);
    char stringtag[] = {(char)('a' + thread), '\0'};

    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        MPI_Comm comms[4];

        MPI_Comm_idup(parents[thread], &comms[0], &request);
        MPI_Comm_create_group(MPI_COMM_WORLD, group, thread, &comms[1]);
        MPI_Comm_create_from_group(group, stringtag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comms[2]);
        MPI_Comm_split(parents[thread], 0, 0, &comms[3]);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (size_t i = 0; i < COUNT_OF(comms); i++)
            check_and_free(&comms[i], thread);
    }
    MPI_Group_free(&group);
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    size = list_sequence(0, 1, everyone);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, construct, &parents[(i + rank_in(MPI_COMM_WORLD)) % THREADS]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&parents[i]);
    return MPI_Finalize();
}
