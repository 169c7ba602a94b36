/* A stand-in for being bound to a processor of a machine that $HWLOC_SYNTHETIC describes. With $TEST_BINDING=STEP/COUNT
 * rank r says that it is on processor r * STEP % COUNT. The program is linked with the library's internals. */
#include "progress/locality.h"
#include "support/system.h"

#include <stdlib.h>

__typeof__(localities_open) __real_localities_open, __wrap_localities_open;
__typeof__(processors_allowed) __real_processors_allowed, __wrap_processors_allowed;

static long pretended = -1;

void __wrap_localities_open(const struct minimpi_host *host)
{
    char *binding = getenv("TEST_BINDING");

    pretended = host->local_rank;
    if (binding) {
        pretended *= strtol(binding, &binding, 10);
        pretended %= strtol(binding + 1, NULL, 10);
    }
    __real_localities_open(host);
    pretended = -1;
}

int __wrap_processors_allowed(pid_t thread, struct processors *allowed)
{
    if (pretended < 0)
        return __real_processors_allowed(thread, allowed);
    *allowed = (struct processors){0};
    CPU_SET_S((size_t)pretended, sizeof *allowed, allowed->sets);
    return 1;
}
