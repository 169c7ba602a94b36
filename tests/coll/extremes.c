/* MPI_MIN, MPI_MAX, MPI_MINLOC and MPI_MAXLOC on NaNs and zeros: the right value, with the same bits in either order.
 */
#include "tests/window/paths.h"

#include <float.h>
#include <math.h>

typedef __uint128_t bits;

/* A floating type, and the pairs that have it as their value. */
struct format {
    MPI_Datatype type, with_int, with_itself;
    int size, fraction_bits, exponent_bits;
    bool stores_one; /* before the fraction */
};

static const struct format formats[] = {
    {MPIX_C_FLOAT16, MPI_DATATYPE_NULL, MPI_DATATYPE_NULL, 2, 10, 5, false},
    {MPI_FLOAT, MPI_FLOAT_INT, MPI_2REAL, 4, 23, 8, false},
    {MPI_DOUBLE, MPI_DOUBLE_INT, MPI_2DOUBLE_PRECISION, 8, 52, 11, false},
    {MPI_LONG_DOUBLE, MPI_LONG_DOUBLE_INT, MPI_DATATYPE_NULL, 16, LDBL_MANT_DIG - 1, 15, LDBL_MANT_DIG == 64},
    {MPI_REAL16, MPI_DATATYPE_NULL, MPI_DATATYPE_NULL, 16, 112, 15, false},
};

/* The samples are the numbers in rising order, and then the NaNs. */
enum {
    MAGNITUDES = 4,
    MINUS_ZERO = MAGNITUDES - 1,
    ZERO,
    ONE = ZERO + 2,
    NUMBERS = 2 * MAGNITUDES,
    SAMPLES = NUMBERS + 6
};
enum { COUNT = 37 /* whole vectors, and a tail */ };

static bits sample(const struct format *f, int index)
{
    bits top = ((bits)1 << f->exponent_bits) - 1, quiet = (bits)1 << (f->fraction_bits - 1);
    const bits exponents[] = {0, 0, top / 2, top, top, top, top}, fractions[] = {0, 1, 0, 0, 1, quiet, 2 * quiet - 1};
    bool is_negative = index < NUMBERS ? index < ZERO : index % 2;
    int row = index >= NUMBERS ? MAGNITUDES + (index - NUMBERS) / 2 : is_negative ? MINUS_ZERO - index : index - ZERO;
    bits high = (bits)is_negative << f->exponent_bits | exponents[row];

    return (f->stores_one ? high << 1 | (exponents[row] != 0) : high) << f->fraction_bits | fractions[row];
}

static bits combine(const struct format *f, MPI_Op op, bits a, bits b)
{
    char in[COUNT * sizeof a], inout[COUNT * sizeof a];
    size_t size = (size_t)f->size;
    bits result = 0;

    for (size_t i = 0; i < COUNT; i++) {
        memcpy(in + i * size, i % 2 ? &a : &b, size);
        memcpy(inout + i * size, i % 2 ? &b : &a, size);
    }
    MPI_Reduce_local(in, inout, COUNT, f->type, op);
    CHECK(memcmp(inout, inout + size, (COUNT - 1) * size) == 0);
    memcpy(&result, inout, size);
    return result;
}

/* Sample `a` has the lower index. */
static void check_pair(const struct format *f, bool has_int, MPI_Op op, int a, int b, bits value, bool a_wins)
{
    MPI_Datatype type = has_int ? f->with_int : f->with_itself;
    bits values[2] = {sample(f, a), sample(f, b)}, indices[2] = {has_int ? 3 : 0, has_int ? 5 : sample(f, ONE)};
    size_t size = (size_t)f->size, index_size = has_int ? sizeof(int) : size;

    for (int first = 0; first < 2 && type != MPI_DATATYPE_NULL; first++) {
        char pairs[2][2 * sizeof(bits)];

        for (int i = 0; i < 2; i++) {
            memcpy(pairs[i], &values[i], size);
            memcpy(pairs[i] + size, &indices[i], index_size);
        }
        MPI_Reduce_local(pairs[first], pairs[!first], 1, type, op);
        CHECK_THAT(memcmp(pairs[!first], &value, size) == 0 &&
                       memcmp(pairs[!first] + size, &indices[!a_wins], index_size) == 0,
                   "the pairs of samples %d and %d of %d bytes", a, b, f->size);
    }
}

static int tie_class(int index)
{
    return index >= NUMBERS ? NUMBERS : index == MINUS_ZERO ? ZERO : index;
}

static void check_samples(const struct format *f, bool is_max, int a, int b)
{
    bits result = combine(f, is_max ? MPI_MAX : MPI_MIN, sample(f, a), sample(f, b));
    int winner = (a > b) == (is_max || a >= NUMBERS || b >= NUMBERS) ? a : b;

    CHECK_THAT(result == sample(f, winner) || (a >= NUMBERS && b >= NUMBERS && result == sample(f, a + b - winner)),
               "samples %d and %d of %d bytes", a, b, f->size);
    for (int has_int = 0; has_int < 2; has_int++)
        check_pair(f, has_int, is_max ? MPI_MAXLOC : MPI_MINLOC, a, b, result,
                   winner == a || tie_class(a) == tie_class(b));
}

static void check_collectives(int rank, int size)
{
    for (int sick = 0; sick < size; sick++) {
        struct {
            double value;
            int index;
        } pair = {rank >= sick ? NAN : 1, rank};
        double values[2] = {rank == sick ? NAN : 1, rank == sick ? -0.0 : 0.0};

        MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
        MPI_Allreduce(MPI_IN_PLACE, &pair, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
        CHECK(isnan(values[0]) && signbit(values[1]) && isnan(pair.value) && pair.index == sick);
    }
}

static void check_accumulates(struct test_window *w)
{
    enum { HALF_ONE = 0x3c00, HALF_NAN = 0x7e00 };
    uint16_t given[3] = {w->rank == 0 ? HALF_NAN : HALF_ONE, w->rank == w->size - 1 ? HALF_NAN : HALF_ONE, HALF_ONE};
    const uint16_t *held = w->memory;

    MPI_Win_fence(0, w->win);
    MPI_Accumulate(given, 3, MPIX_C_FLOAT16, 0, w->starts[0], 3, MPIX_C_FLOAT16, MPI_MAX, w->win);
    MPI_Win_fence(0, w->win);
    CHECK(w->rank != 0 || (held[0] == HALF_NAN && held[1] == HALF_NAN && held[2] == HALF_ONE));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (const struct format *f = formats; f < formats + COUNT_OF(formats); f++)
        for (int i = 0; i < 2 * SAMPLES * SAMPLES; i++)
            check_samples(f, i % 2, i / 2 % SAMPLES, i / 2 / SAMPLES);
    check_collectives(rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD));
    on_each_path(8, check_accumulates);
    MPI_Finalize();
    return 0;
}
