#include "lib/datatype/external32.h"

#include "lib/datatype/signature.h"

#include <float.h>

#if LDBL_MANT_DIG == 113
typedef long double binary128;
#else
typedef __float128 binary128;
#endif

enum { STAGE_BYTES = 2048 };

struct conversion {
    enum direction direction;
    unsigned char *external;
};

/* Where a native number keeps its byte of this significance. */
static size_t native_index(size_t significance, size_t width)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? significance : width - 1 - significance;
}

/* An integer that is wider here than in external32 keeps its low bytes, as the standard asks. */
static void encode(const struct element_format *format, const unsigned char *native, unsigned char *external,
                   size_t external_width)
{
    size_t width = format->width;
    binary128 wide;

    if (format->is_long_double) {
        long double value;

        memcpy(&value, native, sizeof value);
        wide = value;
        native = (const unsigned char *)&wide;
        width = sizeof wide;
    }
    for (size_t i = 0; i < external_width; i++)
        external[external_width - 1 - i] = native[native_index(i, width)];
}

static void decode_bytes(const unsigned char *external, size_t external_width, bool is_signed, unsigned char *native,
                         size_t width)
{
    unsigned char extension = is_signed && external[0] >= 0x80 ? 0xff : 0;

    for (size_t i = 0; i < width; i++)
        native[native_index(i, width)] = i < external_width ? external[external_width - 1 - i] : extension;
}

static void decode(const struct element_format *format, unsigned char *native, const unsigned char *external,
                   size_t external_width)
{
    if (format->is_long_double) {
        binary128 wide;
        long double value;

        decode_bytes(external, external_width, false, (unsigned char *)&wide, sizeof wide);
        value = (long double)wide;
        memcpy(native, &value, sizeof value);
    } else {
        decode_bytes(external, external_width, format->kind == ELEMENT_SIGNED, native, format->width);
    }
}

/* It is inlined with a constant width, at most 8. */
static ALWAYS_INLINE void reverse_each(unsigned char *to, const unsigned char *from, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t number = 0;

        memcpy(&number, from + i * width, width);
        number = __builtin_bswap64(number) >> (64 - 8 * width);
        memcpy(to + i * width, &number, width);
    }
}

/* For numbers that differ from external32 only in the order of their bytes. Returns false for a rare width. */
static bool reorder_quickly(unsigned char *to, const unsigned char *from, size_t count, size_t width)
{
    if (width == 1 || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        memcpy(to, from, count * width);
    else if (width == 4)
        reverse_each(to, from, count, 4);
    else if (width == 8)
        reverse_each(to, from, count, 8);
    else
        return false;
    return true;
}

/* Converts items of a predefined type that is not a pair. */
static void convert_numbers(struct conversion *conversion, const struct datatype *type, unsigned char *native,
                            size_t count)
{
    size_t per_item = type->format.kind == ELEMENT_COMPLEX ? 2 : 1;
    size_t external_width = (size_t)type->external_size / per_item;
    bool packs = conversion->direction == PACKING;

    if (external_width == type->format.width && !type->format.is_long_double &&
        reorder_quickly(packs ? conversion->external : native, packs ? native : conversion->external, count * per_item,
                        external_width)) {
        conversion->external += count * (size_t)type->external_size;
        return;
    }
    for (size_t i = 0; i < count * per_item; i++) {
        if (packs)
            encode(&type->format, native, conversion->external, external_width);
        else
            decode(&type->format, native, conversion->external, external_width);
        native += type->format.width;
        conversion->external += external_width;
    }
}

static void convert_staged(struct conversion *conversion, const struct datatype *element, unsigned char *native,
                           size_t count)
{
    if (element->format.kind != ELEMENT_PAIR) {
        convert_numbers(conversion, element, native, count);
        return;
    }
    for (size_t i = 0; i < count; i++, native += element->size) {
        convert_numbers(conversion, element->format.value, native, 1);
        convert_numbers(conversion, element->format.index, native + element->format.width, 1);
    }
}

void external32_convert_elements(enum direction direction, struct cursor *cursor, const struct datatype *element,
                                 size_t count, void *external)
{
    struct conversion conversion = {direction, external};
    unsigned char stage[STAGE_BYTES];
    size_t element_size = (size_t)element->size;

    for (size_t piece; count; count -= piece) {
        piece = MIN(count, sizeof stage / element_size);
        if (direction == PACKING)
            cursor_pack(cursor, stage, piece * element_size);
        convert_staged(&conversion, element, stage, piece);
        if (direction == UNPACKING)
            cursor_unpack(cursor, stage, piece * element_size);
    }
}

int external32_convert(enum direction direction, struct cursor *cursor, const struct datatype *type, void *external)
{
    struct signature walk;

    if (cursor->size == 0)
        return MPI_SUCCESS;
    TRY(signature_open(&walk, type, (int64_t)cursor->size / type->size));
    for (; signature_advance(&walk); walk.count = 0) {
        external32_convert_elements(direction, cursor, walk.element, walk.count, external);
        external = (char *)external + walk.count * (size_t)walk.element->external_size;
    }
    signature_close(&walk);
    return MPI_SUCCESS;
}
