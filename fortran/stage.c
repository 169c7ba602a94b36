#include "fortran/stage.h"

#include <stdlib.h>
#include <string.h>

struct stage {
    struct stage *next;
    struct section section;
    unsigned flags;
    /* The copy. If it is both written and lasting, a second one follows that stays as the section was. */
    _Alignas(max_align_t) char bytes[];
};

/* The stages of one call. */
struct staging {
    struct temporary temporary;
    struct stage *stages;
    struct escort *escort; /* NULL unless they are lasting */
};

static bool keeps_original(unsigned flags)
{
    return flags == (STAGE_WRITTEN | STAGE_LASTING);
}

enum direction { INTO_STAGE, OUT_OF_STAGE, CHANGES_OUT_OF_STAGE };

/* `original` is the distance from a stage's byte to what that was at first. */
static ALWAYS_INLINE void move_row(enum direction direction, char *staged, char *place, size_t run,
                                   struct dimension row, size_t original)
{
    for (int64_t i = 0; i < row.extent; i++, staged += run) {
        char *user = place + i * row.stride;

        if (direction == INTO_STAGE)
            memcpy(staged, user, run);
        else if (direction == OUT_OF_STAGE)
            memcpy(user, staged, run);
        else
            for (size_t byte = 0; byte < run; byte++)
                if (staged[byte] != staged[original + byte])
                    user[byte] = staged[byte];
    }
}

static ALWAYS_INLINE void move(enum direction direction, struct stage *stage)
{
    const struct section *section = &stage->section;
    struct dimension row = section->dimensions[0];
    size_t original = (size_t)section->size;

    for (int64_t offset = 0; offset < section->size; offset += section->run * row.extent) {
        char *staged = stage->bytes + offset, *place = section->base + section_place(section, offset);

        /* A copy of a known size is one instruction. */
        if (section->run == sizeof(double))
            move_row(direction, staged, place, sizeof(double), row, original);
        else if (section->run == sizeof(float))
            move_row(direction, staged, place, sizeof(float), row, original);
        else
            move_row(direction, staged, place, (size_t)section->run, row, original);
    }
}

static void fill(struct stage *stage)
{
    move(INTO_STAGE, stage);
    if (keeps_original(stage->flags))
        memcpy(stage->bytes + stage->section.size, stage->bytes, (size_t)stage->section.size);
}

static void fill_all(void *stages)
{
    for (struct stage *stage = stages; stage; stage = stage->next)
        fill(stage);
}

/* While a request is under way, the program may use the parts of a section that the operation does not. So only what
 * the operation has changed goes back. */
static void empty_all(void *stages)
{
    for (struct stage *stage = stages; stage; stage = stage->next) {
        if (keeps_original(stage->flags))
            move(CHANGES_OUT_OF_STAGE, stage);
        else if (stage->flags & STAGE_WRITTEN)
            move(OUT_OF_STAGE, stage);
    }
}

static void free_all(void *stages)
{
    for (struct stage *stage = stages, *next; stage; stage = next) {
        next = stage->next;
        free(stage);
    }
}

static void finish(struct temporary *temporary)
{
    struct staging *staging = CONTAINER_OF(temporary, struct staging, temporary);

    empty_all(staging->stages);
    free_all(staging->stages);
    free(staging->escort);
}

/* The escort is made now, since nothing may fail once the operation has begun. */
static bool begin_staging(struct frame *frame, bool is_lasting)
{
    static const struct escort_calls calls = {.starting = fill_all, .ended = empty_all, .freed = free_all};
    struct staging *staging = frame_add_temporary(frame, sizeof *staging, finish);

    if (!staging)
        return false;
    staging->stages = NULL;
    staging->escort = is_lasting ? minimpi_escort_new(&calls) : NULL;
    frame->staging = staging;
    return !is_lasting || staging->escort;
}

void *stage_buffer(struct frame *frame, const struct descriptor *buffer, unsigned flags)
{
    struct section section;
    struct stage *stage = NULL;

    if (LIKELY(descriptor_is_plain(buffer)))
        return buffer_to_c(descriptor_base(buffer));
    descriptor_read(buffer, &section);
    if (section.rank == 0)
        return section.base;
    if (frame->staging || begin_staging(frame, flags & STAGE_LASTING))
        stage = malloc(sizeof *stage + (size_t)section.size * (keeps_original(flags) ? 2 : 1));
    if (!stage) {
        frame_lacks_memory(frame);
        return NULL;
    }
    stage->next = frame->staging->stages;
    stage->section = section;
    stage->flags = flags;
    frame->staging->stages = stage;
    fill(stage);
    return stage->bytes;
}

void stages_follow(struct frame *frame, MPI_Request request)
{
    struct staging *staging = frame->staging;

    if (!staging || !request)
        return;
    minimpi_escort_attach(staging->escort, request, staging->stages);
    staging->stages = NULL;
    staging->escort = NULL;
}
