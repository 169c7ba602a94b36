/* Making intercommunicators, every constructor on them, and merging. */
#include "tests/comm/common.h"

static int rank, parity, own[MAX_RANKS], own_count, others[MAX_RANKS], other_count;

static void check_queries(MPI_Comm inter)
{
    int remote_size, relation;

    CHECK(is_inter(inter) && !is_inter(MPI_COMM_WORLD));
    CHECK_EQUAL(rank_in(inter), rank / 2);
    CHECK_EQUAL(size_of(inter), own_count);
    MPI_Comm_remote_size(inter, &remote_size);
    CHECK_EQUAL(remote_size, other_count);
    MPI_Comm_compare(inter, MPI_COMM_WORLD, &relation);
    CHECK_EQUAL(relation, MPI_UNEQUAL);
}

static void check_duplicates(MPI_Comm inter)
{
    MPI_Comm first, second, third;
    MPI_Request request;
    int relation, neighbours[MAX_RANKS], neighbour_count = list_neighbours(other_count, others, neighbours);

    MPI_Comm_idup(inter, &first, &request);
    MPI_Comm_split_type(inter, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &second);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_dup(first, &third);
    MPI_Comm_compare(inter, third, &relation);
    CHECK_EQUAL(relation, MPI_CONGRUENT);
    expect_and_free(&first, other_count, others);
    if (neighbour_count)
        expect_and_free(&second, neighbour_count, neighbours);
    CHECK(second == MPI_COMM_NULL);
    expect_and_free(&third, other_count, others);
}

static void check_parts(MPI_Comm inter)
{
    int reversed[MAX_RANKS];
    MPI_Group last = group_of(1, &own[own_count - 1]);
    MPI_Comm comm;

    MPI_Comm_split(inter, 4, -rank, &comm);
    expect_and_free(&comm, list_sequence(others[other_count - 1], -2, reversed), reversed);

    /* A color that only one side has gives nothing. */
    MPI_Comm_split(inter, rank / 2, 0, &comm);
    if (rank / 2 < other_count)
        expect_and_free(&comm, 1, &others[rank / 2]);
    CHECK(comm == MPI_COMM_NULL);

    MPI_Comm_create(inter, last, &comm);
    if (rank == own[own_count - 1])
        expect_and_free(&comm, 1, &others[other_count - 1]);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Comm_create(inter, parity ? last : MPI_GROUP_EMPTY, &comm);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Group_free(&last);
}

static void check_merge(MPI_Comm inter, int high, int first_parity)
{
    int expected[MAX_RANKS], count = list_sequence(first_parity, 2, expected);
    MPI_Comm comm;

    count += list_sequence(1 - first_parity, 2, expected + count);
    MPI_Intercomm_merge(inter, high, &comm);
    CHECK(!is_inter(comm));
    expect_and_free(&comm, count, expected);
}

/* Only the leaders, here the last ranks, pass anything about the other side. */
static void check_other_ways(MPI_Comm inter)
{
    bool leads = rank == own[own_count - 1];
    MPI_Group local = group_of(own_count, own), remote = group_of(other_count, others);
    MPI_Comm half, comm;

    MPI_Intercomm_create_from_groups(local, own_count - 1, leads ? remote : MPI_GROUP_NULL,
                                     leads ? other_count - 1 : -1, "sides", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    check_merge(comm, parity, 0);
    expect_and_free(&comm, other_count, others);

    MPI_Comm_create(MPI_COMM_WORLD, local, &half);
    MPI_Intercomm_create(half, own_count - 1, leads ? inter : MPI_COMM_NULL, leads ? other_count - 1 : -1, 0, &comm);
    expect_and_free(&comm, other_count, others);
    MPI_Comm_free(&half);
    MPI_Group_free(&local);
    MPI_Group_free(&remote);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    parity = rank % 2;
    own_count = list_sequence(parity, 2, own);
    other_count = list_sequence(1 - parity, 2, others);
    for (int pass = 0; pass < 2; pass++) {
        MPI_Comm inter = make_intercomm();

        check_queries(inter);
        exercise(inter);
        check_duplicates(inter);
        check_parts(inter);
        check_merge(inter, parity ? rank : 0, 0);
        check_merge(inter, !parity, 1);
        check_merge(inter, 0, 0);
        check_merge(inter, 1, 0);
        check_other_ways(inter);
        MPI_Comm_disconnect(&inter);
        CHECK(inter == MPI_COMM_NULL);
        skew_contexts();
    }
    return MPI_Finalize();
}
