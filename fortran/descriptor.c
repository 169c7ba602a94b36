/* One library serves gfortran and flang, so it knows both layouts, and needs neither's ISO_Fortran_binding.h. */
#include "fortran/descriptor.h"

#include <stdbool.h>

/* CFI_cdesc_t, which flang always passes, and gfortran to a BIND(C) procedure. They differ only within `codes`. */
struct standard_descriptor {
    char *base;
    size_t element_size;
    int version;
    unsigned char rank, codes[3];
    struct {
        ptrdiff_t lower_bound, extent, stride;
    } dimensions[];
};

/* What gfortran has passed to other procedures since its version 8. Strides are in elements. */
struct gnu_descriptor {
    char *base;
    ptrdiff_t offset;
    size_t element_size;
    int version;
    unsigned char rank, codes[3];
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower_bound, upper_bound;
    } dimensions[];
};

/* The codes include that of the type, which is never zero. In gfortran's own layout, these bytes would be those of an
 * element size from a terabyte up. */
static bool is_standard(const struct descriptor *descriptor)
{
    const unsigned char *codes = (const unsigned char *)descriptor + offsetof(struct standard_descriptor, codes);

    return codes[0] | codes[1] | codes[2];
}

size_t descriptor_element_size(const struct descriptor *descriptor)
{
    return is_standard(descriptor) ? ((const struct standard_descriptor *)descriptor)->element_size
                                   : ((const struct gnu_descriptor *)descriptor)->element_size;
}

static int rank_of(const struct descriptor *descriptor)
{
    return is_standard(descriptor) ? ((const struct standard_descriptor *)descriptor)->rank
                                   : ((const struct gnu_descriptor *)descriptor)->rank;
}

static struct dimension dimension_of(const struct descriptor *descriptor, int index)
{
    const struct standard_descriptor *standard = (const void *)descriptor;
    const struct gnu_descriptor *gnu = (const void *)descriptor;

    if (is_standard(descriptor))
        return (struct dimension){standard->dimensions[index].extent, standard->dimensions[index].stride};
    return (struct dimension){gnu->dimensions[index].upper_bound - gnu->dimensions[index].lower_bound + 1,
                              gnu->dimensions[index].stride * (ptrdiff_t)gnu->element_size};
}

/* A dimension that only continues the run, or the dimension before it, lengthens that. */
static void add_dimension(struct section *section, struct dimension added)
{
    struct dimension *last = section->rank > 0 ? &section->dimensions[section->rank - 1] : NULL;

    if (!last && added.stride == section->run)
        section->run *= added.extent;
    else if (last && added.stride == last->extent * last->stride)
        last->extent *= added.extent;
    else
        section->dimensions[section->rank++] = added;
    section->size *= added.extent;
}

void descriptor_read(const struct descriptor *descriptor, struct section *section)
{
    int rank = rank_of(descriptor);

    section->base = descriptor_base(descriptor);
    section->run = section->size = (int64_t)descriptor_element_size(descriptor);
    section->rank = 0;
    for (int i = 0; i < rank && section->size > 0; i++) {
        struct dimension dimension = dimension_of(descriptor, i);

        /* It is empty, or of assumed size. */
        if (dimension.extent <= 0) {
            section->rank = 0;
            return;
        }
        if (dimension.extent > 1)
            add_dimension(section, dimension);
    }
}

int64_t section_place(const struct section *section, int64_t offset)
{
    int64_t place = offset % section->run, index = offset / section->run;

    for (int i = 0; i < section->rank; i++) {
        place += index % section->dimensions[i].extent * section->dimensions[i].stride;
        index /= section->dimensions[i].extent;
    }
    return place;
}
