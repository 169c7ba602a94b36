/* A node's processors are those that its ranks may run on, on an imitated host that has more than a cpu_set_t holds. */
#include "transports/shm/processors.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <sched.h>

enum { RANKS = 4, HOST_PROCESSORS = 4096 };

struct range {
    int first, count;
};

static struct mailbox mailboxes[RANKS];
static struct minimpi_host host = {.local_size = RANKS};
static const struct segment segment = {.host = &host, .base = (char *)mailboxes};
static const struct range *masks; /* by rank, which is also its process's number; the caller is rank 0 */

/* Takes the place of the C library's. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set)
{
    if (size * 8 < HOST_PROCESSORS) {
        errno = EINVAL;
        return -1;
    }
    CPU_ZERO_S(size, set);
    for (int i = 0; i < masks[process].count; i++)
        CPU_SET_S((size_t)(masks[process].first + i), size, set);
    return 0;
}

static int make_node(void **state)
{
    (void)state;
    for (int rank = 0; rank < RANKS; rank++) {
        mailboxes[rank].pid = rank;
        mailboxes[rank].token = 1;
    }
    return 0;
}

static uint32_t count_with(const struct range ranges[RANKS])
{
    masks = ranges;
    return shm_count_processors(&segment);
}

static void the_masks_count_together(void **state)
{
    (void)state;
    assert_int_equal(count_with((struct range[]){{0, 4096}, {0, 4096}, {0, 4096}, {0, 4096}}), RANKS);
    assert_int_equal(count_with((struct range[]){{0, 1}, {1024, 1}, {2048, 1}, {4095, 1}}), RANKS);
    assert_int_equal(count_with((struct range[]){{3000, 2}, {3000, 2}, {3000, 2}, {3000, 2}}), 2);
    assert_int_equal(count_with((struct range[]){{5, 1}, {5, 1}, {5, 2}, {2000, 1}}), 3);
}

static void high_processors_are_told_apart(void **state)
{
    (void)state;
    assert_int_equal(shm_count_others_on(&segment, 2000), 0);
    host.local_rank = 1;
    assert_int_equal(shm_count_others_on(&segment, 2000), 1);
    assert_int_equal(shm_count_others_on(&segment, 2000 - 1024), 0);
}

static void a_long_turn_counts_on_its_own_processor(void **state)
{
    struct mailbox *other = segment_mailbox(&segment, 2);

    (void)state;
    atomic_store(&other->core, 1 + 7);
    atomic_store(&other->long_turn, 500);
    assert_true(shm_had_long_turn(&segment, 7, 499));
    assert_false(shm_had_long_turn(&segment, 7, 500));
    assert_false(shm_had_long_turn(&segment, 8, 499));
    other->attendance = MINIMPI_ASLEEP;
    assert_false(shm_had_long_turn(&segment, 7, 499));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_masks_count_together),
                                       cmocka_unit_test(high_processors_are_told_apart),
                                       cmocka_unit_test(a_long_turn_counts_on_its_own_processor)};

    return cmocka_run_group_tests(tests, make_node, NULL);
}
