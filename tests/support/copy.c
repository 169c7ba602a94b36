/* Every copy moves exactly its bytes, at every size and alignment near its thresholds. */
#include "support/shared_store.h"

#include "tests/support/unit.h"

#include <sys/mman.h>

enum { LINE = 64, GUARD = 2 * LINE, CACHED_MAX = 4 << 20, ROOM = CACHED_MAX + (64 << 10), UNTOUCHED = 0xa5 };

static char *source, *target; /* a page that cannot be read follows the source */

static int set_up(void **state)
{
    (void)state;
    source = mmap(NULL, 3 * (size_t)ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (source == MAP_FAILED)
        return -1;
    target = source + 2 * (size_t)ROOM;
    fill(source, ROOM, 1);
    return mprotect(source + ROOM, ROOM, PROT_NONE);
}

static void check_copy(copier *copy, size_t size, size_t to_offset, size_t from_slack)
{
    const char *from = source + ROOM - from_slack - size;
    char *to = target + GUARD + to_offset, guard[GUARD];

    memset(guard, UNTOUCHED, GUARD);
    memset(to - GUARD, UNTOUCHED, size + 2 * (size_t)GUARD);
    copy(to, from, size);
    if (memcmp(to, from, size) != 0 || memcmp(to - GUARD, guard, GUARD) != 0 || memcmp(to + size, guard, GUARD) != 0)
        fail_msg("%zu bytes to offset %zu, from %zu before the end, are wrong", size, to_offset, from_slack);
}

/* With no slack a read past the end faults, and the source's alignment follows the size. */
static void check_sizes(copier *copy, size_t first, size_t last, size_t offset_step)
{
    static const size_t slacks[] = {0, 1, 31, 32};

    for (size_t size = first; size <= last; size++)
        for (size_t offset = 0; offset < LINE; offset += offset_step)
            for (size_t i = 0; i < COUNT_OF(slacks); i++)
                check_copy(copy, size, offset, slacks[i]);
}

static void short_copies_are_exact(void **state)
{
    (void)state;
    copy_short(NULL, NULL, 0);
    check_sizes(copy_short, 0, SHORT_COPY_MAX, 1);
}

/* The range passes BULK_COPY_MIN, and the size from which the loop fetches ahead. */
static void check_long_copies(copier *copy)
{
    check_sizes(copy, 0, 3 * (size_t)BULK_COPY_MIN, 1);
    check_sizes(copy, CACHED_MAX - 1, CACHED_MAX + 1, LINE - 1);
}

static void bulk_copies_are_exact(void **state)
{
    (void)state;
    copy_bulk(NULL, NULL, 0);
    check_long_copies(copy_bulk);
    copy_incoming(NULL, NULL, 0);
    check_long_copies(copy_incoming);
    check_sizes(copy_incoming, HALVED_COPY_MIN - 1, HALVED_COPY_MIN + 5 * (size_t)LINE, 1);
}

static void each_way_of_copying_is_exact(void **state)
{
    (void)state;
    check_sizes(copy_by_vectors, BULK_COPY_MIN, 2 * (size_t)BULK_COPY_MIN, 1);
    check_sizes(copy_by_string, BULK_COPY_MIN, 2 * (size_t)BULK_COPY_MIN, 1);
}

static void streaming_copies_are_exact(void **state)
{
    (void)state;
    check_long_copies(copy_streaming);
}

static void store_by_one_choice(void *to, const void *from, size_t size)
{
    static struct store_choice choice;

    shared_store(&choice, to, from, size);
}

/* The trials fall on ever other parts of the long copies, and cut them there. */
static void shared_stores_are_exact(void **state)
{
    (void)state;
    check_long_copies(store_by_one_choice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_copies_are_exact),       cmocka_unit_test(bulk_copies_are_exact),
        cmocka_unit_test(each_way_of_copying_is_exact), cmocka_unit_test(streaming_copies_are_exact),
        cmocka_unit_test(shared_stores_are_exact),
    };

    return cmocka_run_group_tests(tests, set_up, NULL);
}
