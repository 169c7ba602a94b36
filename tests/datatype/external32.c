/* The exact bytes of external32, for the types whose size or format differs from the native one. */
#include "tests/harness/check.h"

#include <float.h>
#include <math.h>
#include <wchar.h>

/* Packs one item, compares it with `hexadecimal`, and unpacks it into `copy`. */
static void round_trip(const void *value, MPI_Datatype type, const char *hexadecimal, void *copy)
{
    unsigned char external[40];
    char text[2 * sizeof external + 1] = "";
    MPI_Count size, position = 1;

    MPI_Pack_external_size_c("external32", 1, type, &size);
    MPI_Pack_external_c("external32", value, 1, type, external, size + 1, &position);
    CHECK_EQUAL(position, size + 1);
    for (int i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", external[i + 1]);
    CHECK_THAT(strcmp(text, hexadecimal) == 0, "packed %s, not %s", text, hexadecimal);
    position = 1;
    MPI_Unpack_external_c("external32", external, size + 1, &position, copy, 1, type);
    CHECK_EQUAL(position, size + 1);
}

#define CHECK_NUMBER(c_type, value, type, hexadecimal)                                                                 \
    do {                                                                                                               \
        c_type copy;                                                                                                   \
        memset(&copy, 0x55, sizeof copy);                                                                              \
        round_trip(&(c_type){value}, type, hexadecimal, &copy);                                                        \
        CHECK(copy == (value));                                                                                        \
    } while (0)

static void check_composites(void)
{
    struct {
        long value;
        int index;
    } pair = {-2, 7}, pair_copy;
    long double parts[2] = {1, -0.5L}, parts_copy[2];

    round_trip(&pair, MPI_LONG_INT, "fffffffe00000007", &pair_copy);
    CHECK(pair_copy.value == -2 && pair_copy.index == 7);
    round_trip(parts, MPI_C_LONG_DOUBLE_COMPLEX, "3fff0000000000000000000000000000bffe0000000000000000000000000000",
               parts_copy);
    CHECK(parts_copy[0] == 1 && parts_copy[1] == -0.5L);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK_NUMBER(short, -2, MPI_SHORT, "fffe");
    CHECK_NUMBER(long, -0x1020304, MPI_LONG, "fefdfcfc");
    CHECK_NUMBER(unsigned long, 0xf1020304, MPI_UNSIGNED_LONG, "f1020304");
    CHECK_NUMBER(long long, 0x102030405060708, MPI_LONG_LONG, "0102030405060708");
    CHECK_NUMBER(MPI_Aint, -1, MPI_AINT, "ffffffffffffffff");
    CHECK_NUMBER(wchar_t, 0xac00, MPI_WCHAR, "ac00");
    CHECK_NUMBER(bool, true, MPI_C_BOOL, "01");
    CHECK_NUMBER(float, 1.5F, MPI_FLOAT, "3fc00000");
    CHECK_NUMBER(double, -2.0, MPI_DOUBLE, "c000000000000000");
    CHECK_NUMBER(long double, 1 + 0x1p-63L, MPI_LONG_DOUBLE, "3fff0000000000000002000000000000");
    CHECK_NUMBER(long double, LDBL_MIN / 2, MPI_LONG_DOUBLE, "00008000000000000000000000000000");
    CHECK_NUMBER(long double, -INFINITY, MPI_LONG_DOUBLE, "ffff0000000000000000000000000000");
    check_composites();
    MPI_Finalize();
    return 0;
}
