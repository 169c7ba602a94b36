/* Items keep their bytes and ids, and slabs come and go with the demand. */
#include "support/pool.h"

#include "tests/support/unit.h"

enum { BURST = 200 * POOL_SLAB_ITEMS, FEW = 10 * POOL_SLAB_ITEMS, STEPS = 200000 };

struct thing {
    struct pool_item item;
    size_t number;
};

static struct pool pool = POOL_OF(pool, struct thing);
static struct thing *things[BURST];

static void take(size_t number)
{
    things[number] = pool_take(&pool);
    assert_non_null(things[number]);
    things[number]->number = number;
}

static void give(size_t number)
{
    struct thing *thing = things[number];
    uint64_t id = pool_id(&thing->item);

    assert_int_equal(thing->number, number);
    assert_ptr_equal(pool_find(&pool, id), thing);
    pool_give(&pool, &thing->item);
    assert_null(pool_find(&pool, id));
    assert_null(pool_find(&pool, (uint32_t)id));
    things[number] = NULL;
}

static void take_many(size_t count)
{
    for (size_t i = 0; i < count; i++)
        take(i);
}

static void give_all(void)
{
    for (size_t i = 0; i < BURST; i++)
        if (things[i])
            give(i);
}

static uint32_t mapped_slabs(void)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < pool.slab_count; i++)
        count += pool.slabs[i].items != NULL;
    return count;
}

static int tear_down(void **state)
{
    (void)state;
    give_all();
    pool_clear(&pool);
    return 0;
}

static void items_come_and_go_in_any_order(void **state)
{
    uint64_t seed = 1;
    size_t used = 0, visited = 0;
    const struct thing *thing;

    (void)state;
    take_many(BURST);
    give_all();
    for (int step = 0; step < STEPS; step++) {
        size_t number = random_below(&seed, BURST);

        used = things[number] ? used - 1 : used + 1;
        (things[number] ? give : take)(number);
    }
    for (uint32_t index = 0; (thing = pool_next(&pool, &index)); visited++)
        assert_ptr_equal(things[thing->number], thing);
    assert_int_equal(visited, used);
    assert_int_equal(pool_used(&pool), used);
}

static void an_id_is_not_used_again(void **state)
{
    (void)state;
    assert_null(pool_find(&pool, 0));
    take(0);
    uint64_t first = pool_id(&things[0]->item);

    for (int clears = 0; clears < 2; clears++) {
        give(0);
        if (clears)
            pool_clear(&pool);
        take(0);
        assert_int_equal((uint32_t)pool_id(&things[0]->item), (uint32_t)first);
        assert_null(pool_find(&pool, first));
    }
    assert_null(pool_find(&pool, UINT64_MAX));
}

static void a_burst_is_given_back_and_the_kept_slabs_are_used(void **state)
{
    (void)state;
    take_many(BURST);
    give_all();
    uint32_t kept = mapped_slabs();

    assert_in_range(kept, FEW / POOL_SLAB_ITEMS, BURST / POOL_SLAB_ITEMS / 3);
    assert_int_equal(pool.busy_slabs, 1);
    for (int round = 0; round < 3; round++) {
        take_many(FEW);
        assert_int_equal(mapped_slabs(), kept);
        give_all();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(items_come_and_go_in_any_order, tear_down),
        cmocka_unit_test_teardown(an_id_is_not_used_again, tear_down),
        cmocka_unit_test_teardown(a_burst_is_given_back_and_the_kept_slabs_are_used, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
