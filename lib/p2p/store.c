#include "lib/p2p/store.h"

#include "lib/p2p/protocol.h"
#include "support/message.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    SMALL_CAPACITY = 40, /* what an RTS's key or a one-line message takes */
    MALLOC_OVERHEAD = 16,
    SPARE_FROM = 2048, /* malloc would give blocks this large back to the system, and fault them in again */
    SPARES = 16,
    BURST = 4 << 20,
    RESERVE = 4 << 20,
};

static struct pool small_pool = {.item_size = sizeof(struct unexpected) + SMALL_CAPACITY, .current = &small_pool.none};
static struct unexpected *spares[SPARES];
static unsigned spare_count;
static bool is_in_burst;
static void *reserve = MAP_FAILED; /* never touched: it only keeps address space from others */

void store_start(void)
{
    reserve = mmap(NULL, RESERVE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static bool release_reserve(void)
{
    bool had_reserve = reserve != MAP_FAILED;

    if (had_reserve)
        munmap(reserve, RESERVE);
    reserve = MAP_FAILED;
    return had_reserve;
}

static void free_spares(void)
{
    while (spare_count)
        free(spares[--spare_count]);
}

void store_stop(void)
{
    free_spares();
    release_reserve();
    pool_clear(&small_pool);
    counters.unexpected.now = 0;
}

/* What a message costs, with its share of the matcher's buckets. */
static size_t charge(const struct unexpected *message)
{
    return sizeof *message + message->capacity + MALLOC_OVERHEAD + 2 * sizeof(struct keyed_node *);
}

static struct unexpected *allocate(size_t capacity)
{
    for (unsigned i = spare_count; capacity >= SPARE_FROM && i-- > 0;) {
        struct unexpected *spare = spares[i];

        if (spare->capacity >= capacity && spare->capacity <= 2 * capacity) {
            spares[i] = spares[--spare_count];
            return spare;
        }
    }
    bool is_small = capacity <= SMALL_CAPACITY;
    struct unexpected *message = is_small ? pool_take(&small_pool) : malloc(sizeof *message + capacity);
    if (message)
        message->capacity = is_small ? SMALL_CAPACITY : (uint32_t)capacity;
    return message;
}

struct unexpected *store_take(size_t capacity)
{
    struct unexpected *message;

    while (UNLIKELY(!(message = allocate(capacity)))) {
        if (!release_reserve())
            message_fatal("out of memory with %llu bytes of messages that no receive has asked for; post receives "
                          "earlier, or lower MINIMPI_UNEXPECTED_LIMIT (MPI_ERR_NO_MEM)",
                          (unsigned long long)counters.unexpected.now);
        flow_lower_limit();
    }
    level_raise(&counters.unexpected, charge(message));
    is_in_burst |= counters.unexpected.now > BURST;
    return message;
}

static COLD void end_burst(void)
{
    is_in_burst = false;
    free_spares();
    malloc_trim(0);
    if (reserve == MAP_FAILED)
        store_start();
}

void store_give(struct unexpected *message)
{
    counters.unexpected.now -= charge(message);
    if (message->capacity == SMALL_CAPACITY) {
        pool_give(&small_pool, &message->item);
    } else if (message->capacity < SPARE_FROM) {
        free(message);
    } else {
        if (spare_count == SPARES) {
            free(spares[0]);
            memmove(spares, spares + 1, --spare_count * sizeof(struct unexpected *));
        }
        spares[spare_count++] = message;
    }
    if (UNLIKELY(is_in_burst) && counters.unexpected.now < BURST / 32)
        end_burst();
}
