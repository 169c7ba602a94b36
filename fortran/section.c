#include "fortran/section.h"

#include <string.h>

/* The making of one datatype. After a failure every step does nothing. */
struct job {
    struct frame *frame;
    const char *name;
    struct section section;
    MPI_Datatype datatype;
    struct datatype_shape shape;
};

struct temporary_type {
    struct temporary temporary;
    MPI_Datatype handle;
};

/* An operation that is still under way keeps its datatype. */
static void free_type(struct temporary *temporary)
{
    NATIVE(MPI_Type_free)(&CONTAINER_OF(temporary, struct temporary_type, temporary)->handle);
}

static bool is_sound(const struct job *job)
{
    return job->frame->error_class == MPI_SUCCESS;
}

/* Takes what a constructor has returned and made. */
static MPI_Datatype keep(struct job *job, int error, MPI_Datatype *made)
{
    if (error != MPI_SUCCESS) {
        frame_refuse(job->frame, MPI_ERR_TYPE, "cannot make a datatype for the array section %s", job->name);
        return MPI_DATATYPE_NULL;
    }
    struct temporary_type *kept = frame_add_temporary(job->frame, sizeof *kept, free_type);
    if (!kept) {
        NATIVE(MPI_Type_free)(made);
        return MPI_DATATYPE_NULL;
    }
    NATIVE(MPI_Type_commit)(made);
    return kept->handle = *made;
}

#define MAKE(job, made, constructor) (is_sound(job) ? keep(job, constructor, &(made)) : MPI_DATATYPE_NULL)

/* For items that never straddle two runs. The first `count` are some whole planes, then some whole rows of the next
 * plane, and so on down to a part of a run. */
static MPI_Datatype make_nested(struct job *job, MPI_Count count)
{
    const struct section *section = &job->section;
    MPI_Count per_whole = section->run / job->shape.extent, rest = count / per_whole;
    MPI_Count lengths[RANK_LIMIT + 1], places[RANK_LIMIT + 1];
    MPI_Datatype parts[RANK_LIMIT + 1], whole, made;
    int first = RANK_LIMIT;

    lengths[first] = count % per_whole;
    places[first] = section_place(section, (count - lengths[first]) * job->shape.extent);
    parts[first] = job->datatype;
    whole = job->datatype;
    for (int i = 0; i < section->rank && rest > 0; i++) {
        struct dimension dimension = section->dimensions[i];
        MPI_Count block = i == 0 ? per_whole : 1, some = i + 1 < section->rank ? rest % dimension.extent : rest;

        if (some > 0) {
            first--;
            lengths[first] = 1;
            places[first] = section_place(section, (rest - some) * per_whole * job->shape.extent);
            parts[first] =
                MAKE(job, made, NATIVE(MPI_Type_create_hvector_c)(some, block, dimension.stride, whole, &made));
        }
        rest = (rest - some) / dimension.extent;
        per_whole *= dimension.extent;
        if (rest > 0)
            whole = MAKE(job, made,
                         NATIVE(MPI_Type_create_hvector_c)(dimension.extent, block, dimension.stride, whole, &made));
    }

    int part_count = RANK_LIMIT + (lengths[RANK_LIMIT] > 0) - first;
    if (part_count == 1 && first < RANK_LIMIT)
        return parts[first];
    return MAKE(job, made,
                NATIVE(MPI_Type_create_struct_c)(part_count, &lengths[first], &places[first], &parts[first], &made));
}

/* The pieces into which the section's runs cut the datatype's. Without arrays they are only counted. */
struct pieces {
    MPI_Count count, *lengths, *places;
    bool splits_elements;
};

static void cut_run(const struct job *job, int64_t offset, int64_t size, struct pieces *pieces)
{
    for (int64_t length; size > 0; offset += length, size -= length, pieces->count++) {
        length = MIN(size, job->section.run - offset % job->section.run);
        pieces->splits_elements |= length % job->shape.element_size != 0;
        if (pieces->lengths) {
            pieces->lengths[pieces->count] = length / job->shape.element_size;
            pieces->places[pieces->count] = section_place(&job->section, offset);
        }
    }
}

static void cut_runs(const struct job *job, MPI_Count count, struct pieces *pieces)
{
    struct iovec runs[64];
    size_t position = 0;

    pieces->count = 0;
    for (size_t listed; (listed = minimpi_datatype_runs(job->datatype, count, &position, runs, COUNT_OF(runs)));)
        for (size_t i = 0; i < listed; i++)
            cut_run(job, (intptr_t)runs[i].iov_base, (int64_t)runs[i].iov_len, pieces);
}

