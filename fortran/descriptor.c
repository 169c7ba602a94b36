#include "fortran/descriptor.h"

#include "support/compiler.h"

size_t descriptor_element_size(const struct descriptor *descriptor)
{
    return descriptor_is_standard(descriptor) ? ((const struct standard_descriptor *)descriptor)->element_size
                                              : ((const struct gnu_descriptor *)descriptor)->element_size;
}

static int rank_of(const struct descriptor *descriptor)
{
    return descriptor_is_standard(descriptor) ? ((const struct standard_descriptor *)descriptor)->rank
                                              : ((const struct gnu_descriptor *)descriptor)->rank;
}

static struct dimension dimension_of(const struct descriptor *descriptor, int index)
{
    const struct standard_descriptor *standard = (const void *)descriptor;
    const struct gnu_descriptor *gnu = (const void *)descriptor;

    if (descriptor_is_standard(descriptor))
        return (struct dimension){standard->dimensions[index].extent, standard->dimensions[index].stride};
    return (struct dimension){gnu->dimensions[index].upper_bound - gnu->dimensions[index].lower_bound + 1,
                              gnu->dimensions[index].stride * MAX(gnu->span, (ptrdiff_t)gnu->element_size)};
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
