/* IEEE binary16 numbers, which not every compiler has a type for. */
#ifndef LIB_COLL_HALF_H
#define LIB_COLL_HALF_H

#include <stdint.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_SMALLEST_NORMAL = 0x0400 };

/* A float has 13 more bits of fraction, and its exponent's bias is larger by 112. */
enum { HALF_SHIFT = 13, HALF_REBIAS = 112 << 23, FLOAT_INFINITY = 0x7f800000 };

union float_bits {
    float number;
    uint32_t bits;
};

static inline float float_of_half(uint16_t half)
{
    uint32_t magnitude = half & (HALF_SIGN - 1);
    union float_bits wide = {.bits = magnitude << HALF_SHIFT};

    if (magnitude < HALF_SMALLEST_NORMAL)
        wide.number = (float)magnitude * 0x1p-24F;
    else if (magnitude < HALF_INFINITY)
        wide.bits += HALF_REBIAS;
    else
        wide.bits |= FLOAT_INFINITY;
    return half & HALF_SIGN ? -wide.number : wide.number;
}

/* Rounds to the nearest, ties to even. */
static inline uint16_t half_of_float(float number)
{
    union float_bits wide = {number};
    uint32_t sign = wide.bits >> 16 & HALF_SIGN;

    wide.bits &= INT32_MAX;
    if (wide.bits > FLOAT_INFINITY)
        return (uint16_t)(sign | HALF_NAN);
    if (wide.number >= 0x1p16F)
        return (uint16_t)(sign | HALF_INFINITY);
    if (wide.number < 0x1p-14F) {
        /* The last bit of a float beside one half is worth 2^-24, so the addition itself rounds. */
        wide.number += 0.5F;
        return (uint16_t)(sign | (wide.bits & (HALF_SIGN - 1)));
    }
    wide.bits += (1U << (HALF_SHIFT - 1)) - 1 + (wide.bits >> HALF_SHIFT & 1);
    return (uint16_t)(sign | (wide.bits - HALF_REBIAS) >> HALF_SHIFT);
}

#endif
