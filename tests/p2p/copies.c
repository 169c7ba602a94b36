/* The choice between one copy and two, on a clock that the test makes up. */
#include "lib/p2p/copies.h"
#include "tests/support/unit.h"

enum { SIZE = 64 << 20, MESSAGES = 4000, TWICE = 1000000, USES_TO_HUGE = 32 };

struct machine {
    uint64_t once, once_on_huge_pages; /* the second is 0 where there are none */
    unsigned pause_every;
};

/* Returns how many messages took one copy. */
static unsigned run(struct machine machine)
{
    static char peers[16], *peer = peers;
    static uint64_t now;
    unsigned once = 0;

    peer++;
    for (unsigned i = 1; i <= MESSAGES; i++) {
        enum copy_way way = copies_choose(peer, SIZE, 1);
        bool is_huge = machine.once_on_huge_pages && once >= USES_TO_HUGE;

        assert_int_not_equal(way, COPY_UNTIMED);
        once += way == COPY_ONCE;
        now += way == COPY_TWICE ? TWICE : is_huge ? machine.once_on_huge_pages : machine.once;
        now += machine.pause_every && i % machine.pause_every == 0 ? 100 * TWICE : 0;
        copies_note_end(peer, SIZE, way, machine.once_on_huge_pages && !is_huge, now);
    }
    return once;
}

static void what_fits_the_cache_goes_in_frames(void **state)
{
    assert_int_equal(copies_choose(state, 100 << 10, 1000), COPY_UNTIMED);
}

static void the_first_messages_go_in_frames(void **state)
{
    for (uint64_t i = 1; i <= 30; i++) {
        assert_int_equal(copies_choose(state, SIZE, 1), COPY_TWICE);
        copies_note_end(state, SIZE, COPY_TWICE, false, i * TWICE);
    }
}

static void the_faster_way_wins(void **state)
{
    (void)state;
    for (unsigned pause_every = 0; pause_every <= 7; pause_every += 7) {
        assert_in_range(run((struct machine){TWICE / 2, 0, pause_every}), MESSAGES * 96 / 100, MESSAGES);
        assert_in_range(run((struct machine){TWICE * 3 / 2, 0, pause_every}), 1, MESSAGES / 100);
    }
}

static void a_narrow_loss_is_borne_only_for_huge_pages(void **state)
{
    (void)state;
    assert_in_range(run((struct machine){TWICE * 105 / 100, TWICE / 2, 0}), MESSAGES * 96 / 100, MESSAGES);
    assert_in_range(run((struct machine){TWICE * 105 / 100, TWICE * 105 / 100, 0}), USES_TO_HUGE, MESSAGES / 15);
    assert_in_range(run((struct machine){TWICE * 105 / 100, 0, 0}), 1, MESSAGES / 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_fits_the_cache_goes_in_frames),
        cmocka_unit_test(the_first_messages_go_in_frames),
        cmocka_unit_test(the_faster_way_wins),
        cmocka_unit_test(a_narrow_loss_is_borne_only_for_huge_pages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
