/* mpiexec's binding, on an imitated host that has more processors than a cpu_set_t holds. */
#include "tools/launch/binding.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <stdlib.h>

enum { PACKAGE = 300, HOST_PROCESSORS = 5 * PACKAGE, FIRST_ALLOWED = 1000 };

/* Takes the place of the C library's. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set)
{
    (void)process;
    if (size * 8 < HOST_PROCESSORS) {
        errno = EINVAL;
        return -1;
    }
    CPU_ZERO_S(size, set);
    for (size_t processor = FIRST_ALLOWED; processor < HOST_PROCESSORS; processor++)
        CPU_SET_S(processor, size, set);
    return 0;
}

static void assert_range(const struct processors *mask, int first, int end)
{
    for (int processor = 0; processor < PROCESSORS_MAX; processor++)
        assert_int_equal(processors_have(mask, processor), processor >= first && processor < end);
}

static void packages_are_cut_to_what_is_allowed(void **state)
{
    struct processors *masks =
        binding_masks(&(struct placement){.binding = BIND_LEVEL, .bind_level = HARDWARE_PACKAGE}, 3, false);

    (void)state;
    assert_range(&masks[0], FIRST_ALLOWED, 4 * PACKAGE);
    assert_range(&masks[1], 4 * PACKAGE, HOST_PROCESSORS);
    assert_range(&masks[2], FIRST_ALLOWED, 4 * PACKAGE);
    free(masks);
}

static void a_rank_takes_several_cores(void **state)
{
    struct processors *masks = binding_masks(&(struct placement){.cpus_per_rank = 40}, 2, false);

    (void)state;
    assert_range(&masks[0], FIRST_ALLOWED, FIRST_ALLOWED + 40);
    assert_range(&masks[1], FIRST_ALLOWED + 40, FIRST_ALLOWED + 80);
    free(masks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(packages_are_cut_to_what_is_allowed),
                                       cmocka_unit_test(a_rank_takes_several_cores)};

    setenv("HWLOC_SYNTHETIC", "package:5 core:300 pu:1", 1);
    setenv("HWLOC_THISSYSTEM", "1", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
