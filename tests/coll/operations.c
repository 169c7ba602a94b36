/* Every predefined operation on every predefined type: the right values where the standard allows it, at every length
 * around a vector and at odd addresses, and MPI_ERR_OP elsewhere. */
#include "tests/harness/check.h"

#include <complex.h>

#ifdef __x86_64__
typedef __float128 quad;
#else
typedef long double quad;
#endif

enum { SUM, PROD, MIN, MAX, LAND, LOR, LXOR, BAND, BOR, BXOR, MINLOC, MAXLOC, OPERATIONS };
static const MPI_Op ops[OPERATIONS] = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_LAND,   MPI_LOR,
                                       MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};

enum {
    COMPLEX = 1 << SUM | 1 << PROD,
    REAL = COMPLEX | 1 << MIN | 1 << MAX,
    LOGICAL = 1 << LAND | 1 << LOR | 1 << LXOR,
    BYTE = 1 << BAND | 1 << BOR | 1 << BXOR,
    FORTRAN_INTEGER = REAL | BYTE,
    C_INTEGER = FORTRAN_INTEGER | LOGICAL,
    PAIR = 1 << MINLOC | 1 << MAXLOC,
    LONGEST = 70,
    WIDEST = 32,
};

static uint64_t state = 1;

/* Draws one element of each operand and works out their result. All three may be unaligned. */
typedef void model(int operation, void *in, void *inout, void *result);

static __uint128_t combine_bits(int operation, __uint128_t a, __uint128_t b, bool is_less)
{
    const __uint128_t results[] = {a + b,  a * b,    is_less ? a : b, is_less ? b : a, a && b,
                                   a || b, !a != !b, a & b,           a | b,           a ^ b};

    return results[operation];
}

/* Often zero, and otherwise large enough to overflow. */
static __uint128_t random_bits(void)
{
    __uint128_t high = random_below(&state, UINT64_MAX);

    return random_below(&state, 4) ? high << 64 | random_below(&state, UINT64_MAX) : 0;
}

