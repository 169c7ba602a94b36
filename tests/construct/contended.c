/* Duplicates work when other constructions take every context that the processes try to agree on. */
#include "tests/comm/common.h"

enum { COUNT = 6 };

static void check_split(MPI_Comm parent)
{
    MPI_Comm comm;

    skew_contexts();
    MPI_Comm_split(parent, 0, -rank_in(parent), &comm);
    exercise(comm);
    MPI_Comm_free(&comm);
}

/* Each process starts the duplicates in an order of its own, and makes private ones until all are complete. */
static void check_contended(MPI_Comm parent)
{
    int rank = rank_in(MPI_COMM_WORLD), is_done = 0;
    MPI_Comm parents[COUNT], copies[COUNT];
    MPI_Request requests[COUNT];

    for (int i = 0; i < COUNT; i++)
        MPI_Comm_dup(parent, &parents[i]);
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_idup(parents[(i + rank) % COUNT], &copies[(i + rank) % COUNT], &requests[i]);
    check_split(parent);
    while (!is_done) {
        skew_contexts();
        MPI_Testall(COUNT, requests, &is_done, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < COUNT; i++) {
        MPI_Comm second;

        exercise(copies[i]);
        MPI_Comm_dup(copies[i], &second);
        exercise(second);
        MPI_Comm_free(&second);
        MPI_Comm_free(&copies[i]);
        MPI_Comm_free(&parents[i]);
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm inter = make_intercomm();

    check_contended(MPI_COMM_WORLD);
    check_contended(inter);
    MPI_Comm_free(&inter);
    return MPI_Finalize();
}
