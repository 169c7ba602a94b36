/* With many ranks the rings are short. Every sender overfills its ring to rank 0, so that some move to the spare rings
 * and the others find none left. The rings lie on their reader's NUMA node. */
#include "tests/harness/check.h"

#include <linux/mempolicy.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MESSAGES = 400, LONGEST = 30 };

static int length_of(int message)
{
    return message % 3 ? 1 : LONGEST;
}

static void send_all(int rank)
{
    for (int message = 0; message < MESSAGES; message++) {
        int values[LONGEST];

        for (int i = 0; i < LONGEST; i++)
            values[i] = rank * MESSAGES + message + i;
        MPI_Send(values, length_of(message), MPI_INT, 0, message, MPI_COMM_WORLD);
    }
}

static void receive_all(int source)
{
    for (int message = 0; message < MESSAGES; message++) {
        int values[LONGEST];
        MPI_Status status;

        MPI_Recv(values, LONGEST, MPI_INT, source, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        CHECK_EQUAL(status.MPI_TAG, message);
        for (int i = 0; i < length_of(message); i++)
            CHECK_EQUAL(values[i], source * MESSAGES + message + i);
    }
}

static int count_placed_mappings(void)
{
    FILE *maps = fopen("/proc/self/numa_maps", "r");
    char line[1024];
    int count = 0;

    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        count += strstr(line, " prefer:") && strstr(line, "memfd:minimpi");
    fclose(maps);
    return count;
}

int main(void)
{
    int rank, size, policy;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank > 0)
        send_all(rank);
    else
        usleep(100000);
    for (int source = 1; rank == 0 && source < size; source++)
        receive_all(source);
    /* A kernel may lack NUMA, and a container may deny it. */
    if (syscall(SYS_get_mempolicy, &policy, NULL, 0, NULL, 0) == 0)
        CHECK(count_placed_mappings() > 0);
    return MPI_Finalize();
}