static int random_small(void)
{
    return (int)random_below(&state, 7) - 3;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define MODEL(name, type, draw, expression)                                                                            \
    static void name(int operation, void *in, void *inout, void *result)                                               \
    {                                                                                                                  \
        type a = draw, b = draw, c = expression;                                                                       \
                                                                                                                       \
        memcpy(in, &a, sizeof a);                                                                                      \
        memcpy(inout, &b, sizeof b);                                                                                   \
        memcpy(result, &c, sizeof c);                                                                                  \
    }
#define INTEGER_MODEL(name, type) MODEL(name, type, (type)random_bits(), (type)combine_bits(operation, a, b, a < b))
#define REAL_MODEL(name, type)                                                                                         \
    MODEL(name, type, (type)random_small() / 4,                                                                        \
          operation == SUM                ? a + b                                                                      \
          : operation == PROD             ? a * b                                                                      \
          : (a < b) == (operation == MIN) ? a                                                                          \
                                          : b)
#define COMPLEX_MODEL(name, type)                                                                                      \
    MODEL(name, type, (random_small() + 0.25F) + (random_small() + 0.5F) * I, operation == SUM ? a + b : a * b)
#define PAIR_MODEL(name, value_type, index_type)                                                                       \
    struct name {                                                                                                      \
        value_type value;                                                                                              \
        index_type index;                                                                                              \
    };                                                                                                                 \
    MODEL(name, struct name, ((struct name){(value_type)random_small(), (index_type)random_small()}),                  \
          (a.value == b.value ? a.index < b.index : (a.value < b.value) == (operation == MINLOC)) ? a : b)
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
INTEGER_MODEL(int8, int8_t) INTEGER_MODEL(int16, int16_t) INTEGER_MODEL(int32, int32_t) INTEGER_MODEL(int64, int64_t)
INTEGER_MODEL(uint8, uint8_t) INTEGER_MODEL(uint16, uint16_t) INTEGER_MODEL(uint32, uint32_t)
INTEGER_MODEL(uint64, uint64_t) INTEGER_MODEL(int128, __int128_t) INTEGER_MODEL(character, char)
REAL_MODEL(real32, float) REAL_MODEL(real64, double) REAL_MODEL(real_long, long double) REAL_MODEL(real128, quad)
COMPLEX_MODEL(complex32, float complex) COMPLEX_MODEL(complex64, double complex)
COMPLEX_MODEL(complex_long, long double complex)
PAIR_MODEL(short_int, short, int) PAIR_MODEL(int_int, int, int) PAIR_MODEL(long_int, long, int)
PAIR_MODEL(float_int, float, int) PAIR_MODEL(double_int, double, int) PAIR_MODEL(long_double_int, long double, int)
PAIR_MODEL(float_float, float, float) PAIR_MODEL(double_double, double, double)

/* The types with no model are checked in check_rare_floats(). */
static const struct type {
    MPI_Datatype handle;
    unsigned allowed;
    model *model;
} types[] = {
    {MPI_SIGNED_CHAR, C_INTEGER, int8}, {MPI_SHORT, C_INTEGER, int16}, {MPI_INT, C_INTEGER, int32},
    {MPI_LONG, C_INTEGER, int64}, {MPI_LONG_LONG, C_INTEGER, int64}, {MPI_CHAR, C_INTEGER, character},
    {MPI_UNSIGNED_CHAR, C_INTEGER, uint8}, {MPI_UNSIGNED_SHORT, C_INTEGER, uint16}, {MPI_UNSIGNED, C_INTEGER, uint32},
    {MPI_UNSIGNED_LONG, C_INTEGER, uint64}, {MPI_UNSIGNED_LONG_LONG, C_INTEGER, uint64},
    {MPI_INT8_T, C_INTEGER, int8}, {MPI_INT16_T, C_INTEGER, int16}, {MPI_INT32_T, C_INTEGER, int32},
    {MPI_INT64_T, C_INTEGER, int64}, {MPI_UINT8_T, C_INTEGER, uint8}, {MPI_UINT16_T, C_INTEGER, uint16},
    {MPI_UINT32_T, C_INTEGER, uint32}, {MPI_UINT64_T, C_INTEGER, uint64},
    {MPI_INTEGER, FORTRAN_INTEGER, int32}, {MPI_INTEGER1, FORTRAN_INTEGER, int8}, {MPI_INTEGER2, FORTRAN_INTEGER, int16},
    {MPI_INTEGER4, FORTRAN_INTEGER, int32}, {MPI_INTEGER8, FORTRAN_INTEGER, int64},
    {MPI_INTEGER16, FORTRAN_INTEGER, int128},
    {MPI_AINT, C_INTEGER, int64}, {MPI_COUNT, C_INTEGER, int64}, {MPI_OFFSET, C_INTEGER, int64},
    {MPI_C_BOOL, LOGICAL, int8}, {MPI_CXX_BOOL, LOGICAL, int8}, {MPI_LOGICAL, LOGICAL, int32},
    {MPI_LOGICAL1, LOGICAL, int8}, {MPI_LOGICAL2, LOGICAL, int16}, {MPI_LOGICAL4, LOGICAL, int32},
    {MPI_LOGICAL8, LOGICAL, int64}, {MPI_LOGICAL16, LOGICAL, int128},
    {MPI_FLOAT, REAL, real32}, {MPI_DOUBLE, REAL, real64}, {MPI_LONG_DOUBLE, REAL, real_long}, {MPI_REAL, REAL, real32},
    {MPI_DOUBLE_PRECISION, REAL, real64}, {MPI_REAL2, REAL, NULL}, {MPI_REAL4, REAL, real32}, {MPI_REAL8, REAL, real64},
    {MPI_REAL16, REAL, real128}, {MPIX_C_FLOAT16, REAL, NULL},
    {MPI_C_FLOAT_COMPLEX, COMPLEX, complex32}, {MPI_C_DOUBLE_COMPLEX, COMPLEX, complex64},
    {MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, complex_long}, {MPI_CXX_FLOAT_COMPLEX, COMPLEX, complex32},
    {MPI_CXX_DOUBLE_COMPLEX, COMPLEX, complex64}, {MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, complex_long},
    {MPI_COMPLEX, COMPLEX, complex32}, {MPI_DOUBLE_COMPLEX, COMPLEX, complex64}, {MPI_COMPLEX4, COMPLEX, NULL},
    {MPI_COMPLEX8, COMPLEX, complex32}, {MPI_COMPLEX16, COMPLEX, complex64}, {MPI_COMPLEX32, COMPLEX, NULL},
    {MPI_SHORT_INT, PAIR, short_int}, {MPI_2INT, PAIR, int_int}, {MPI_LONG_INT, PAIR, long_int},
    {MPI_FLOAT_INT, PAIR, float_int}, {MPI_DOUBLE_INT, PAIR, double_int}, {MPI_LONG_DOUBLE_INT, PAIR, long_double_int},
    {MPI_2REAL, PAIR, float_float}, {MPI_2DOUBLE_PRECISION, PAIR, double_double}, {MPI_2INTEGER, PAIR, int_int},
    {MPI_BYTE, BYTE, uint8}, {MPI_PACKED, 0, NULL}, {MPI_WCHAR, 0, NULL}, {MPI_CHARACTER, 0, NULL},
};
/* clang-format on */

/* Compares in external32, which has neither the padding of a pair nor that of a long double. */
static bool are_equal(MPI_Datatype type, const void *actual, const void *expected, int count)
{
    char packed[2][(LONGEST + 1) * WIDEST];
    MPI_Aint sizes[2] = {0, 0};

    MPI_Pack_external("external32", actual, count, type, packed[0], sizeof *packed, &sizes[0]);
    MPI_Pack_external("external32", expected, count, type, packed[1], sizeof *packed, &sizes[1]);
    return memcmp(packed[0], packed[1], (size_t)sizes[0]) == 0;
}

static void check_values(const struct type *type, int operation, int count)
{
    char memory[3][(LONGEST + 2) * WIDEST];
    char *in = memory[0] + count % 3, *inout = memory[1] + count % 5, *expected = memory[2];
    bool has_padding = type->allowed == PAIR || type->model == real_long || type->model == complex_long;
    MPI_Aint lower_bound, extent;

    MPI_Type_get_extent(type->handle, &lower_bound, &extent);
    for (int index = 0; index <= count; index++)
        type->model(operation, in + index * extent, inout + index * extent, expected + index * extent);
    /* The element after the last must stay as it is. */
    memcpy(expected + count * extent, inout + count * extent, (size_t)extent);
    CHECK_EQUAL(MPI_Reduce_local(in, inout, count, type->handle, ops[operation]), MPI_SUCCESS);
    CHECK_THAT(has_padding ? are_equal(type->handle, inout, expected, count + 1)
                           : memcmp(inout, expected, (size_t)((count + 1) * extent)) == 0,
               "operation %d on %d of type %d", operation, count, (int)(type - types));
}

static void check_half(MPI_Op op, uint16_t in, uint16_t inout, uint16_t expected)
{
    uint16_t in_c = inout;

    MPI_Reduce_local(&in, &inout, 1, MPI_REAL2, op);
    MPI_Reduce_local(&in, &in_c, 1, MPIX_C_FLOAT16, op);
    CHECK_EQUAL(inout, expected);
    CHECK_EQUAL(in_c, expected);
}

static void check_rare_floats(void)
{
    enum { HALF = 0x3800, ONE = 0x3c00, TWO = 0x4000, THREE = 0x4200, FOUR = 0x4400, FIVE = 0x4500, TEN = 0x4900 };
    enum { MINUS = 0x8000, LARGEST = 0x7bff, INFINITE = 0x7c00, NOT_A_NUMBER = 0x7e00, HALF_A_BIT = 0x1000 };
    uint16_t halves[2] = {THREE, FOUR};
    quad quads[2] = {3, 4};

    for (unsigned magnitude = 1; magnitude <= INFINITE; magnitude += magnitude < 2048 ? 1 : 8)
        check_half(MPI_PROD, MINUS | ONE, (uint16_t)magnitude, (uint16_t)(MINUS | magnitude));
    check_half(MPI_SUM, ONE, HALF_A_BIT, ONE); /* ties go to the even neighbour */
    check_half(MPI_SUM, ONE + 1, HALF_A_BIT, ONE + 2);
    check_half(MPI_PROD, HALF, 3, 2);
    check_half(MPI_SUM, LARGEST, LARGEST, INFINITE);
    check_half(MPI_SUM, NOT_A_NUMBER, ONE, NOT_A_NUMBER);
    check_half(MPI_MIN, MINUS | TWO, ONE, MINUS | TWO);
    check_half(MPI_MAX, MINUS | TWO, ONE, ONE);
    MPI_Reduce_local((uint16_t[]){ONE, TWO}, halves, 1, MPI_COMPLEX4, MPI_PROD);
    CHECK(halves[0] == (MINUS | FIVE) && halves[1] == TEN);
    MPI_Reduce_local((quad[]){1, 2}, quads, 1, MPI_COMPLEX32, MPI_PROD);
    CHECK(quads[0] == -5 && quads[1] == 10);
}

int main(int argc, char **argv)
{
    char in[WIDEST] = {0}, inout[WIDEST] = {0};

    MPI_Init(&argc, &argv);
    return_errors();
    for (const struct type *type = types; type < types + COUNT_OF(types); type++) {
        for (int operation = 0; operation < OPERATIONS; operation++) {
            if (!(type->allowed & 1U << operation)) {
                CHECK_ERROR(MPI_Reduce_local(in, inout, 1, type->handle, ops[operation]), MPI_ERR_OP, "does not apply");
                continue;
            }
            CHECK_EQUAL(MPI_Reduce_local(in, inout, 1, type->handle, ops[operation]), MPI_SUCCESS);
            for (int count = 0; type->model && count <= LONGEST; count++)
                check_values(type, operation, count);
        }
    }
    check_rare_floats();
    MPI_Finalize();
    return 0;
}
