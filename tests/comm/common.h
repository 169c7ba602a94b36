/* What the tests of communicators share. */
#ifndef TESTS_COMM_COMMON_H
#define TESTS_COMM_COMMON_H

#include "tests/harness/check.h"

enum { MAX_RANKS = 64 };

/* Lists a group's members as ranks of MPI_COMM_WORLD. Returns how many there are. */
static inline int list_members(MPI_Group group, int members[])
{
    MPI_Group world;
    int size;

    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_size(group, &size);
    for (int rank = 0; rank < size; rank++)
        MPI_Group_translate_ranks(group, 1, &rank, world, &members[rank]);
    MPI_Group_free(&world);
    return size;
}

static inline MPI_Group group_of(int count, const int world_ranks[])
{
    MPI_Group world, group;

    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, count, world_ranks, &group);
    MPI_Group_free(&world);
    return group;
}

static inline bool is_inter(MPI_Comm comm)
{
    int flag;

    MPI_Comm_test_inter(comm, &flag);
    return flag;
}

/* Lists the processes that a message on `comm` can go to. */
static inline int list_partners(MPI_Comm comm, int partners[])
{
    MPI_Group group;

    (is_inter(comm) ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
    int count = list_members(group, partners);
    MPI_Group_free(&group);
    return count;
}

/* Collective: messages and collectives reach exactly the processes that the groups name. */
static inline void exercise(MPI_Comm comm)
{
    int own = rank_in(MPI_COMM_WORLD), partners[MAX_RANKS], gathered[MAX_RANKS], count = list_partners(comm, partners);
    MPI_Request sends[MAX_RANKS];

    for (int rank = 0; rank < count; rank++)
        MPI_Isend(&own, 1, MPI_INT, rank, 3, comm, &sends[rank]);
    for (int rank = 0; rank < count; rank++) {
        int sender;

        MPI_Recv(&sender, 1, MPI_INT, rank, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(sender, partners[rank]);
    }
    MPI_Waitall(count, sends, MPI_STATUSES_IGNORE);
    MPI_Allgather(&own, 1, MPI_INT, gathered, 1, MPI_INT, comm);
    CHECK(memcmp(gathered, partners, (size_t)count * sizeof(int)) == 0);
    MPI_Barrier(comm);
}

/* Collective: checks who the partners are and that they can be reached, then frees the communicator. */
static inline void expect_and_free(MPI_Comm *comm, int count, const int expected[])
{
    int partners[MAX_RANKS];

    CHECK(*comm != MPI_COMM_NULL);
    CHECK_EQUAL(list_partners(*comm, partners), count);
    for (int rank = 0; rank < count; rank++)
        CHECK_EQUAL(partners[rank], expected[rank]);
    exercise(*comm);
    MPI_Comm_free(comm);
    CHECK(*comm == MPI_COMM_NULL);
}

/* Writes first, first + step and so on, while they are ranks of MPI_COMM_WORLD. Returns how many. */
static inline int list_sequence(int first, int step, int ranks[])
{
    int count = 0;

    for (int rank = first; rank >= 0 && rank < size_of(MPI_COMM_WORLD); rank += step)
        ranks[count++] = rank;
    return count;
}

/* Makes each process choose different contexts from now on. */
static inline void skew_contexts(void)
{
    for (int i = 0; i < rank_in(MPI_COMM_WORLD); i++) {
        MPI_Comm comm;

        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Comm_free(&comm);
    }
}

/* Between the even and the odd ranks. */
static inline MPI_Comm make_intercomm(void)
{
    int parity = rank_in(MPI_COMM_WORLD) % 2;
    MPI_Comm half, inter;

    MPI_Comm_split(MPI_COMM_WORLD, parity, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - parity, 7, &inter);
    MPI_Comm_free(&half);
    return inter;
}

/* With a NULL value: whether the key is missing. */
static inline bool has_hint(MPI_Comm comm, const char *key, const char *value)
{
    char text[MPI_MAX_INFO_VAL];
    int size = sizeof text, flag;
    MPI_Info info;

    MPI_Comm_get_info(comm, &info);
    MPI_Info_get_string(info, key, &size, text, &flag);
    MPI_Info_free(&info);
    return value ? flag && strcmp(text, value) == 0 : !flag;
}

/* Collective over MPI_COMM_WORLD. Copies those of its ranks that have this host's name, and returns how many. */
static inline int list_neighbours(int count, const int *ranks, int *neighbours)
{
    char own[MPI_MAX_PROCESSOR_NAME] = "", names[MAX_RANKS][MPI_MAX_PROCESSOR_NAME];
    int found = 0;

    MPI_Get_processor_name(own, &(int){0});
    MPI_Allgather(own, sizeof own, MPI_CHAR, names, sizeof own, MPI_CHAR, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++)
        if (strcmp(names[ranks[i]], own) == 0)
            neighbours[found++] = ranks[i];
    return found;
}

#endif
