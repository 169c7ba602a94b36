/* A rank that uses the launcher client alone: values of every size reach every rank, each time it is opened. */
#include "lib/pmi/launcher.h"
#include "tests/harness/check.h"

#include <minimpi/transport.h>

static const size_t sizes[] = {0, 1, 420, 460, 511, 1020, MINIMPI_ADDRESS_MAX};

/* The launcher's two accounts of who shares this node agree. */
static void check_placement(const struct launch *launch)
{
    uint32_t found = 0;

    CHECK(launch->local_ranks[launch->local_rank] == launch->rank);
    for (uint32_t rank = 0; rank < launch->size; rank++)
        if (launcher_node_of(rank) == launcher_node_of(launch->rank))
            CHECK(found < launch->local_size && launch->local_ranks[found++] == rank);
    CHECK_EQUAL(found, launch->local_size);
}

static void exchange(uint64_t round)
{
    unsigned char value[MINIMPI_ADDRESS_MAX];
    struct launch launch;
    char key[] = "a";
    size_t size;

    CHECK(launcher_open(&launch) == MPI_SUCCESS);
    check_placement(&launch);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        key[0] = (char)('a' + i);
        fill(value, sizes[i], round + launch.rank);
        CHECK(launcher_put(key, value, sizes[i]) == MPI_SUCCESS);
    }
    CHECK(launcher_fence() == MPI_SUCCESS);
    for (uint32_t rank = 0; rank < launch.size; rank++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            key[0] = (char)('a' + i);
            CHECK(launcher_get(rank, key, value, sizeof value, &size) == MPI_SUCCESS);
            CHECK(size == sizes[i] && holds(value, size, round + rank));
        }
        CHECK(launcher_get(rank, key, value, sizeof value - 1, &size) != MPI_SUCCESS);
    }
    launcher_close();
}

int main(void)
{
    exchange(100);
    exchange(200);
    return 0;
}
