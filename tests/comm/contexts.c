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
    struct context_ring ring = {CONTEXT_FIRST, LIST_EMPTY(ring.owners)};
    struct comm old[5], last, fresh[3];

    (void)state;
    for (uint32_t i = 0; i < COUNT_OF(old); i++) {
        network_context_claim(&ring, &old[i]);
        assert_int_equal(old[i].context, nth(i));
    }
    list_remove(&old[2].link);
    for (int lap = 0; lap < 2; lap++) {
        ring.next = CONTEXT_RESERVED - CONTEXT_STEP;
        network_context_claim(&ring, &last);
        assert_int_equal(last.context, CONTEXT_RESERVED - CONTEXT_STEP);
        for (uint32_t i = 0; i < COUNT_OF(fresh); i++) {
            network_context_claim(&ring, &fresh[i]);
            assert_int_equal(fresh[i].context, nth(i == 0 ? 2 : 4 + i));
        }
        for (uint32_t i = 0; i < COUNT_OF(fresh); i++)
            list_remove(&fresh[i].link);
        list_remove(&last.link);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_wrap_skips_live_contexts)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
