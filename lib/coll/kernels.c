/* A kernel for each predefined operation and kind of number.
 *
 * The loops are marked `omp simd`, which -fopenmp-simd honours with no OpenMP runtime. That makes -O2 vectorise them,
 * and without a test for overlap: the instructions that an element meets depend on the count alone, never on
 * addresses, so two ranks that combine the same operands get the same bits, down to the payload of a NaN. */
#include "lib/coll/kernels.h"

#include "lib/coll/half.h"

#include <float.h>
#include <string.h>

#ifdef __x86_64__
#define WIDE __attribute__((target("avx2")))
#define HAS_WIDE (__builtin_cpu_supports("avx2") != 0)
typedef __float128 quad;
#else
#define WIDE
#define HAS_WIDE false
typedef long double quad;
#endif

#ifdef __clang__
/* Sanitizers keep the loops from being vectorised, which is no fault. */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes. */

/* Defines a kernel whose last arguments are statements that set z[i] from x[i] and y[i]. */
#define LOOP(attribute, FOR, name, type, ...)                                                                          \
    static attribute void name(const void *left, const void *right, void *result, size_t count)                        \
    {                                                                                                                  \
        typedef type number __attribute__((aligned(1), may_alias));                                                    \
        const number *x = left, *y = right;                                                                            \
        number *z = result;                                                                                            \
                                                                                                                       \
        FOR(count)                                                                                                     \
        {                                                                                                              \
            __VA_ARGS__;                                                                                               \
        }                                                                                                              \
    }
#define SCALAR_FOR(count) for (size_t i = 0; i < (count); i++)
#define VECTOR_FOR(count) _Pragma("omp simd") SCALAR_FOR(count)

