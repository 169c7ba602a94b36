/* A job of one: the process is its own launcher. */
#include "lib/pmi/launcher_client.h"

#include "lib/pmi/pmi_connect.h"
#include "lib/pmi/pmi_wire.h"

#include <stdlib.h>

/* Copies that a launcher started must not each take themselves for the whole job. */
static int check_no_other_launcher(void)
{
    static const char *const size_variables[] = {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "PMI_SIZE"};
    static const char advice[] = "start it with minimpi's mpiexec, Hydra or srun --mpi=pmi2";
    int size = 0;

    /* If PMI-1 is offered, its client has found this process to be the child of a rank. */
    if (pmi_is_available() || (getenv("PMIX_RANK") && pmi_descends_from_rank()))
        return MPI_SUCCESS;
    if (getenv("PMIX_RANK") && !(pmi_parse_number(getenv("SLURM_STEP_NUM_TASKS"), &size) && size == 1))
        return FAILURE(
            MPI_ERR_OTHER,
            "PMIX_RANK is set, but this library was built without PMIx: rebuild it with -Dpmix=enabled, or %s", advice);
    /* Our mpiexec sets the first for wrapper scripts. */
    for (size_t i = getenv(PMI_OWN_VARIABLE) || getenv(PMI_PROGRAM_VARIABLE); i < COUNT_OF(size_variables); i++)
        if (pmi_parse_number(getenv(size_variables[i]), &size) && size > 1)
            return FAILURE(MPI_ERR_OTHER, "%s is %d, but the launcher offers neither PMI-1 nor PMIx: %s",
                           size_variables[i], size, advice);
    return MPI_SUCCESS;
}

static int alone_open(struct launch *launch, bool *joined)
{
    static const uint32_t only_rank = 0;
    int universe_size = pmi_universe_size();

    if (!launch)
        return MPI_SUCCESS;
    TRY(check_no_other_launcher());
    if (universe_size == 0)
        return FAILURE(MPI_ERR_ARG, UNIVERSE_VARIABLE " is \"%.100s\", not a number of processes",
                       getenv(UNIVERSE_VARIABLE));
    *launch = (struct launch){.size = 1,
                              .application_number = -1,
                              .universe_size = universe_size,
                              .local_size = 1,
                              .local_ranks = &only_rank};
    *joined = true;
    return MPI_SUCCESS;
}

/* There is no other rank to read it. */
static int alone_put(const char *key, const void *value, size_t size)
{
    (void)key, (void)value, (void)size;
    return MPI_SUCCESS;
}

static int succeed(void)
{
    return MPI_SUCCESS;
}

static void do_nothing(void)
{
}

static void alone_abort(int status)
{
    (void)status;
}

const struct launcher_client alone_client = {.open = alone_open,
                                             .put = alone_put,
                                             .fence = succeed,
                                             .pause = do_nothing,
                                             .resume = succeed,
                                             .close = do_nothing,
                                             .abort = alone_abort};
