/* An id finds its pointer until it is removed, and nothing ever after. */
#include "support/id_table.h"

#include "tests/support/unit.h"

enum { COUNT = 1000, STEPS = 100000 };

static char things[COUNT];

static void an_empty_table_finds_nothing(void **state)
{
    struct id_table table = {0};

    (void)state;
    assert_null(id_table_find(&table, 0));
    assert_null(id_table_find(&table, UINT64_MAX));
    assert_null(id_table_at(&table, 0));
    id_table_clear(&table);
}

static void ids_follow_their_entries(void **state)
{
    static uint64_t live[COUNT], dead[COUNT];
    struct id_table table = {0};
    uint64_t seed = 1;
    uint32_t used = 0;

    (void)state;
    for (int step = 0; step < STEPS; step++) {
        size_t i = random_below(&seed, COUNT);

        assert_null(id_table_find(&table, dead[i]));
        if (live[i]) {
            assert_ptr_equal(id_table_find(&table, live[i]), &things[i]);
            assert_ptr_equal(id_table_at(&table, (uint32_t)live[i]), &things[i]);
            id_table_remove(&table, live[i]);
            dead[i] = live[i];
            live[i] = 0;
            assert_null(id_table_find(&table, dead[i]));
            used--;
        } else {
            live[i] = id_table_add(&table, &things[i]);
            assert_int_not_equal(live[i], 0);
            used++;
        }
        assert_int_equal(table.used, used);
    }
    assert_in_range(table.size, 1, COUNT);
    id_table_clear(&table);
}

static void an_id_stays_dead_after_clearing(void **state)
{
    struct id_table table = {0};
    uint64_t before = id_table_add(&table, things);

    (void)state;
    id_table_clear(&table);
    assert_int_equal((uint32_t)id_table_add(&table, things), (uint32_t)before);
    assert_null(id_table_find(&table, before));
    id_table_clear(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_table_finds_nothing),
        cmocka_unit_test(ids_follow_their_entries),
        cmocka_unit_test(an_id_stays_dead_after_clearing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
