/* The PMI-1 client. The input is a byte for the way in which the launcher was reached, and all that the launcher says.
 */
#include "lib/pmi/launcher_client.h"
#include "lib/pmi/pmi_connect.h"
#include "lib/pmi/pmi_wire.h"
#include "tests/fuzz/isolate.h"

#include <mpi.h>

enum { VALUE_SIZE = 1500, ITEMS_MAX = 1 << 16 };

static enum pmi_route chosen_route;
static int ends[2];

WRAP(int, pmi_connect, enum pmi_route *route, int *connection)
{
    *route = chosen_route;
    *connection = ends[0];
    return MPI_SUCCESS;
}

/* A keeper reads none of the input, and is slow to start. */
WRAP(bool, pmi_park, int connection)
{
    (void)connection;
    return false;
}

/* A job of a thousand million ranks is no finding, only slow. */
WRAP(void *, calloc, size_t count, size_t size)
{
    return count <= ITEMS_MAX ? real_calloc(count, size) : NULL;
}

static void use_launcher(const struct launch *launch)
{
    char *value = calloc(1, VALUE_SIZE);
    size_t size = 0;

    REQUIRE(launch->rank < launch->size && launch->local_rank < launch->local_size);
    REQUIRE(launch->local_ranks[launch->local_rank] == launch->rank);
    pmi_client.node_of(launch->size - 1);
    if (pmi_client.put("key", value, VALUE_SIZE) == MPI_SUCCESS && pmi_client.fence() == MPI_SUCCESS)
        while (pmi_client.get(0, "key", value + VALUE_SIZE - 8, 8, &size) == MPI_SUCCESS)
            REQUIRE(size <= 8);
    pmi_client.close();
    free(value);
}

static void play(struct input input)
{
    static const enum pmi_route routes[] = {PMI_ROUTE_OWN, PMI_ROUTE_DESCRIPTOR, PMI_ROUTE_PORT};
    struct launch launch;
    bool joined = false;

    chosen_route = routes[input_byte(&input) % COUNT_OF(routes)];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    pmi_send(ends[1], (const char *)input.data, input.size, 0);
    shutdown(ends[1], SHUT_WR);
    if (pmi_client.open(&launch, &joined) == MPI_SUCCESS && joined)
        use_launcher(&launch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setenv("PMI_ID", "1", 0);
    setenv("PMI_RANK", "1", 0);
    setenv("PMI_SIZE", "4", 0);
    isolate(play, (struct input){data, size});
    return 0;
}
