#include "lib/window/piece.h"

/* Lengthens a stride by the runs that continue it, and returns the first that does not. */
static const struct iovec *extend(struct stride *stride, const struct iovec *first, const struct iovec *end)
{
    const struct iovec *run = first;

    if (run < end && stride->count == 1)
        stride->step = (uintptr_t)run->iov_base - stride->offset;
    for (uint64_t next = stride->offset + stride->count * stride->step;
         run < end && run->iov_len == stride->size && (uintptr_t)run->iov_base == next; next += stride->step)
        run++;
    stride->count += (uint32_t)(run - first);
    return run;
}

static void add_runs(struct piece *piece, const struct iovec *run, const struct iovec *end)
{
    if (piece->stride_count > 0)
        run = extend(&piece->strides[piece->stride_count - 1], run, end);
    while (run < end) {
        struct stride *stride = &piece->strides[piece->stride_count++];

        *stride = (struct stride){.offset = (uintptr_t)run->iov_base, .size = (uint32_t)run->iov_len, .count = 1};
        run = extend(stride, run + 1, end);
    }
}

/* Describes as many of the next `limit` bytes as fit in one frame's strides, and returns how many. */
static size_t find_strides(struct piece *piece, struct cursor cursor, size_t limit)
{
    size_t done = 0;

    piece->stride_count = 0;
    while (done < limit && piece->stride_count < FRAME_STRIDES_MAX) {
        struct iovec runs[FRAME_STRIDES_MAX];
        size_t size = limit - done;
        size_t count = cursor_runs(&cursor, runs, FRAME_STRIDES_MAX - piece->stride_count, &size);

        add_runs(piece, runs, runs + count);
        done += size;
    }
    return done;
}

size_t piece_cut(struct piece *piece, const struct access *access, size_t payload_max)
{
    size_t room = payload_max - (access->target.type ? sizeof piece->strides : 0);
    size_t size = access_piece(access, MIN(room, FRAME_DATA_MAX));

    piece->access = access;
    piece->stride_count = 0;
    if (!access->target.type)
        return size;
    size = find_strides(piece, access->target, size);
    if (access->update.element_size && size % access->update.element_size)
        size = find_strides(piece, access->target, size - size % access->update.element_size);
    return size;
}

static size_t data_size_of(const struct piece *piece)
{
    return cursor_remaining(&piece->access->origin) ? piece->header.size : 0;
}

/* A swap's data is followed by the value to compare with. */
static size_t compared_size_of(const struct piece *piece)
{
    return piece->access->kind == FRAME_SWAP ? piece->header.size : 0;
}

static void pack(void *argument, void *payload, size_t size)
{
    const struct piece *piece = argument;
    size_t strides_size = piece->stride_count * sizeof *piece->strides, compared = compared_size_of(piece);
    struct cursor origin = piece->access->origin;

    memcpy(payload, piece->strides, strides_size);
    cursor_pack(&origin, (char *)payload + strides_size, data_size_of(piece));
    if (compared)
        memcpy((char *)payload + size - compared, piece->access->update.compare, compared);
}

bool piece_emit(struct piece *piece, struct peer *peer)
{
    const struct cursor *origin = &piece->access->origin;
    size_t size = piece->stride_count * sizeof *piece->strides + data_size_of(piece) + compared_size_of(piece);
    struct minimpi_frame frame = {
        .header = &piece->header, .header_size = sizeof piece->header, .size = (uint32_t)size};

    piece->header.strides = piece->stride_count;
    if (size != data_size_of(piece) || origin->type) {
        frame.data = piece;
        frame.pack = pack;
    } else if (size) {
        frame.data = origin->base + origin->position;
    }
    return channel_emit(peer, &frame) != MINIMPI_RETRY;
}
