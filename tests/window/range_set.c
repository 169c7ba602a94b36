/* Sets of ranges find what they hold, and stay shallow in any order of adding and removing. */
#include "lib/window/range.h"

#include "tests/support/unit.h"

/* The deepest node of a random tree of this size is near 40. */
enum { COUNT = 1 << 16, STEP = 16, SIZE = 10, DEPTH_MAX = 80 };

static struct range_node nodes[COUNT];
static size_t released;

static void count_release(struct range *range)
{
    (void)range;
    released++;
}

static int depth_of(const struct range_set *set, const struct range_node *node)
{
    int depth = 0;

    for (const struct range_node *above = set->root; above != node; depth++)
        above = above->children[node->range.start > above->range.start];
    return depth;
}

static void check_contents(const struct range_set *set, size_t every)
{
    assert_int_equal(set->count, COUNT / every);
    for (size_t i = 0; i < COUNT; i++) {
        const struct range *expected = i % every ? NULL : &nodes[i].range;
        uint64_t start = nodes[i].range.start;

        assert_ptr_equal(range_set_starting_at(set, start), expected);
        assert_ptr_equal(range_set_at(set, start + SIZE - 1), expected);
        assert_ptr_equal(range_set_overlap(set, &(struct range){start + 1, STEP - 1}), expected);
        assert_null(range_set_at(set, start + SIZE));
        assert_true(!expected || depth_of(set, &nodes[i]) <= DEPTH_MAX);
    }
}

/* Odd strides visit every place: upwards, downwards and scattered. */
static void test_orders(void **state)
{
    static const uint64_t strides[] = {1, COUNT - 1, 40503};

    (void)state;
    for (size_t order = 0; order < sizeof strides / sizeof *strides; order++) {
        struct range_set set = {0};

        for (size_t i = 0; i < COUNT; i++) {
            nodes[i].range = (struct range){i * strides[order] % COUNT * STEP, SIZE};
            range_set_add(&set, &nodes[i]);
        }
        check_contents(&set, 1);
        for (size_t i = 1; i < COUNT; i += 2)
            range_set_remove(&set, &nodes[i].range);
        check_contents(&set, 2);
        released = 0;
        range_set_clear(&set, count_release);
        assert_int_equal(released, COUNT / 2);
        assert_null(set.root);
    }
}

static void test_empty_ranges_with_one_start(void **state)
{
    struct range_set set = {0};

    (void)state;
    for (size_t i = 0; i < COUNT; i++) {
        nodes[i].range = (struct range){i % 2, 0};
        range_set_add(&set, &nodes[i]);
    }
    for (size_t i = 0; i < COUNT / 2; i++) {
        struct range *range = range_set_starting_at(&set, 1);

        assert_non_null(range);
        range_set_remove(&set, range);
    }
    assert_null(range_set_starting_at(&set, 1));
    assert_non_null(range_set_starting_at(&set, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_orders),
                                       cmocka_unit_test(test_empty_ranges_with_one_start)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
