/* The group calls, on random groups, against plain lists. */
#include "tests/comm/common.h"

struct list {
    int count, ranks[MAX_RANKS];
};

static int position_in(const struct list *list, int rank)
{
    for (int i = 0; i < list->count; i++)
        if (list->ranks[i] == rank)
            return i;
    return MPI_UNDEFINED;
}

static struct list random_list(uint64_t *seed, int size)
{
    struct list list = {0};

    for (uint64_t tries = random_below(seed, 3 * (uint64_t)size); tries > 0; tries--) {
        int rank = (int)random_below(seed, (uint64_t)size);

        if (position_in(&list, rank) == MPI_UNDEFINED)
            list.ranks[list.count++] = rank;
    }
    return list;
}

static struct list filtered(struct list result, const struct list *source, const struct list *filter, bool is_in)
{
    for (int i = 0; i < source->count; i++)
        if ((position_in(filter, source->ranks[i]) != MPI_UNDEFINED) == is_in)
            result.ranks[result.count++] = source->ranks[i];
    return result;
}

static void expect(MPI_Group *group, struct list expected)
{
    int members[MAX_RANKS], rank;

    CHECK_EQUAL(list_members(*group, members), expected.count);
    CHECK(memcmp(members, expected.ranks, (size_t)expected.count * sizeof(int)) == 0);
    CHECK((*group == MPI_GROUP_EMPTY) == (expected.count == 0));
    MPI_Group_rank(*group, &rank);
    CHECK_EQUAL(rank, position_in(&expected, rank_in(MPI_COMM_WORLD)));
    MPI_Group_free(group);
    CHECK(*group == MPI_GROUP_NULL);
}

static void check_pair(const struct list *a, const struct list *b)
{
    MPI_Group first = group_of(a->count, a->ranks), second = group_of(b->count, b->ranks), result;
    struct list none = {0}, common = filtered(none, a, b, true);
    int relation, translated;

    MPI_Group_union(first, second, &result);
    expect(&result, filtered(*a, b, a, false));
    MPI_Group_intersection(first, second, &result);
    expect(&result, common);
    MPI_Group_difference(first, second, &result);
    expect(&result, filtered(none, a, b, false));

    MPI_Group_compare(first, second, &relation);
    if (common.count != a->count || common.count != b->count)
        CHECK_EQUAL(relation, MPI_UNEQUAL);
    else
        CHECK_EQUAL(relation, memcmp(a, b, sizeof *a) == 0 ? MPI_IDENT : MPI_SIMILAR);
    for (int rank = 0; rank < a->count; rank++) {
        MPI_Group_translate_ranks(first, 1, &rank, second, &translated);
        CHECK_EQUAL(translated, position_in(b, a->ranks[rank]));
    }
    MPI_Group_translate_ranks(first, 1, (int[]){MPI_PROC_NULL}, second, &translated);
    CHECK_EQUAL(translated, MPI_PROC_NULL);
    expect(&first, *a);
    expect(&second, *b);
}

static void check_ranges(MPI_Group world, const struct list *all)
{
    int last = all->count - 1, ranges[2][3] = {{last, 0, -2}, {last - 1, last, 5}};
    struct list named = {0};
    MPI_Group result;

    named.count = list_sequence(last, -2, named.ranks);
    if (last > 0)
        named.ranks[named.count++] = last - 1;
    MPI_Group_range_incl(world, last > 0 ? 2 : 1, ranges, &result);
    expect(&result, named);
    MPI_Group_range_excl(world, last > 0 ? 2 : 1, ranges, &result);
    expect(&result, filtered((struct list){0}, all, &named, false));
    MPI_Group_range_incl(world, 1, (int[][3]){{last, INT32_MAX - 1, INT32_MAX}}, &result);
    expect(&result, (struct list){1, {last}});
}

int main(void)
{
    struct list all = {0};
    uint64_t seed = 1;
    MPI_Group world, result;

    MPI_Init(NULL, NULL);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    all.count = list_sequence(0, 1, all.ranks);
    CHECK(all.count > 0);
    for (int round = 0; round < 100; round++) {
        struct list a = random_list(&seed, all.count), b = random_list(&seed, all.count);

        check_pair(&a, &b);
        check_pair(&a, &a);
        MPI_Group_excl(world, a.count, a.ranks, &result);
        expect(&result, filtered((struct list){0}, &all, &a, false));
        a = filtered(a, &all, &a, false);
        check_pair(&a, &all);
    }
    check_ranges(world, &all);
    MPI_Group_free(&world);
    return MPI_Finalize();
}
