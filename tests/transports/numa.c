/* Usage: numa, with a rank on each of two NUMA nodes. What one sends through shared memory lies on the other's node,
 * though the sender touches it first. */
#include "tests/harness/check.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, SIZE = 24 << 10, RECOGNISED = 32 /* bytes, which stay together */ };

/* Returns how many pages have the start of the message. Each must be on this rank's node. */
static unsigned search(char *start, const char *end, const char *message, size_t size)
{
    unsigned own_node, copies = 0;

    CHECK(getcpu(NULL, &own_node) == 0 && own_node == (unsigned)rank_in(MPI_COMM_WORLD));
    for (char *page = start; page < end; page += PAGE) {
        unsigned char exists;
        int node;

        CHECK(mincore(page, PAGE, &exists) == 0);
        if (!(exists & 1) || !memmem(page, PAGE, message, size < RECOGNISED ? size : RECOGNISED))
            continue;
        CHECK(syscall(SYS_move_pages, 0, 1, &page, NULL, &node, 0) == 0);
        CHECK_THAT(node == (int)own_node, "%zu bytes for node %u lie on node %d", size, own_node, node);
        copies++;
    }
    return copies;
}

static void expect_nearby(const char *message, size_t size)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    unsigned copies = 0;
    char line[400];
    void *start, *end;

    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "memfd:minimpi") && sscanf(line, "%p-%p", &start, &end) == 2)
            copies += search(start, end, message, size);
    fclose(maps);
    CHECK(copies > 0);
}

int main(void)
{
    static const size_t sizes[] = {32, 200, 1500, SIZE};
    static char message[SIZE];

    MPI_Init(NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    /* Only one way in each class of chunk, since an answer may use the chunk that has brought the question. */
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        int sender = (int)(i % 2);

        if (rank_in(MPI_COMM_WORLD) == sender) {
            fill(message, sizes[i], i + 1);
            MPI_Send(message, (int)sizes[i], MPI_BYTE, !sender, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(message, (int)sizes[i], MPI_BYTE, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            CHECK(holds(message, sizes[i], i + 1));
            expect_nearby(message, sizes[i]);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
