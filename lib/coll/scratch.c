#include "lib/coll/scratch.h"

#include <stdlib.h>

enum { SMALLEST_CHUNK = 4096, KEPT_CHUNKS = 8, KEPT_BYTES = 4 << 20 };

struct scratch_chunk {
    struct scratch_chunk *next;
    size_t size;
    alignas(CACHE_LINE) char bytes[];
};

static struct scratch_chunk *kept; /* the one used last comes first */

/* Unlinks the first chunk of a list that is large enough, and wastes at most half. Returns NULL if there is none. */
static struct scratch_chunk *unlink_fitting(struct scratch_chunk **link, size_t size)
{
    for (struct scratch_chunk *chunk; (chunk = *link); link = &chunk->next) {
        if (chunk->size >= size && chunk->size / 2 <= size) {
            *link = chunk->next;
            return chunk;
        }
    }
    return NULL;
}

static struct scratch_chunk *find_chunk(struct scratch *scratch, size_t size)
{
    struct scratch_chunk *chunk = unlink_fitting(scratch->top.later, size);

    if (!chunk)
        chunk = unlink_fitting(&kept, size);
    if (!chunk && (chunk = aligned_alloc(CACHE_LINE, sizeof *chunk + size)))
        chunk->size = size;
    return chunk;
}

void *scratch_take_slowly(struct scratch *scratch, size_t size)
{
    struct scratch_chunk *chunk = size <= SIZE_MAX / 2 ? find_chunk(scratch, round_up(size, SMALLEST_CHUNK)) : NULL;

    if (!chunk)
        return NULL;
    size = round_up(size, SCRATCH_ALIGNMENT);
    chunk->next = *scratch->top.later;
    *scratch->top.later = chunk;
    scratch->top = (struct scratch_top){chunk->bytes + size, chunk->size - size, &chunk->next};
    return chunk->bytes;
}

/* Frees the chunks that are past either limit, counting from the newest. */
static void trim_kept(size_t count, size_t bytes)
{
    for (struct scratch_chunk **link = &kept, *chunk; (chunk = *link);) {
        if (count > 0 && chunk->size <= bytes) {
            count--;
            bytes -= chunk->size;
            link = &chunk->next;
        } else {
            *link = chunk->next;
            free(chunk);
        }
    }
}

void scratch_release_chunks(struct scratch *scratch)
{
    for (struct scratch_chunk *chunk; (chunk = scratch->chunks);) {
        scratch->chunks = chunk->next;
        chunk->next = kept;
        kept = chunk;
    }
    trim_kept(KEPT_CHUNKS, KEPT_BYTES);
}

void scratch_stop(void)
{
    trim_kept(0, 0);
}