/* A vector kernel is compiled twice: for any processor, and for one with wide registers. */
#define SCALAR(name, type, ...) LOOP(, SCALAR_FOR, name, type, __VA_ARGS__)
#define VECTOR(name, type, ...)                                                                                        \
    LOOP(, VECTOR_FOR, name, type, __VA_ARGS__)                                                                        \
    LOOP(WIDE, VECTOR_FOR, name##_wide, type, __VA_ARGS__)

#define EACH(type, expression)                                                                                         \
    type a = x[i], b = y[i];                                                                                           \
    z[i] = (type)(expression)

#define ORDER(FORM, name, type)                                                                                        \
    FORM(min_##name, type, EACH(type, b < a ? b : a))                                                                  \
    FORM(max_##name, type, EACH(type, b > a ? b : a))

/* Signed integers share the unsigned kernels, which wrap around. `1U *` keeps short ones from becoming int. */
#define INTEGER(FORM, bits, signed_type, type)                                                                         \
    FORM(sum_##bits, type, EACH(type, a + b))                                                                          \
    FORM(prod_##bits, type, EACH(type, 1U * a * b))                                                                    \
    FORM(land_##bits, type, EACH(type, (a != 0) & (b != 0)))                                                           \
    FORM(lor_##bits, type, EACH(type, (a | b) != 0))                                                                   \
    FORM(lxor_##bits, type, EACH(type, (a != 0) ^ (b != 0)))                                                           \
    FORM(band_##bits, type, EACH(type, (a & b)))                                                                       \
    FORM(bor_##bits, type, EACH(type, a | b))                                                                          \
    FORM(bxor_##bits, type, EACH(type, a ^ b))                                                                         \
    ORDER(FORM, signed_##bits, signed_type)                                                                            \
    ORDER(FORM, unsigned_##bits, type)

/* (a + bi) and (c + di), which `load` widens to `type`, give `real` and `imaginary`, which `store` narrows. */
#define EACH_COMPLEX(type, load, store, real, imaginary)                                                               \
    type a = load(x[2 * i]), b = load(x[2 * i + 1]), c = load(y[2 * i]), d = load(y[2 * i + 1]);                       \
    z[2 * i] = store(real);                                                                                            \
    z[2 * i + 1] = store(imaginary)

#define COMPLEX(FORM, name, stored_type, type, load, store)                                                            \
    FORM(sum_complex_##name, stored_type, EACH_COMPLEX(type, load, store, a + c, b + d))                               \
    FORM(prod_complex_##name, stored_type, EACH_COMPLEX(type, load, store, (a * c - b * d), (a * d + b * c)))

#define FLOATING(FORM, name, type)                                                                                     \
    FORM(sum_##name, type, EACH(type, a + b))                                                                          \
    FORM(prod_##name, type, EACH(type, (a * b)))                                                                       \
    COMPLEX(FORM, name, type, type, , )

/* Floating numbers are compared as bits, in a total order, so that no result depends on the order of the operands and
 * no exception is raised. The height of a number rises from -infinity through -0 and +0 to +infinity, and all NaNs
 * are higher still: the negative ones get there by wrapping around. The minimum is the number whose negation is
 * highest. The top `padding` bits of `type` are no part of the number, and come out as zero. */
#define FLOATING_ORDER(FORM, name, signed_type, type, padding, infinity)                                               \
    typedef type name##_bits;                                                                                          \
    static const type name##_sign = (type)1 << (8 * sizeof(type) - 1 - (padding));                                     \
    static ALWAYS_INLINE signed_type height_##name(type bits)                                                          \
    {                                                                                                                  \
        type number = (type)(bits << (padding)), magnitudes = (type) ~(type)0 >> 1;                                    \
        type negative = (type)((signed_type)number >> (8 * sizeof(type) - 1));                                         \
                                                                                                                       \
        return (signed_type)((number ^ (negative & magnitudes)) - (magnitudes - ((type)(infinity) << (padding))));     \
    }                                                                                                                  \
    /* `flip` is zero for the maximum, and the sign for the minimum. */                                                \
    static ALWAYS_INLINE type extreme_##name(type a, type b, type flip)                                                \
    {                                                                                                                  \
        return (height_##name(b ^ flip) > height_##name(a ^ flip) ? b : a) & (type)(name##_sign | (name##_sign - 1));  \
    }                                                                                                                  \
    FORM(min_##name, type, EACH(type, extreme_##name(a, b, name##_sign)))                                              \
    FORM(max_##name, type, EACH(type, extreme_##name(a, b, 0)))

#define PAIR_OF(name, value_type, index_type)                                                                          \
    struct __attribute__((packed, may_alias)) name {                                                                   \
        value_type value;                                                                                              \
        index_type index;                                                                                              \
    }

#define EACH_PAIR(beats)                                                                                               \
    z[i] = y[i].value beats x[i].value || (y[i].value == x[i].value && y[i].index < x[i].index) ? y[i] : x[i]

#define PAIR(name, value_type)                                                                                         \
    PAIR_OF(name, value_type, int);                                                                                    \
    SCALAR(minloc_##name, struct name, EACH_PAIR(<))                                                                   \
    SCALAR(maxloc_##name, struct name, EACH_PAIR(>))

/* The value is that of MPI_MIN or MPI_MAX. The index is the lowest among the values that tie with it, where both zeros
 * tie, and all NaNs. */
#define FLOATING_PAIR(name, real, infinity, index_type, lower)                                                         \
    PAIR_OF(name, real##_bits, index_type);                                                                            \
    static ALWAYS_INLINE struct name locate_##name(struct name a, struct name b, real##_bits flip)                     \
    {                                                                                                                  \
        real##_bits x = a.value & (real##_sign - 1), y = b.value & (real##_sign - 1);                                  \
        real##_bits value = extreme_##real(a.value, b.value, flip);                                                    \
                                                                                                                       \
        if (height_##real(a.value) == height_##real(b.value) || (x | y) == 0 || MIN(x, y) > (infinity))                \
            return (struct name){value, lower(a.index, b.index)};                                                      \
        return (struct name){value, height_##real(value) == height_##real(a.value) ? a.index : b.index};               \
    }                                                                                                                  \
    SCALAR(minloc_##name, struct name, z[i] = locate_##name(x[i], y[i], real##_sign))                                  \
    SCALAR(maxloc_##name, struct name, z[i] = locate_##name(x[i], y[i], 0))

#define LOWER_FLOAT(a, b) extreme_float(a, b, float_sign)
#define LOWER_DOUBLE(a, b) extreme_double(a, b, double_sign)

#define DOUBLE_INFINITY (UINT64_C(0x7ff) << 52)
#define QUAD_INFINITY ((__uint128_t)0x7fff << 112)
#if LDBL_MANT_DIG == 64 /* x87's 80 bits, with the leading bit of the fraction stored */
#define LONG_DOUBLE_PADDING 48
#define LONG_DOUBLE_INFINITY ((__uint128_t)0xffff << 63)
#else
#define LONG_DOUBLE_PADDING 0
#define LONG_DOUBLE_INFINITY QUAD_INFINITY
#endif

/* NOLINTEND(bugprone-macro-parentheses) */

INTEGER(VECTOR, 8, int8_t, uint8_t)
INTEGER(VECTOR, 16, int16_t, uint16_t)
INTEGER(VECTOR, 32, int32_t, uint32_t)
INTEGER(VECTOR, 64, int64_t, uint64_t)
INTEGER(SCALAR, 128, __int128_t, __uint128_t)
FLOATING(VECTOR, float, float)
FLOATING(VECTOR, double, double)
FLOATING(SCALAR, long_double, long double)
FLOATING(SCALAR, quad, quad)
SCALAR(sum_half, uint16_t, EACH(uint16_t, half_of_float(float_of_half(a) + float_of_half(b))))
SCALAR(prod_half, uint16_t, EACH(uint16_t, half_of_float(float_of_half(a) * float_of_half(b))))
COMPLEX(SCALAR, half, uint16_t, float, float_of_half, half_of_float)
FLOATING_ORDER(SCALAR, half, int16_t, uint16_t, 0, HALF_INFINITY)
FLOATING_ORDER(VECTOR, float, int32_t, uint32_t, 0, FLOAT_INFINITY)
FLOATING_ORDER(VECTOR, double, int64_t, uint64_t, 0, DOUBLE_INFINITY)
FLOATING_ORDER(SCALAR, long_double, __int128_t, __uint128_t, LONG_DOUBLE_PADDING, LONG_DOUBLE_INFINITY)
FLOATING_ORDER(SCALAR, quad, __int128_t, __uint128_t, 0, QUAD_INFINITY)
PAIR(short_int, short)
PAIR(int_int, int)
PAIR(long_int, long)
FLOATING_PAIR(float_int, float, FLOAT_INFINITY, int, MIN)
FLOATING_PAIR(double_int, double, DOUBLE_INFINITY, int, MIN)
FLOATING_PAIR(long_double_int, long_double, LONG_DOUBLE_INFINITY, int, MIN)
FLOATING_PAIR(float_float, float, FLOAT_INFINITY, float_bits, LOWER_FLOAT)
FLOATING_PAIR(double_double, double, DOUBLE_INFINITY, double_bits, LOWER_DOUBLE)

/* The kernels of one kind of number: by operation, the plain one and the wide one. */
typedef op_kernel *const kernel_row[OP_REPLACE][2];

/* clang-format off */
#define SCALAR_CELL(name) {name, name}
#define VECTOR_CELL(name) {name, name##_wide}

#define ARITHMETIC_CELLS(CELL, name) [OP_SUM] = CELL(sum_##name), [OP_PROD] = CELL(prod_##name)
#define ORDER_CELLS(CELL, name) [OP_MIN] = CELL(min_##name), [OP_MAX] = CELL(max_##name)
#define INTEGER_ROW(CELL, sign, bits) {ARITHMETIC_CELLS(CELL, bits), ORDER_CELLS(CELL, sign##_##bits),                 \
    [OP_LAND] = CELL(land_##bits), [OP_LOR] = CELL(lor_##bits), [OP_LXOR] = CELL(lxor_##bits),                         \
    [OP_BAND] = CELL(band_##bits), [OP_BOR] = CELL(bor_##bits), [OP_BXOR] = CELL(bxor_##bits)}
#define REAL_ROW(CELL, name) {ARITHMETIC_CELLS(CELL, name), ORDER_CELLS(CELL, name)}
#define COMPLEX_ROW(CELL, name) {ARITHMETIC_CELLS(CELL, complex_##name)}
#define PAIR_ROW(name) {[OP_MINLOC] = SCALAR_CELL(minloc_##name), [OP_MAXLOC] = SCALAR_CELL(maxloc_##name)}

/* These two go by the logarithm of the width. Long double stands where a floating number of one byte would. */
#define INTEGER_ROWS(sign) {INTEGER_ROW(VECTOR_CELL, sign, 8), INTEGER_ROW(VECTOR_CELL, sign, 16),                     \
    INTEGER_ROW(VECTOR_CELL, sign, 32), INTEGER_ROW(VECTOR_CELL, sign, 64), INTEGER_ROW(SCALAR_CELL, sign, 128)}
#define FLOATING_ROWS(ROW) {ROW(SCALAR_CELL, long_double), ROW(SCALAR_CELL, half), ROW(VECTOR_CELL, float),            \
    ROW(VECTOR_CELL, double), ROW(SCALAR_CELL, quad)}
/* clang-format on */

static kernel_row signed_rows[] = INTEGER_ROWS(signed);
static kernel_row unsigned_rows[] = INTEGER_ROWS(unsigned);
static kernel_row real_rows[] = FLOATING_ROWS(REAL_ROW);
static kernel_row complex_rows[] = FLOATING_ROWS(COMPLEX_ROW);
static kernel_row integer_int_rows[] = {[1] = PAIR_ROW(short_int), PAIR_ROW(int_int), PAIR_ROW(long_int)};
static kernel_row real_int_rows[] = {PAIR_ROW(long_double_int), [2] = PAIR_ROW(float_int), PAIR_ROW(double_int)};
static kernel_row real_real_rows[] = {[2] = PAIR_ROW(float_float), PAIR_ROW(double_double)};

enum {
    ARITHMETIC = 1 << OP_SUM | 1 << OP_PROD,
    ORDERING = 1 << OP_MIN | 1 << OP_MAX,
    LOGICAL = 1 << OP_LAND | 1 << OP_LOR | 1 << OP_LXOR,
    BITWISE = 1 << OP_BAND | 1 << OP_BOR | 1 << OP_BXOR,
};

/* What the standard allows, and as in other libraries the logical operations on MPI_AINT and its like. */
static const unsigned operations_of_kind[] = {
    [ELEMENT_SIGNED] = ARITHMETIC | ORDERING | LOGICAL | BITWISE,
    [ELEMENT_UNSIGNED] = ARITHMETIC | ORDERING | LOGICAL | BITWISE,
    [ELEMENT_FORTRAN_INTEGER] = ARITHMETIC | ORDERING | BITWISE,
    [ELEMENT_MULTI_LANGUAGE] = ARITHMETIC | ORDERING | LOGICAL | BITWISE,
    [ELEMENT_FLOATING] = ARITHMETIC | ORDERING,
    [ELEMENT_COMPLEX] = ARITHMETIC,
    [ELEMENT_LOGICAL] = LOGICAL,
    [ELEMENT_BYTE] = BITWISE,
    [ELEMENT_PAIR] = 1 << OP_MINLOC | 1 << OP_MAXLOC,
};

static kernel_row *rows_for(enum element_kind kind, const struct element_format *format)
{
    switch (kind) {
    case ELEMENT_UNSIGNED:
        return unsigned_rows;
    case ELEMENT_FLOATING:
        return real_rows;
    case ELEMENT_COMPLEX:
        return complex_rows;
    case ELEMENT_PAIR:
        if (format->index->format.kind == ELEMENT_FLOATING)
            return real_real_rows;
        return format->value->format.kind == ELEMENT_FLOATING ? real_int_rows : integer_int_rows;
    default:
        return signed_rows;
    }
}

#define EACH_ELEMENT_SIZE(DO) DO(1) DO(2) DO(4) DO(6) DO(8) DO(12) DO(16) DO(20) DO(32)

#define SELECT(name, operand, size)                                                                                    \
    static void name(const void *left, const void *right, void *result, size_t count)                                  \
    {                                                                                                                  \
        (void)left, (void)right;                                                                                       \
        if (result != (operand) && count)                                                                              \
            memcpy(result, operand, (size)*count);                                                                     \
    }
#define SELECTIONS(size) SELECT(replace_##size, right, size) SELECT(keep_##size, left, size)
#define SELECTION_CELL(size) [size] = {replace_##size, keep_##size},

EACH_ELEMENT_SIZE(SELECTIONS)

/* MPI_REPLACE and MPI_NO_OP, by the size of an element. */
static op_kernel *const selections[][2] = {EACH_ELEMENT_SIZE(SELECTION_CELL)};

op_kernel *kernel_for(enum operation operation, const struct datatype *element)
{
    const struct element_format *format = &element->format;
    enum element_kind kind = format->kind;

    if (UNLIKELY(operation >= OP_REPLACE))
        return selections[element->size][operation - OP_REPLACE];
    /* The standard leaves MPI_CHAR out, but other libraries take it for a small integer, and programs rely on that. */
    if (UNLIKELY(element->object.handle == MPI_CHAR))
        kind = (char)-1 < 0 ? ELEMENT_SIGNED : ELEMENT_UNSIGNED;
    if (UNLIKELY(!(operations_of_kind[kind] & 1U << operation)))
        return NULL;
    return rows_for(kind, format)[format->is_long_double ? 0 : __builtin_ctz(format->width)][operation][HAS_WIDE];
}
