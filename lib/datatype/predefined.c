/* The named datatypes. The Fortran ones have the sizes that gfortran, flang and ifx give them by default. */
#include "lib/datatype/datatype.h"

#include <stdalign.h>

struct bits128 {
    alignas(16) char bytes[16];
};

/* The one pair with a gap between its members. */
static struct block_list short_int_blocks = {
    .references = 1,
    .count = 2,
    .high = 2 * sizeof(int),
    .starts = (int64_t[]){0, sizeof(short), sizeof(short) + sizeof(int)},
    .offsets = (int64_t[]){0, sizeof(int)},
    .height = 1,
};

#define IS_LONG_DOUBLE(number) _Generic((number *)0, long double * : true, default : false)

/* The members that every named type sets the same way. */
#define NAMED(self, constant, text, bytes, span, blocks)                                                               \
    .object = {.handle = (constant), .references = 1, .handles = 1}, .standard_name = (text), .element = &(self),      \
    .is_committed = true, .is_predefined = true, .size = (bytes), .extent = (span),                                    \
    .is_contiguous = (bytes) == (span), .item = {.count = 1, .item_size = (bytes), .body = (blocks)},                  \
    .items = {.count = INT64_MAX, .stride = (span), .item_size = (bytes), .body = (blocks)}

#define BASIC_SIZE(group, number) (((group) == ELEMENT_COMPLEX ? 2 : 1) * sizeof(number))

#define BASIC(id, group, number, external) BASIC_NAMED(type_MPI_##id, MPI_##id, "MPI_" #id, group, number, external)
#define BASIC_NAMED(self, constant, text, group, number, external)                                                     \
    static struct datatype self = {                                                                                    \
        NAMED(self, constant, text, BASIC_SIZE(group, number), BASIC_SIZE(group, number), NULL),                       \
        .true_extent = BASIC_SIZE(group, number),                                                                      \
        .format = {.kind = (group), .width = sizeof(number), .is_long_double = IS_LONG_DOUBLE(number)},                \
        .basic_count = 1,                                                                                              \
        .external_size = (external),                                                                                   \
        .alignment = alignof(number),                                                                                  \
    }

