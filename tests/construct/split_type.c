/* Splitting by node, by hardware level and by process set. The test binds each rank to one processor itself. */
#include "tests/comm/common.h"

#include <sched.h>

static int rank, everyone[MAX_RANKS], size, neighbours[MAX_RANKS], neighbour_count;

static MPI_Comm split_by(MPI_Comm parent, int type, const char *key, const char *value)
{
    MPI_Info info = info_with(key, value);
    MPI_Comm comm;

    MPI_Comm_split_type(parent, type, 0, info, &comm);
    MPI_Info_free(&info);
    return comm;
}

static void check_nodes(void)
{
    int expected[MAX_RANKS], count = list_neighbours(list_sequence(size - 2, -1, expected), expected, expected);
    MPI_Comm comm;

    MPI_Comm_split_type(MPI_COMM_WORLD, rank == size - 1 ? MPI_UNDEFINED : MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL,
                        &comm);
    if (rank == size - 1)
        CHECK(comm == MPI_COMM_NULL);
    else
        expect_and_free(&comm, count, expected);

    comm = split_by(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, "mpi_hw_resource_type", "mpi_shared_memory");
    expect_and_free(&comm, neighbour_count, neighbours);
    CHECK(split_by(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, "mpi_hw_resource_type", "abacus") == MPI_COMM_NULL);
    CHECK(split_by(MPI_COMM_WORLD, MPI_COMM_TYPE_RESOURCE_GUIDED, "another key", "Core") == MPI_COMM_NULL);
}

static void check_process_sets(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm parent, comm;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "sets", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &parent);
    MPI_Group_free(&group);
    comm = split_by(parent, MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://WORLD");
    expect_and_free(&comm, size, everyone);
    comm = split_by(parent, MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://SELF");
    expect_and_free(&comm, 1, &rank);
    CHECK(split_by(parent, MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://NONE") == MPI_COMM_NULL);
    MPI_Comm_free(&parent);
    MPI_Session_finalize(&session);
}

/* Alternates between the first two processors that this rank may use. */
static int bind_to_one_processor(void)
{
    cpu_set_t set;
    int chosen = -1;

    CHECK(sched_getaffinity(0, sizeof set, &set) == 0);
    for (int processor = 0, seen = 0; processor < CPU_SETSIZE && seen <= rank % 2; processor++) {
        if (CPU_ISSET(processor, &set)) {
            chosen = processor;
            seen++;
        }
    }
    CPU_ZERO(&set);
    CPU_SET(chosen, &set);
    CHECK(sched_setaffinity(0, sizeof set, &set) == 0);
    return chosen;
}

static void check_hardware(void)
{
    int own = bind_to_one_processor(), processors[MAX_RANKS], sharers[MAX_RANKS], count = 0, flag, relation;
    char level[MPI_MAX_INFO_VAL];
    MPI_Comm comm, again;
    MPI_Info info;

    MPI_Allgather(&own, 1, MPI_INT, processors, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < neighbour_count; i++)
        if (processors[neighbours[i]] == own)
            sharers[count++] = neighbours[i];
    comm = split_by(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, "mpi_hw_resource_type", "hwloc://PU");
    expect_and_free(&comm, count, sharers);

    MPI_Info_create(&info);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &comm);
    MPI_Info_get_string(info, "mpi_hw_resource_type", &(int){sizeof level}, level, &flag);
    MPI_Info_free(&info);
    if (count == size) {
        CHECK(comm == MPI_COMM_NULL && !flag);
        return;
    }
    CHECK(flag && has_hint(comm, "mpi_hw_resource_type", level) && size_of(comm) < size);
    again = split_by(MPI_COMM_WORLD, MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_hw_resource_type", level);
    MPI_Comm_compare(comm, again, &relation);
    CHECK_EQUAL(relation, MPI_CONGRUENT);
    exercise(comm);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&again);
}

/* As in any split of an intercommunicator, a group with nobody on the other side gets no communicator. */
static void check_unwilling_side(void)
{
    MPI_Comm half, inter, comm;

    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &inter);
    MPI_Comm_split_type(inter, rank % 2 ? MPI_UNDEFINED : MPI_COMM_TYPE_HW_UNGUIDED, 0, MPI_INFO_NULL, &comm);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = list_sequence(0, 1, everyone);
    neighbour_count = list_neighbours(size, everyone, neighbours);
    check_nodes();
    check_process_sets();
    check_hardware();
    if (size > 1)
        check_unwilling_side();
    return MPI_Finalize();
}
