/* Contexts are handed out in turn, and after the wrap the live ones are skipped. */
#include "lib/comm/context.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static uint32_t nth(uint32_t index)
{
    return CONTEXT_FIRST + index * CONTEXT_STEP;
}

static void test_wrap_skips_live_contexts(void **state)
{
    struct context_ring ring = {.next = CONTEXT_FIRST, .owners = LIST_EMPTY(ring.owners)};
    struct comm old[5], last, fresh[3];

    (void)state;
    for (uint32_t i = 0; i < COUNT_OF(old); i++) {
        context_claim(&ring, &old[i], 0);
        assert_int_equal(old[i].context, nth(i));
    }
    list_remove(&old[2].link);
    for (int lap = 0; lap < 2; lap++) {
        ring.next = CONTEXT_RESERVED - CONTEXT_STEP;
        context_claim(&ring, &last, 0);
        assert_int_equal(last.context, CONTEXT_RESERVED - CONTEXT_STEP);
        for (uint32_t i = 0; i < COUNT_OF(fresh); i++) {
            context_claim(&ring, &fresh[i], 0);
            assert_int_equal(fresh[i].context, nth(i == 0 ? 2 : 4 + i));
        }
        for (uint32_t i = 0; i < COUNT_OF(fresh); i++)
            list_remove(&fresh[i].link);
        list_remove(&last.link);
    }
}

static void test_claims_skip_forward_only(void **state)
{
    const uint64_t lap = UINT64_C(1) << 32;
    struct context_ring ring = {.next = CONTEXT_FIRST, .owners = LIST_EMPTY(ring.owners)};
    struct comm comms[6];

    (void)state;
    assert_int_equal(context_claim(&ring, &comms[0], nth(5)), nth(5));
    assert_int_equal(context_claim(&ring, &comms[1], nth(2)), nth(6));
    assert_int_equal(context_claim(&ring, &comms[2], nth(9)), nth(9));
    assert_int_equal(context_claim(&ring, &comms[3], lap + nth(5)), lap + nth(7));
    assert_int_equal(context_claim(&ring, &comms[4], 4 * lap + nth(6)), 4 * lap + nth(8));
    assert_int_equal(context_claim(&ring, &comms[5], 0), 4 * lap + nth(10));
    assert_int_equal(comms[5].context, nth(10));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_wrap_skips_live_contexts),
                                       cmocka_unit_test(test_claims_skip_forward_only)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
