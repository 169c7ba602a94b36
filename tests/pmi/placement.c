/* Prints the rank, its host, and the first and the number of the ranks that the launcher client finds on its node. It
 * loads no network, so hundreds can run. */
#include "lib/pmi/launcher.h"
#include "tests/harness/check.h"

#include <unistd.h>

int main(void)
{
    struct launch launch;
    char host[64];

    CHECK(gethostname(host, sizeof host) == 0);
    CHECK(launcher_open(&launch) == MPI_SUCCESS);
    dprintf(STDOUT_FILENO, "%u %s %u %u\n", launch.rank, host, launch.local_ranks[0], launch.local_size);
    launcher_close();
    return 0;
}
