/* Registering costs as much as copying some tens of KiB, so a small copy passes through buffers that are registered
 * already. A large one is registered where it is, or after it has been brought into one piece. */
#include "transports/net/region.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    size_t capacity, count;
} shapes[NET_STAGES] = {{384, 128}, {4 << 10, 32}, {32 << 10, 6}};

bool net_stages_open(struct net_regions *regions)
{
    for (size_t i = 0; i < NET_STAGES; i++) {
        struct net_stage *stage = &regions->stages[i];

        if (net_buffers_open(regions->net, &stage->pool, shapes[i].count, shapes[i].capacity) == 0)
            stage->region = net_region_open(regions, stage->pool.memory, stage->pool.memory_size,
                                            NET_AS_SOURCE | NET_AS_DESTINATION);
        if (!stage->region) {
            net_stages_close(regions);
            return false;
        }
    }
    regions->may_cache = regions->is_fork_harmless;
    return true;
}

void net_stages_close(struct net_regions *regions)
{
    for (struct net_stage *stage = regions->stages; stage < regions->stages + NET_STAGES; stage++) {
        net_region_close(stage->region);
        stage->region = NULL;
        net_buffers_close(&stage->pool);
    }
}

static enum minimpi_result take_buffer(struct net_local *local)
{
    for (size_t i = 0; i < NET_STAGES; i++) {
        struct net_stage *stage = &local->regions->stages[i];

        local->buffer = local->size <= shapes[i].capacity ? net_buffer_take(&stage->pool) : NULL;
        if (local->buffer) {
            local->stage = stage;
            local->region = stage->region;
            local->bytes = (char *)local->buffer->bytes;
            return MINIMPI_DONE;
        }
    }
    return MINIMPI_RETRY;
}

static enum minimpi_result take_region(struct net_local *local, unsigned rights)
{
    struct net_regions *regions = local->regions;

    local->region = net_region_open(regions, local->bytes, local->size, rights);
    if (!local->region)
        return regions->pinning_copies ? MINIMPI_RETRY : MINIMPI_FAILED; /* those hold part of the budget */
    regions->pinning_copies++;
    return MINIMPI_DONE;
}

static enum minimpi_result find_memory(struct net_local *local, const struct minimpi_copy *copy, bool is_registered,
                                       unsigned rights)
{
    if (is_registered && local->size <= shapes[NET_STAGES - 1].capacity)
        return take_buffer(local);
    local->bytes = copy->local_count == 1 ? copy->local->iov_base : (local->gathered = malloc(local->size));
    if (!local->bytes)
        return MINIMPI_FAILED;
    return is_registered ? take_region(local, rights) : MINIMPI_DONE;
}

static void gather(char *place, const struct iovec *pieces, size_t count)
{
    for (const struct iovec *piece = pieces; piece < pieces + count; place += piece++->iov_len)
        memcpy(place, piece->iov_base, piece->iov_len);
}

static void scatter(const char *place, const struct iovec *pieces, size_t count)
{
    for (const struct iovec *piece = pieces; piece < pieces + count; place += piece++->iov_len)
        memcpy(piece->iov_base, place, piece->iov_len);
}

static bool keep_pieces(struct net_local *local, const struct minimpi_copy *copy)
{
    local->pieces = copy->local_count <= 1 ? &local->only_piece : malloc(copy->local_count * sizeof *copy->local);
    if (!local->pieces)
        return false;
    local->piece_count = copy->local_count;
    memcpy(local->pieces, copy->local, copy->local_count * sizeof *copy->local);
    return true;
}

enum minimpi_result net_local_open(struct net_local *local, struct net_regions *regions, const struct net_peer *peer,
                                   const struct minimpi_copy *copy, bool is_registered)
{
    unsigned rights = (copy->write ? NET_AS_SOURCE : NET_AS_DESTINATION) | (peer->is_foreign ? 0 : MINIMPI_MAY_CACHE);

    *local = (struct net_local){.regions = regions};
    for (size_t i = 0; i < copy->local_count; i++)
        local->size += copy->local[i].iov_len;

    enum minimpi_result result = find_memory(local, copy, is_registered, rights);
    bool is_staged = result == MINIMPI_DONE && (local->buffer || local->gathered);
    if (is_staged && copy->write)
        gather(local->bytes, copy->local, copy->local_count);
    else if (is_staged && !keep_pieces(local, copy))
        result = MINIMPI_FAILED;
    if (result != MINIMPI_DONE)
        net_local_close(local, false);
    return result;
}

void net_local_close(struct net_local *local, bool has_succeeded)
{
    if (has_succeeded && local->pieces)
        scatter(local->bytes, local->pieces, local->piece_count);
    if (local->pieces != &local->only_piece)
        free(local->pieces);
    if (local->buffer) {
        net_buffer_give(&local->stage->pool, local->buffer);
    } else if (local->region) {
        net_region_close(local->region);
        local->regions->pinning_copies--;
    }
    free(local->gathered);
    *local = (struct net_local){0};
}
