#include "lib/comm/hints.h"

#include "lib/core/call.h"
#include "lib/core/session.h"

/* The standard's assertions. They are kept and reported; matching is no slower without them. */
static const char *const assertions[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

static int set_switch(struct info **info, const char *key, bool value)
{
    return info_set(info, key, value ? "true" : "false");
}

int comm_take_hints(struct comm *comm, const struct info *info)
{
    for (size_t i = 0; info && i < COUNT_OF(assertions); i++) {
        bool old = info_get_switch(comm->hints, assertions[i], false);

        if (info_get_switch(info, assertions[i], old) != old)
            TRY(set_switch(&comm->hints, assertions[i], !old));
    }
    return MPI_SUCCESS;
}

static int list_hints(const struct comm *comm, struct info **list)
{
    for (size_t i = 0; i < COUNT_OF(assertions); i++)
        TRY(set_switch(list, assertions[i], false));
    TRY(session_describe_memory(comm->session, list));
    return info_merge(list, comm->hints, NULL);
}

static int get_info(const struct comm *comm, MPI_Info *info_used)
{
    struct info *list = NULL;
    int error = list_hints(comm, &list);

    return info_give(list, error, info_used);
}

#include "api/comm/hints.inc"
