#include "lib/window/piece.h"

static void add_run(struct piece *piece, uint64_t offset, uint32_t size)
{
    struct stride *last = piece->stride_count ? &piece->strides[piece->stride_count - 1] : NULL;

    if (last && last->size == size && last->count == 1)
        last->step = offset - last->offset;
    if (last && last->size == size && last->offset + last->count * last->step == offset)
        last->count++;
    else
        piece->strides[piece->stride_count++] = (struct stride){.offset = offset, .size = size, .count = 1};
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

        for (size_t i = 0; i < count; i++)
            add_run(piece, (uintptr_t)runs[i].iov_base, (uint32_t)runs[i].iov_len);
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