/* For any datatype. It takes memory for each piece. A mix of types becomes bytes, which a file could not convert. */
static MPI_Datatype make_listed(struct job *job, MPI_Count count)
{
    struct pieces pieces = {0};
    MPI_Datatype made, element = job->shape.element == MPI_DATATYPE_NULL ? MPI_BYTE : job->shape.element;

    if (element != job->shape.element && strstr(job->frame->function, "_File_")) {
        frame_refuse(job->frame, MPI_ERR_TYPE, "%s is an array section with gaps inside items of mixed types",
                     job->name);
        return MPI_DATATYPE_NULL;
    }
    cut_runs(job, count, &pieces);
    if (pieces.splits_elements) {
        frame_refuse(job->frame, MPI_ERR_TYPE, "%s is an array section whose gaps would split a value of the datatype",
                     job->name);
        return MPI_DATATYPE_NULL;
    }
    pieces.lengths = frame_allocate(job->frame, pieces.count, 2 * sizeof(MPI_Count));
    if (!pieces.lengths)
        return MPI_DATATYPE_NULL;
    pieces.places = pieces.lengths + pieces.count;
    cut_runs(job, count, &pieces);
    return MAKE(job, made,
                NATIVE(MPI_Type_create_hindexed_c)(pieces.count, pieces.lengths, pieces.places, element, &made));
}

static MPI_Datatype make_type(struct job *job, MPI_Count count)
{
    const struct datatype_shape *shape = &job->shape;
    bool stays_in_runs =
        shape->true_lower_bound + shape->true_extent <= shape->extent && job->section.run % shape->extent == 0;

    return stays_in_runs ? make_nested(job, count) : make_listed(job, count);
}

/* Returns whether the items leave the first run, so that a new datatype is needed. It refuses those that leave the
 * section, and leaves other mistakes to the library. */
static bool begin(struct job *job, MPI_Count count, MPI_Datatype datatype)
{
    const struct datatype_shape *shape = &job->shape;
    int64_t reach, end;

    job->datatype = datatype;
    job->shape = minimpi_datatype_shape(datatype);
    if (count <= 0 || shape->size == 0)
        return false;
    if (!__builtin_mul_overflow(count - 1, shape->extent, &reach) && MIN(reach, 0) >= -shape->true_lower_bound &&
        !__builtin_add_overflow(shape->true_lower_bound + shape->true_extent, MAX(reach, 0), &end) &&
        end <= job->section.size)
        return end > job->section.run;
    frame_refuse(job->frame, MPI_ERR_BUFFER,
                 "%s is an array section of %lld bytes, and %lld items of the datatype do not lie within it", job->name,
                 (long long)job->section.size, (long long)count);
    return false;
}

/* Returns whether the buffer has gaps. */
static bool open_job(struct job *job, struct frame *frame, const char *name, const struct descriptor *buffer)
{
    job->frame = frame;
    job->name = name;
    descriptor_read(buffer, &job->section);
    return job->section.rank > 0;
}

struct items section_items_slowly(struct frame *frame, const char *name, const struct descriptor *buffer,
                                  struct items items)
{
    struct job job;

    if (!open_job(&job, frame, name, buffer) || !begin(&job, items.count, items.datatype))
        return items;
    return (struct items){1, make_type(&job, items.count)};
}

/* Gives the distance between blocks of `size` bytes, if all that are in the first `total` bytes are alike and evenly
 * spaced. */
static bool find_step(const struct section *section, int64_t size, int64_t total, int64_t *step)
{
    int64_t below = section->run;

    for (int i = 0; i < section->rank && size % below == 0; below *= section->dimensions[i++].extent) {
        if (total <= below * section->dimensions[i].extent) {
            *step = size / below * section->dimensions[i].stride;
            return true;
        }
    }
    return false;
}

struct items section_partitions(struct frame *frame, const char *name, const struct descriptor *buffer, int partitions,
                                struct items items)
{
    struct job job;
    MPI_Count count;
    MPI_Datatype made;
    int64_t step = 0;

    if (!open_job(&job, frame, name, buffer) || partitions < 0 ||
        __builtin_mul_overflow(partitions, items.count, &count) || !begin(&job, count, items.datatype))
        return items;

    int64_t size = items.count * job.shape.extent;
    if (partitions > 1 && (size <= 0 || job.shape.true_lower_bound + job.shape.true_extent > job.shape.extent ||
                           !find_step(&job.section, size, partitions * size, &step))) {
        frame_refuse(frame, MPI_ERR_BUFFER,
                     "%s is an array section in which the partitions are not evenly spaced; use a contiguous array",
                     name);
        return items;
    }
    MPI_Datatype first = make_type(&job, items.count);
    return (struct items){1, partitions > 1 ? MAKE(&job, made, NATIVE(MPI_Type_create_resized_c)(first, 0, step, &made))
                                            : first};
}

void *section_item(struct frame *frame, const char *name, const struct descriptor *buffer, MPI_Datatype datatype)
{
    struct job job;

    if (open_job(&job, frame, name, buffer) && begin(&job, 1, datatype))
        frame_refuse(frame, MPI_ERR_BUFFER, "%s is an array section with a gap inside its one item", name);
    return section_address(buffer);
}

void *section_memory(struct frame *frame, const char *name, const struct descriptor *buffer)
{
    struct job job;

    if (open_job(&job, frame, name, buffer))
        frame_refuse(frame, MPI_ERR_BUFFER, "%s is an array section with gaps, but must be contiguous", name);
    return section_address(buffer);
}
