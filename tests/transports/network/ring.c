/* Usage: ring [FOLDER [late]]
 * Exchanges messages with both neighbours. Given a folder, the rank then leaves the file "ready" there and waits
 * outside MPI for the file "go", so that a script can work on the running job. No message may have come meanwhile. With
 * "late" the first exchange is left out. With RING_SMALL set, the messages have one byte. */
#include "tests/harness/check.h"

#include <limits.h>
#include <unistd.h>

enum { EAGER = 60000, SIZE = 100000 };

static void exchange(int rank, int ranks)
{
    static char out[SIZE], in[SIZE];
    int neighbours[] = {(rank + 1) % ranks, (rank + ranks - 1) % ranks};

    fill(out, SIZE, (uint64_t)rank);
    for (int way = 0; way < 2; way++) {
        int size = getenv("RING_SMALL") ? 1 : way ? SIZE : EAGER;

        MPI_Sendrecv(out, size, MPI_BYTE, neighbours[way], way, in, SIZE, MPI_BYTE, neighbours[!way], way,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(in, (size_t)size, (uint64_t)neighbours[!way]));
    }
}

static void await_script(const char *folder)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/ready", folder);
    FILE *file = fopen(path, "w");
    CHECK(file);
    fclose(file);
    snprintf(path, sizeof path, "%s/go", folder);
    while (access(path, F_OK) != 0)
        sleep_milliseconds(20);
}

int main(int argc, char **argv)
{
    int is_found;

    MPI_Init(NULL, NULL);
    int rank = rank_in(MPI_COMM_WORLD), ranks = size_of(MPI_COMM_WORLD);
    if (argc < 3)
        exchange(rank, ranks);
    if (argc > 1) {
        await_script(argv[1]);
        exchange(rank, ranks);
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &is_found, MPI_STATUS_IGNORE);
        CHECK(!is_found);
    }
    return MPI_Finalize();
}
