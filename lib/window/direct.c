/* Accesses that the origin makes alone, and at once: by load and store where the memory is mapped, and by the
 * transport's copies where it is not. */
#include "lib/window/access.h"
#include "lib/window/copy.h"
#include "lib/window/loss.h"

#include <sched.h>

/* Between two pieces other origins get the accumulate lock. */
enum { STAGED_PIECE = 16 << 10 };

bool accumulate_lock_wait(const struct target *target)
{
    /* The holder has lost its core, is in a system call, or has died. */
    do {
        sched_yield();
        progress_test();
        if (target->window->is_broken)
            return false;
    } while (!accumulate_lock_try(target->control));
    return true;
}

/* Copies as many of `size` bytes as one call of the transport takes, and returns how many. 0 means that it failed. */
static size_t copy_some(struct view *view, struct cursor local, struct cursor remote, size_t size, bool write)
{
    struct cut cut;

    size = copy_cut(&cut, view, local, remote, size, write);
    view->has_failed |= !copy_run(view->peer, &view->remote, cut.copy);
    return view->has_failed ? 0 : size;
}

static struct cursor mapped_cursor(const struct view *view, struct cursor remote)
{
    remote.base = (char *)((uintptr_t)view->remote.mapped + ((uintptr_t)remote.base - view->node.range.start));
    return remote;
}

/* Moves `size` bytes to or from the window. The caller's cursors stay where they are. */
static bool move(struct view *view, struct cursor local, struct cursor remote, size_t size, bool write)
{
    if (view->remote.mapped) {
        remote = mapped_cursor(view, remote);
        cursor_copy(write ? &local : &remote, write ? &remote : &local, size);
        return true;
    }
    while (size > 0) {
        size_t moved = copy_some(view, local, remote, size, write);

        if (!moved)
            return false;
        local.position += moved;
        remote.position += moved;
        size -= moved;
    }
    return true;
}

static bool transfer_piece(struct target *target, struct view *view, struct access *access)
{
    bool write = access->kind == FRAME_PUT;
    struct cursor *local = write ? &access->origin : &access->result;
    size_t size = access_piece(access, TRANSFER_PIECE);

    if (write && view->remote.mapped && !local->type && !access->target.type)
        shared_store(&target->stores, mapped_cursor(view, access->target).base + access->target.position,
                     local->base + local->position, size);
    else if (!move(view, *local, access->target, size, write))
        return false;
    local->position += size;
    access->target.position += size;
    return true;
}

/* Whether all is contiguous, and the result can be written before the operand is read. */
static bool can_update_in_place(const struct view *view, const struct access *access)
{
    return view->remote.mapped && !access->origin.type && !access->target.type && !access->result.type &&
           !access->update.compare && !cursors_overlap(access->origin, access->result);
}

static bool update_piece_in_place(const struct target *target, const struct view *view, struct access *access)
{
    size_t size = access_piece(access, IN_PLACE_PIECE);
    char *memory = mapped_cursor(view, access->target).base + access->target.position;

    if (!accumulate_lock_acquire(target))
        return false;
    if (access->result.size)
        cursor_unpack(&access->result, memory, size);
    if (cursor_remaining(&access->origin)) {
        update_apply(&access->update, memory, access->origin.base + access->origin.position, memory, size);
        access->origin.position += size;
    }
    accumulate_lock_release(target->control);
    access->target.position += size;
    return true;
}

static bool update_piece(const struct target *target, struct view *view, struct access *access)
{
    alignas(CACHE_LINE) char old[STAGED_PIECE], new[STAGED_PIECE];
    size_t size = access_piece(access, STAGED_PIECE);
    struct cursor origin = access->origin;
    bool has_operand = cursor_remaining(&origin) > 0;

    if (has_operand)
        cursor_pack(&origin, new, size);
    if (!accumulate_lock_acquire(target))
        return false;
    bool is_done = move(view, cursor_of_bytes(old, size), access->target, size, false);
    if (is_done && has_operand && update_apply(&access->update, old, new, new, size))
        is_done = move(view, cursor_of_bytes(new, size), access->target, size, true);
    accumulate_lock_release(target->control);
    if (!is_done)
        return false;
    if (access->result.size)
        cursor_unpack(&access->result, old, size);
    access->origin = origin;
    access->target.position += size;
    return true;
}

static bool do_piece(struct target *target, struct view *view, struct access *access)
{
    if (access->kind == FRAME_PUT || access->kind == FRAME_GET)
        return transfer_piece(target, view, access);
    return can_update_in_place(view, access) ? update_piece_in_place(target, view, access)
                                             : update_piece(target, view, access);
}

void access_directly(struct target *target, struct view *view, struct access *access)
{
    view->references++;
    target->direct_accesses++;
    while (!target->window->is_broken && do_piece(target, view, access) && cursor_remaining(&access->target))
        lock_yield_if_wanted();
    target->direct_accesses--;
    if (UNLIKELY(target->is_leaving))
        target_let_go(target);
    view_release(view);
    if (access->kind == FRAME_PUT)
        target->window->owes_fence = true;
}
