/* What the layer above needs to tell whether a node has come to a standstill. */
#include "transports/shm/shm.h"
#include "transports/shm/state.h"

void *shm_wait_table(void)
{
    return segment_wait_table();
}

struct shm_frame_count shm_count_frames(uint32_t local_rank)
{
    const struct endpoint *endpoint = shm.endpoints[local_rank];

    return endpoint ? (struct shm_frame_count){endpoint->sent, endpoint->received} : (struct shm_frame_count){0, 0};
}
