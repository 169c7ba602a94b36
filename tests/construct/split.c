/* Splitting by color and by group, when the processes choose the same contexts and when they do not. */
#include "tests/comm/common.h"

static int rank, size;

static void check_random_split(uint64_t *seed)
{
    int colors[MAX_RANKS], keys[MAX_RANKS], expected[MAX_RANKS], count = 0;
    static const int choices[] = {INT32_MIN, -1, 0, INT32_MAX};
    MPI_Comm comm;

    for (int i = 0; i < size; i++) {
        colors[i] = (int[]){MPI_UNDEFINED, 0, 0, INT32_MAX}[random_below(seed, 4)];
        keys[i] = choices[random_below(seed, COUNT_OF(choices))];
    }
    for (size_t choice = 0; choice < COUNT_OF(choices); choice++)
        for (int i = 0; i < size; i++)
            if (colors[i] == colors[rank] && keys[i] == choices[choice])
                expected[count++] = i;
    MPI_Comm_split(MPI_COMM_WORLD, colors[rank], keys[rank], &comm);
    if (colors[rank] == MPI_UNDEFINED)
        CHECK(comm == MPI_COMM_NULL);
    else
        expect_and_free(&comm, count, expected);
}

static void check_disjoint_groups(void)
{
    int members[MAX_RANKS], count = list_sequence(size - 1 - (size - 1 - rank) % 2, -2, members);
    MPI_Group group = group_of(count, members);
    MPI_Comm comm;

    MPI_Comm_create(MPI_COMM_WORLD, group, &comm);
    expect_and_free(&comm, count, members);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, INT32_MAX, &comm);
    expect_and_free(&comm, count, members);
    MPI_Comm_create_from_group(group, "halves", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    expect_and_free(&comm, count, members);
}

static void check_outsiders(void)
{
    MPI_Group group = group_of(1, (int[]){0});
    MPI_Comm comms[4];

    MPI_Comm_create(MPI_COMM_WORLD, group, &comms[0]);
    MPI_Comm_create(MPI_COMM_WORLD, rank == 0 ? group : MPI_GROUP_EMPTY, &comms[1]);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comms[2]);
    MPI_Comm_create_from_group(rank == 0 ? group : MPI_GROUP_EMPTY, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comms[3]);
    for (size_t i = 0; i < COUNT_OF(comms); i++)
        if (rank == 0)
            expect_and_free(&comms[i], 1, (int[]){0});
        else
            CHECK(comms[i] == MPI_COMM_NULL);
    MPI_Group_free(&group);
}

/* Pairs form one after the other with one tag, while a wildcard receive waits on the parent. */
static void check_overlapping_groups(void)
{
    MPI_Request wildcard;
    int value = -1;

    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
    for (int other = 1; other < size; other++) {
        int pair[] = {other, 0};
        MPI_Group group = group_of(2, pair);
        MPI_Comm comm;

        if (rank == 0 || rank == other) {
            MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comm);
            expect_and_free(&comm, 2, pair);
        }
        MPI_Group_free(&group);
    }
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
    CHECK_EQUAL(value, rank);
}

static void check_relation(int color, int key, int expected)
{
    MPI_Comm comm;
    int relation;

    MPI_Comm_split(MPI_COMM_WORLD, color, key, &comm);
    MPI_Comm_compare(comm, MPI_COMM_WORLD, &relation);
    CHECK_EQUAL(relation, size == 1 ? MPI_CONGRUENT : expected);
    MPI_Comm_compare(comm, comm, &relation);
    CHECK_EQUAL(relation, MPI_IDENT);
    MPI_Comm_free(&comm);
}

int main(void)
{
    uint64_t seed = 2;

    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    for (int pass = 0; pass < 2; pass++) {
        for (int round = 0; round < 10; round++)
            check_random_split(&seed);
        check_disjoint_groups();
        check_outsiders();
        check_overlapping_groups();
        skew_contexts();
    }
    check_relation(0, 0, MPI_CONGRUENT);
    check_relation(0, -rank, MPI_SIMILAR);
    check_relation(rank, 0, MPI_UNEQUAL);
    return MPI_Finalize();
}