#define PAIR(id, value_id, value_type, index_id, index_type, external, blocks)                                         \
    struct pair_##id {                                                                                                 \
        value_type value;                                                                                              \
        index_type index;                                                                                              \
    };                                                                                                                 \
    static struct datatype type_MPI_##id = {                                                                           \
        NAMED(type_MPI_##id, MPI_##id, "MPI_" #id, sizeof(value_type) + sizeof(index_type), sizeof(struct pair_##id),  \
              blocks),                                                                                                 \
        .true_extent = offsetof(struct pair_##id, index) + sizeof(index_type),                                         \
        .format = {.kind = ELEMENT_PAIR,                                                                               \
                   .width = sizeof(value_type),                                                                        \
                   .is_long_double = IS_LONG_DOUBLE(value_type),                                                       \
                   .index_offset = offsetof(struct pair_##id, index),                                                  \
                   .value = &type_MPI_##value_id,                                                                      \
                   .index = &type_MPI_##index_id},                                                                     \
        .basic_count = 2,                                                                                              \
        .external_size = (external),                                                                                   \
        .alignment = alignof(struct pair_##id),                                                                        \
    }

/* The number in each line is the size in external32. */
BASIC(AINT, ELEMENT_MULTI_LANGUAGE, MPI_Aint, 8);
BASIC(COUNT, ELEMENT_MULTI_LANGUAGE, MPI_Count, 8);
BASIC(OFFSET, ELEMENT_MULTI_LANGUAGE, MPI_Offset, 8);
BASIC(PACKED, ELEMENT_PACKED, char, 1);
BASIC(BYTE, ELEMENT_BYTE, char, 1);
BASIC(CHAR, ELEMENT_CHARACTER, char, 1);
BASIC(WCHAR, ELEMENT_CHARACTER, wchar_t, 2);
BASIC(CHARACTER, ELEMENT_CHARACTER, char, 1);
BASIC(SIGNED_CHAR, ELEMENT_SIGNED, signed char, 1);
BASIC(SHORT, ELEMENT_SIGNED, short, 2);
BASIC(INT, ELEMENT_SIGNED, int, 4);
BASIC(LONG, ELEMENT_SIGNED, long, 4);
BASIC_NAMED(type_MPI_LONG_LONG, MPI_LONG_LONG, "MPI_LONG_LONG_INT", ELEMENT_SIGNED, long long, 8);
BASIC(INT8_T, ELEMENT_SIGNED, int8_t, 1);
BASIC(INT16_T, ELEMENT_SIGNED, int16_t, 2);
BASIC(INT32_T, ELEMENT_SIGNED, int32_t, 4);
BASIC(INT64_T, ELEMENT_SIGNED, int64_t, 8);
BASIC(UNSIGNED_CHAR, ELEMENT_UNSIGNED, unsigned char, 1);
BASIC(UNSIGNED_SHORT, ELEMENT_UNSIGNED, unsigned short, 2);
BASIC(UNSIGNED, ELEMENT_UNSIGNED, unsigned, 4);
BASIC(UNSIGNED_LONG, ELEMENT_UNSIGNED, unsigned long, 4);
BASIC(UNSIGNED_LONG_LONG, ELEMENT_UNSIGNED, unsigned long long, 8);
BASIC(UINT8_T, ELEMENT_UNSIGNED, uint8_t, 1);
BASIC(UINT16_T, ELEMENT_UNSIGNED, uint16_t, 2);
BASIC(UINT32_T, ELEMENT_UNSIGNED, uint32_t, 4);
BASIC(UINT64_T, ELEMENT_UNSIGNED, uint64_t, 8);
BASIC(INTEGER, ELEMENT_FORTRAN_INTEGER, int, 4);
BASIC(INTEGER1, ELEMENT_FORTRAN_INTEGER, int8_t, 1);
BASIC(INTEGER2, ELEMENT_FORTRAN_INTEGER, int16_t, 2);
BASIC(INTEGER4, ELEMENT_FORTRAN_INTEGER, int32_t, 4);
BASIC(INTEGER8, ELEMENT_FORTRAN_INTEGER, int64_t, 8);
BASIC(INTEGER16, ELEMENT_FORTRAN_INTEGER, struct bits128, 16);
BASIC(C_BOOL, ELEMENT_LOGICAL, bool, 1);
BASIC(CXX_BOOL, ELEMENT_LOGICAL, bool, 1);
BASIC(LOGICAL, ELEMENT_LOGICAL, int, 4);
BASIC(LOGICAL1, ELEMENT_LOGICAL, int8_t, 1);
BASIC(LOGICAL2, ELEMENT_LOGICAL, int16_t, 2);
BASIC(LOGICAL4, ELEMENT_LOGICAL, int32_t, 4);
BASIC(LOGICAL8, ELEMENT_LOGICAL, int64_t, 8);
BASIC(LOGICAL16, ELEMENT_LOGICAL, struct bits128, 16);
BASIC_NAMED(type_MPIX_C_FLOAT16, MPIX_C_FLOAT16, "MPIX_C_FLOAT16", ELEMENT_FLOATING, uint16_t, 2);
BASIC(FLOAT, ELEMENT_FLOATING, float, 4);
BASIC(DOUBLE, ELEMENT_FLOATING, double, 8);
BASIC(LONG_DOUBLE, ELEMENT_FLOATING, long double, 16);
BASIC(REAL, ELEMENT_FLOATING, float, 4);
BASIC(DOUBLE_PRECISION, ELEMENT_FLOATING, double, 8);
BASIC(REAL2, ELEMENT_FLOATING, uint16_t, 2);
BASIC(REAL4, ELEMENT_FLOATING, float, 4);
BASIC(REAL8, ELEMENT_FLOATING, double, 8);
BASIC(REAL16, ELEMENT_FLOATING, struct bits128, 16);
BASIC_NAMED(type_MPI_C_FLOAT_COMPLEX, MPI_C_FLOAT_COMPLEX, "MPI_C_COMPLEX", ELEMENT_COMPLEX, float, 8);
BASIC(C_DOUBLE_COMPLEX, ELEMENT_COMPLEX, double, 16);
BASIC(C_LONG_DOUBLE_COMPLEX, ELEMENT_COMPLEX, long double, 32);
BASIC(CXX_FLOAT_COMPLEX, ELEMENT_COMPLEX, float, 8);
BASIC(CXX_DOUBLE_COMPLEX, ELEMENT_COMPLEX, double, 16);
BASIC(CXX_LONG_DOUBLE_COMPLEX, ELEMENT_COMPLEX, long double, 32);
BASIC(COMPLEX, ELEMENT_COMPLEX, float, 8);
BASIC(DOUBLE_COMPLEX, ELEMENT_COMPLEX, double, 16);
BASIC(COMPLEX4, ELEMENT_COMPLEX, uint16_t, 4);
BASIC(COMPLEX8, ELEMENT_COMPLEX, float, 8);
BASIC(COMPLEX16, ELEMENT_COMPLEX, double, 16);
BASIC(COMPLEX32, ELEMENT_COMPLEX, struct bits128, 32);

PAIR(FLOAT_INT, FLOAT, float, INT, int, 8, NULL);
PAIR(DOUBLE_INT, DOUBLE, double, INT, int, 12, NULL);
PAIR(LONG_INT, LONG, long, INT, int, 8, NULL);
PAIR(2INT, INT, int, INT, int, 8, NULL);
PAIR(SHORT_INT, SHORT, short, INT, int, 6, &short_int_blocks);
PAIR(LONG_DOUBLE_INT, LONG_DOUBLE, long double, INT, int, 20, NULL);
PAIR(2REAL, REAL, float, REAL, float, 8, NULL);
PAIR(2DOUBLE_PRECISION, DOUBLE_PRECISION, double, DOUBLE_PRECISION, double, 16, NULL);
PAIR(2INTEGER, INTEGER, int, INTEGER, int, 8, NULL);

struct datatype *const predefined_datatypes[PREDEFINED_DATATYPES] = {
#include "api/datatype/by_handle.inc"
};
