/* The digests of the bytes 0, 1, 2, ... under the key 0, 1, 2, ..., as `openssl mac SIPHASH` gives them. */
#include "support/siphash.h"

#include "tests/support/unit.h"

static void digests_are_the_standard_ones(void **state)
{
    unsigned char bytes[48];

    (void)state;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)i;
    assert_int_equal(siphash(bytes, bytes, 0), UINT64_C(0x726fdb47dd0e0e31));
    assert_int_equal(siphash(bytes, bytes, 15), UINT64_C(0xa129ca6149be45e5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(digests_are_the_standard_ones)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
