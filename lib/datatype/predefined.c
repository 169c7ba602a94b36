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

#define BASIC(id, group, number, external) BASIC_NAMED(id, MPI_##id, "MPI_" #id, group, number, external)
#define BASIC_NAMED(id, constant, text, group, number, external)                                                       \
    static struct datatype type_##id = {                                                                               \
        NAMED(type_##id, constant, text, BASIC_SIZE(group, number), BASIC_SIZE(group, number), NULL),                  \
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
    static struct datatype type_##id = {                                                                               \
        NAMED(type_##id, MPI_##id, "MPI_" #id, sizeof(value_type) + sizeof(index_type), sizeof(struct pair_##id),      \
              blocks),                                                                                                 \
        .true_extent = offsetof(struct pair_##id, index) + sizeof(index_type),                                         \
        .format = {.kind = ELEMENT_PAIR,                                                                               \
                   .width = sizeof(value_type),                                                                        \
                   .is_long_double = IS_LONG_DOUBLE(value_type),                                                       \
                   .index_offset = offsetof(struct pair_##id, index),                                                  \
                   .value = &type_##value_id,                                                                          \
                   .index = &type_##index_id},                                                                         \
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
BASIC(LONG_LONG_INT, ELEMENT_SIGNED, long long, 8);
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
BASIC_NAMED(C_FLOAT16, MPIX_C_FLOAT16, "MPIX_C_FLOAT16", ELEMENT_FLOATING, uint16_t, 2);
BASIC(FLOAT, ELEMENT_FLOATING, float, 4);
BASIC(DOUBLE, ELEMENT_FLOATING, double, 8);
BASIC(LONG_DOUBLE, ELEMENT_FLOATING, long double, 16);
BASIC(REAL, ELEMENT_FLOATING, float, 4);
BASIC(DOUBLE_PRECISION, ELEMENT_FLOATING, double, 8);
BASIC(REAL2, ELEMENT_FLOATING, uint16_t, 2);
BASIC(REAL4, ELEMENT_FLOATING, float, 4);
BASIC(REAL8, ELEMENT_FLOATING, double, 8);
BASIC(REAL16, ELEMENT_FLOATING, struct bits128, 16);
BASIC(C_COMPLEX, ELEMENT_COMPLEX, float, 8);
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
    [0x01] = &type_AINT,
    [0x02] = &type_COUNT,
    [0x03] = &type_OFFSET,
    [0x07] = &type_PACKED,
    [0x08] = &type_SHORT,
    [0x09] = &type_INT,
    [0x0a] = &type_LONG,
    [0x0b] = &type_LONG_LONG_INT,
    [0x0c] = &type_UNSIGNED_SHORT,
    [0x0d] = &type_UNSIGNED,
    [0x0e] = &type_UNSIGNED_LONG,
    [0x0f] = &type_UNSIGNED_LONG_LONG,
    [0x10] = &type_FLOAT,
    [0x12] = &type_C_COMPLEX,
    [0x13] = &type_CXX_FLOAT_COMPLEX,
    [0x14] = &type_DOUBLE,
    [0x16] = &type_C_DOUBLE_COMPLEX,
    [0x17] = &type_CXX_DOUBLE_COMPLEX,
    [0x18] = &type_LOGICAL,
    [0x19] = &type_INTEGER,
    [0x1a] = &type_REAL,
    [0x1b] = &type_COMPLEX,
    [0x1c] = &type_DOUBLE_PRECISION,
    [0x1d] = &type_DOUBLE_COMPLEX,
    [0x1e] = &type_CHARACTER,
    [0x20] = &type_LONG_DOUBLE,
    [0x24] = &type_C_LONG_DOUBLE_COMPLEX,
    [0x25] = &type_CXX_LONG_DOUBLE_COMPLEX,
    [0x28] = &type_FLOAT_INT,
    [0x29] = &type_DOUBLE_INT,
    [0x2a] = &type_LONG_INT,
    [0x2b] = &type_2INT,
    [0x2c] = &type_SHORT_INT,
    [0x2d] = &type_LONG_DOUBLE_INT,
    [0x30] = &type_2REAL,
    [0x31] = &type_2DOUBLE_PRECISION,
    [0x32] = &type_2INTEGER,
    [0x38] = &type_C_BOOL,
    [0x39] = &type_CXX_BOOL,
    [0x3c] = &type_WCHAR,
    [0x40] = &type_INT8_T,
    [0x41] = &type_UINT8_T,
    [0x43] = &type_CHAR,
    [0x44] = &type_SIGNED_CHAR,
    [0x45] = &type_UNSIGNED_CHAR,
    [0x47] = &type_BYTE,
    [0x48] = &type_INT16_T,
    [0x49] = &type_UINT16_T,
    [0x4a] = &type_C_FLOAT16,
    [0x50] = &type_INT32_T,
    [0x51] = &type_UINT32_T,
    [0x58] = &type_INT64_T,
    [0x59] = &type_UINT64_T,
    [0xc0] = &type_LOGICAL1,
    [0xc1] = &type_INTEGER1,
    [0xc8] = &type_LOGICAL2,
    [0xc9] = &type_INTEGER2,
    [0xca] = &type_REAL2,
    [0xd0] = &type_LOGICAL4,
    [0xd1] = &type_INTEGER4,
    [0xd2] = &type_REAL4,
    [0xd3] = &type_COMPLEX4,
    [0xd8] = &type_LOGICAL8,
    [0xd9] = &type_INTEGER8,
    [0xda] = &type_REAL8,
    [0xdb] = &type_COMPLEX8,
    [0xe0] = &type_LOGICAL16,
    [0xe1] = &type_INTEGER16,
    [0xe2] = &type_REAL16,
    [0xe3] = &type_COMPLEX16,
    [0xeb] = &type_COMPLEX32,
};
