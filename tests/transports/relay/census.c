/* Linked with another program: checks at its end that each node has $ENDPOINTS open. */
#include "tests/transports/relay/census.h"

int MPI_Finalize(void)
{
    const char *expected = getenv("ENDPOINTS");

    CHECK(expected != NULL);
    CHECK_EQUAL(endpoints_on_node(), strtol(expected, NULL, 10));
    return PMPI_Finalize();
}
