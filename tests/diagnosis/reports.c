/* Leaves behind what the argument names. What the library must then print is in meson.build. */
#include "tests/p2p/traffic.h"

#include <unistd.h>

static void leave_requests_and_messages(int rank)
{
    MPI_Request request;

    for (int i = 0; i < 3 && rank == 0; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, 1, 77, WORLD, &request);
    for (int i = 0; i < 5 && rank == 0; i++)
        send_pattern(100, 1, 88);
    if (rank == 1)
        MPI_Mprobe(0, 88, WORLD, &(MPI_Message){0}, MPI_STATUS_IGNORE);
}

/* Only rank 1 calls the reduction, which begins within its own group. */
static void leave_part_of_collective(int rank)
{
    MPI_Comm side, both;

    MPI_Comm_split(WORLD, rank / 2, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank < 2 ? 2 : 0, 0, &both);
    MPI_Comm_set_name(both, "both");
    if (rank == 1)
        MPI_Reduce(&rank, NULL, 1, MPI_INT, MPI_SUM, 0, both);
    if (rank < 2)
        MPI_Barrier(side);
}

static int finalize_after_lone_collectives(int rank)
{
    if (rank == 0) {
        MPI_Bcast(&rank, 1, MPI_INT, 0, WORLD);
        MPI_Scatter("ab", 1, MPI_CHAR, MPI_IN_PLACE, 1, MPI_CHAR, 0, WORLD);
    }
    return MPI_Finalize();
}

static void leave_objects(void)
{
    MPI_Request request;
    MPI_Datatype type;
    MPI_Comm comm;

    MPI_Send_init(NULL, 0, MPI_BYTE, 0, 0, WORLD, &request);
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Comm_dup(WORLD, &comm);
}

/* The warning comes while the program runs, and only once. */
static void pass_a_million_requests(void)
{
    enum { COUNT = 1100000 };
    MPI_Request *requests = allocate(COUNT * sizeof(MPI_Request));
    int original = dup(STDERR_FILENO), warnings = 0;
    FILE *log = tmpfile();
    char line[1024];

    CHECK(log && dup2(fileno(log), STDERR_FILENO) >= 0);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < COUNT; i++)
            MPI_Isend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[i]);
        MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    }
    CHECK(dup2(original, STDERR_FILENO) >= 0 && fseek(log, 0, SEEK_SET) == 0);
    while (fgets(line, sizeof line, log))
        warnings += strstr(line, "MPI_Isend") != NULL;
    CHECK_EQUAL(warnings, 1);
    fclose(log);
    free(requests);
}

int main(int argc, char **argv)
{
    int rank = start();

    CHECK_EQUAL(argc, 2);
    if (strcmp(argv[1], "traffic") == 0)
        leave_requests_and_messages(rank);
    else if (strcmp(argv[1], "collective") == 0)
        leave_part_of_collective(rank);
    else if (strcmp(argv[1], "lone") == 0)
        return finalize_after_lone_collectives(rank);
    else if (strcmp(argv[1], "objects") == 0)
        leave_objects();
    else
        pass_a_million_requests();
    MPI_Barrier(WORLD);
    return MPI_Finalize();
}
