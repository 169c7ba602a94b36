/* A write touches only the user's bytes: another process may own what lies between. A
 * read may take small gaps along. */
#include "lib/io/independent.h"

#include <stdlib.h>

enum {
    STAGE_SIZE = 256 << 10, /* stays in the second-level cache between the two copies */
    CHEAP_GAP = 4 << 10,    /* reading so many bytes costs about as much as one more call */
};

/* Returns how many of the place's bytes were moved. */
static size_t move_runs(struct disk_visit *visit, struct cursor place, char *bytes)
{
    size_t done = 0;

    while (cursor_remaining(&place)) {
        struct iovec runs[DISK_RUNS];
        size_t size = SIZE_MAX, count = cursor_runs(&place, runs, DISK_RUNS, &size);
        size_t moved = disk_move_runs(visit, bytes + done, runs, count);

        done += moved;
        if (moved < size)
            break;
    }
    return done;
}

/* This and the next two move the portion's next `size` bytes, and return whether all of them. */
static bool move_directly(struct disk_visit *visit, struct portion *portion, size_t size)
{
    struct cursor rest = portion->place;
    size_t moved = move_runs(visit, cursor_take(&rest, size), portion->memory.base + portion->memory.position);

    portion->place.position += moved;
    portion->memory.position += moved;
    return moved == size;
}

static bool move_staged(struct disk_visit *visit, struct portion *portion, size_t size, char *stage)
{
    struct cursor rest = portion->place;

    if (visit->direction == FILE_WRITE)
        cursor_pack(&portion->memory, stage, size);

    size_t moved = move_runs(visit, cursor_take(&rest, size), stage);
    if (visit->direction == FILE_READ)
        cursor_unpack(&portion->memory, stage, moved);
    portion->place.position += moved;
    return moved == size;
}

static bool read_with_gaps(struct disk_visit *visit, struct portion *portion, size_t size, char *stage)
{
    uint64_t first = place_offset(portion->place, 0), span = place_offset(portion->place, size - 1) + 1 - first;
    size_t got = disk_move(visit, stage, span, first);
    size_t moved = got == span ? size : place_bytes_before(portion->place, first + got);
    struct cursor staged = cursor_take(&portion->place, moved);

    staged.base = (char *)((uintptr_t)staged.base + (uintptr_t)stage - first);
    cursor_copy(&staged, &portion->memory, moved);
    return moved == size;
}

static bool has_cheap_gaps(const struct portion *portion, size_t size)
{
    uint64_t gaps = place_offset(portion->place, size - 1) + 1 - place_offset(portion->place, 0) - size;

    return gaps > 0 && gaps + size <= size / portion->piece_size * CHEAP_GAP;
}

static bool may_read_gaps(enum file_direction direction, const struct portion *portion)
{
    return direction == FILE_READ && portion->is_ordered && portion->place.type && portion->piece_size < CHEAP_GAP;
}

/* Returns whether to go on. */
static bool move_some(struct disk_visit *visit, struct portion *portion, char *stage)
{
    size_t size = cursor_remaining(&portion->place);

    if (may_read_gaps(visit->direction, portion)) {
        size = place_bytes_before(portion->place, place_offset(portion->place, 0) + STAGE_SIZE);
        if (has_cheap_gaps(portion, size))
            return read_with_gaps(visit, portion, size, stage);
    }
    return portion->memory.type ? move_staged(visit, portion, MIN(size, STAGE_SIZE), stage)
                                : move_directly(visit, portion, size);
}

int independent_move(struct disk *disk, enum file_direction direction, struct portion *portion)
{
    char *stage = NULL;

    if (cursor_remaining(&portion->place) == 0)
        return MPI_SUCCESS;
    if ((portion->memory.type || may_read_gaps(direction, portion)) && !(stage = malloc(STAGE_SIZE)))
        return ERROR_NO_MEMORY();

    struct disk_visit visit = disk_enter(disk, direction);
    while (cursor_remaining(&portion->place) && move_some(&visit, portion, stage))
        continue;
    free(stage);
    return disk_leave(&visit);
}
