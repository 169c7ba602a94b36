/* The interval set, against a search of all. */
#include "lib/diagnosis/check/intervals.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { COUNT = 300 };

static struct span random_span(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;

    int64_t low = (int64_t)(*state >> 40) % 500;

    return (struct span){low, low + 1 + (int64_t)(*state >> 20 & 0xFFFF) % (*state >> 60 ? 5 : 200)};
}

static void finds_all_that_meet(void **unused)
{
    static struct interval items[COUNT];
    struct interval *found[COUNT];
    struct intervals set = {NULL};
    bool is_in[COUNT] = {false};
    uint64_t state = 1;

    (void)unused;
    for (int round = 0; round < 20000; round++) {
        struct span span = random_span(&state);
        size_t index = (state >> 33) % COUNT, expected = 0;

        if (is_in[index]) {
            intervals_remove(&set, &items[index]);
        } else {
            items[index].span = random_span(&state);
            intervals_add(&set, &items[index]);
        }
        is_in[index] = !is_in[index];
        for (size_t i = 0; i < COUNT; i++)
            expected += is_in[i] && spans_meet(items[i].span, span);
        assert_int_equal(intervals_meeting(&set, span, found, 2), MIN(expected, 2));
        assert_int_equal(intervals_meeting(&set, span, found, COUNT), expected);
        for (size_t i = 0; i < expected; i++)
            assert_true(is_in[found[i] - items] && spans_meet(found[i]->span, span));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_all_that_meet)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
