#include "lib/window/slot.h"

#include "lib/window/copy.h"
#include "lib/window/lock_word.h"
#include "lib/window/origin.h"

#include <stdlib.h>

enum { SLOT_SHARED = 1, SLOT_EXCLUSIVE = 2, SLOT_ALL = 4 };
enum { SLOTS_MAX = CONTROL_SIZE - sizeof(struct control), WORDS = offsetof(struct control, lock) };

/* What an origin knows of its slot at a target. */
struct slot {
    struct minimpi_remote remote;
    uint64_t control; /* its offset in the remote region */
    unsigned index;
    unsigned known_count; /* of slots, when we last looked */
};

/* A control block with its slots, or a copy of the part from the words on. */
struct block {
    struct control control;
    union {
        unsigned char slots[SLOTS_MAX];
        uint64_t groups[SLOTS_MAX / sizeof(uint64_t)];
    };
};

/* All that the slots hold. The loads pair with the device's write of a slot, which its read of the words follows. */
static unsigned scan(const struct control *control)
{
    const struct block *block = (const void *)control;
    unsigned count = MIN(atomic_load(&control->slot_count), SLOTS_MAX);
    uint64_t all = 0;

    for (size_t i = 0; i * sizeof all < count; i++)
        all |= __atomic_load_n(&block->groups[i], __ATOMIC_SEQ_CST);
    for (unsigned shift = 32; shift >= 8; shift /= 2)
        all |= all >> shift;
    return (unsigned char)all;
}

unsigned slots_scan_for_lock(const struct control *control)
{
    unsigned all = scan(control);

    return (all & SLOT_SHARED ? WORD_SHARED : 0) | (all & SLOT_EXCLUSIVE ? WORD_EXCLUSIVE : 0);
}

unsigned slots_scan_for_all(const struct control *control)
{
    return scan(control) & SLOT_ALL ? WORD_SHARED : 0;
}

/* ---- The target ---- */

void slot_describe(struct target *origin, struct description *description)
{
    struct control *control = origin->window->control;

    *description = (struct description){0};
    if (!origin->its_slot && atomic_load(&control->slot_count) < SLOTS_MAX && slab_describe(control, description))
        description->unit = origin->its_slot = atomic_fetch_add(&control->slot_count, 1) + 1;
}

void slot_clear(struct target *origin)
{
    struct block *block = (void *)origin->window->control;

    if (origin->its_slot)
        __atomic_store_n(&block->slots[origin->its_slot - 1], 0, __ATOMIC_SEQ_CST);
}

/* ---- The origin ---- */

static bool may_have_slot(const struct target *target)
{
    return target->window->access != ACCESS_MESSAGES && !window_spans_jobs(target->window) &&
           peer_port(target->peer)->has_rdma && target->peer->transport->memory;
}

static void ask_for_slot(struct target *target)
{
    const struct minimpi_memory *memory = target->peer->transport->memory;
    struct description description;
    struct slot *slot;

    target->has_asked_for_slot = true;
    if (target_ask(target, 0, FRAME_WANTS_SLOT, &description) != MPI_SUCCESS || description.unit - 1 >= SLOTS_MAX ||
        description.key.size > MINIMPI_KEY_MAX || !(slot = malloc(sizeof *slot)))
        return;
    *slot = (struct slot){.control = description.range.start,
                          .index = (unsigned)description.unit - 1,
                          .known_count = (unsigned)description.unit};
    if (memory->attach(target->peer->endpoint, description.key.bytes, description.key.size,
                       slot->control + CONTROL_SIZE, &slot->remote))
        target->slot = slot;
    else
        free(slot);
}

void slot_forget(struct target *target)
{
    if (target->slot)
        target->peer->transport->memory->detach(target->peer->endpoint, &target->slot->remote);
    free(target->slot);
}

static bool copy_part(struct target *target, bool write, void *bytes, size_t offset, size_t size)
{
    return copy_run(target->peer, &target->slot->remote,
                    (struct minimpi_copy){.write = write,
                                          .local = &(struct iovec){bytes, size},
                                          .local_count = 1,
                                          .remote = &(struct minimpi_span){target->slot->control + offset, size},
                                          .remote_count = 1});
}

static bool write_slot(struct target *target, unsigned char value)
{
    return copy_part(target, true, &value, offsetof(struct block, slots) + target->slot->index, 1);
}

static bool read_block(struct target *target, struct block *block, size_t slot_count)
{
    return copy_part(target, false, (char *)block + WORDS, WORDS, offsetof(struct block, slots) - WORDS + slot_count);
}

/* Reads the words and the other origins' slots. One that gets its slot after this has begun will see ours. */
static bool look(struct target *target, struct block *block)
{
    struct slot *slot = target->slot;

    for (size_t count = 0; count < slot->known_count;) {
        count = round_up(slot->known_count, CACHE_LINE);
        if (!read_block(target, block, count))
            return false;
        slot->known_count = MIN(atomic_load(&block->control.slot_count), SLOTS_MAX);
    }
    block->slots[slot->index] = 0;
    return true;
}

static bool is_free_for(const struct control *control, int type)
{
    if (type == LOCK_ALL)
        return !(atomic_load(&control->all) & WORD_QUEUED);

    unsigned word = atomic_load(&control->lock) | slots_scan_for_lock(control);
    return type == MPI_LOCK_EXCLUSIVE ? word == 0 : !(word & (WORD_QUEUED | WORD_EXCLUSIVE));
}

bool slot_take(struct target *target, int type)
{
    unsigned char wish = type == LOCK_ALL ? SLOT_ALL : type == MPI_LOCK_EXCLUSIVE ? SLOT_EXCLUSIVE : SLOT_SHARED;
    struct block block;

    if (!target->has_asked_for_slot && may_have_slot(target))
        ask_for_slot(target);
    return target->slot && write_slot(target, wish) && look(target, &block) && is_free_for(&block.control, type);
}

/* A target that has queued a request either sees the empty slot, or has set WORD_QUEUED before we read. */
bool slot_release(struct target *target)
{
    struct block block;

    return write_slot(target, 0) && read_block(target, &block, 0) &&
           !(atomic_load(target->held == LOCK_ALL ? &block.control.all : &block.control.lock) & WORD_QUEUED);
}
