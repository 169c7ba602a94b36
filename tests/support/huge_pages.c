/* Memory becomes a huge page only after many uses, where all of it has been touched, and unless that is turned off. */
#include "support/huge_pages.h"
#include "support/system.h"
#include "tests/support/unit.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum { FEW = 8, MANY = 40, ADVICE_COLLAPSE = 25 };

static uint64_t kib_of(const char *field)
{
    return read_number("/proc/self", "smaps_rollup", field, 0);
}

/* The room of one huge page, of which `touched` bytes lie on small ones. */
static char *new_frame(size_t touched)
{
    size_t size = huge_page_size();
    char *start = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *frame = start + -(uintptr_t)start % size;

    assert_ptr_not_equal(start, MAP_FAILED);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    memset(frame, 1, touched);
    prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
    return frame;
}

static bool becomes_huge(const char *buffer, size_t size, int uses)
{
    uint64_t before = kib_of("AnonHugePages:");

    while (uses-- > 0)
        huge_pages_note_use(buffer, size);
    return kib_of("AnonHugePages:") > before;
}

static void only_many_uses_pay(void **state)
{
    char setting[64], *frame = new_frame(huge_page_size());

    (void)state;
    read_short_file("/sys/kernel/mm/transparent_hugepage/enabled", setting, sizeof setting);
    bool is_possible =
        !strstr(setting, "[never]") && madvise(new_frame(huge_page_size()), huge_page_size(), ADVICE_COLLAPSE) == 0;

    assert_false(huge_pages_note_use(frame, huge_page_size())); /* it may never come back */
    assert_int_equal(huge_pages_note_use(frame, huge_page_size()), !strstr(setting, "[never]"));
    assert_false(becomes_huge(frame, huge_page_size(), FEW));
    assert_int_equal(becomes_huge(frame, huge_page_size(), MANY), is_possible);
    assert_false(huge_pages_note_use(frame, huge_page_size()));
    assert_int_equal(frame[huge_page_size() - 1], 1);
}

static void untouched_memory_is_left(void **state)
{
    (void)state;
    assert_false(becomes_huge(new_frame(huge_page_size() / 2), huge_page_size() / 2, 4 * MANY));
}

static void the_programs_refusal_holds(void **state)
{
    char *refused = new_frame(huge_page_size()), *other = new_frame(huge_page_size());

    (void)state;
    madvise(refused, huge_page_size(), MADV_NOHUGEPAGE);
    assert_false(becomes_huge(refused, huge_page_size(), MANY));
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    assert_false(becomes_huge(other, huge_page_size(), MANY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_many_uses_pay), cmocka_unit_test(untouched_memory_is_left),
                                       cmocka_unit_test(the_programs_refusal_holds)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
