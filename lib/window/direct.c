/* Accesses that the origin makes alone: by load and store where the memory is mapped, and by the transport's copies
 * where it is not. */
#include "lib/window/access.h"
#include "lib/window/loss.h"

#include <sched.h>

/* Between two pieces other threads get the library's lock, and other origins the accumulate lock. */
enum { TRANSFER_PIECE = 4 << 20, STAGED_PIECE = 16 << 10 };

struct posted_copy {
    struct minimpi_completion completion;
    bool is_done;
    int error;
};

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

static void finish_copy(struct minimpi_completion *completion, int error)
{
    struct posted_copy *posted = CONTAINER_OF(completion, struct posted_copy, completion);

    posted->is_done = true;
    posted->error = error;
}

static bool copy_is_done(void *posted)
{
    return ((struct posted_copy *)posted)->is_done;
}

static bool run_copy(struct view *view, struct minimpi_copy copy)
{
    struct posted_copy posted = {.completion.call = finish_copy};
    struct peer *peer = view->peer;
    enum minimpi_result result;

    copy.completion = &posted.completion;
    while ((result = peer->transport->memory->copy(peer->endpoint, &view->remote, &copy)) == MINIMPI_RETRY)
        progress_test();
    if (result == MINIMPI_POSTED)
        progress_wait(copy_is_done, &posted);
    if (result == MINIMPI_FAILED || posted.error)
        view->has_failed = true;
    return !view->has_failed;
}

/* Copies as many of `size` bytes as one call of the transport takes, and returns how many. 0 means that it failed. */
static size_t copy_some(struct view *view, struct cursor local, struct cursor remote, size_t size, bool write)
{
    struct iovec pieces[MINIMPI_COPY_PIECES], runs[MINIMPI_COPY_PIECES];
    struct minimpi_span spans[MINIMPI_COPY_PIECES];
    struct minimpi_copy copy = {.write = write, .local = pieces, .remote = spans};
    struct cursor start = remote;

    copy.remote_count = cursor_runs(&remote, runs, MINIMPI_COPY_PIECES, &size);

    size_t remote_size = size;
    copy.local_count = cursor_runs(&local, pieces, MINIMPI_COPY_PIECES, &size);
    if (size < remote_size)
        copy.remote_count = cursor_runs(&start, runs, MINIMPI_COPY_PIECES, &size);
    for (size_t i = 0; i < copy.remote_count; i++)
        spans[i] = (struct minimpi_span){(uintptr_t)runs[i].iov_base - view->node.range.start, runs[i].iov_len};
    return run_copy(view, copy) ? size : 0;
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

static bool transfer_piece(struct view *view, struct access *access)
{
    bool write = access->kind == FRAME_PUT;
    struct cursor *local = write ? &access->origin : &access->result;
    size_t size = access_piece(access, TRANSFER_PIECE);

    if (!move(view, *local, access->target, size, write))
        return false;
    local->position += size;
    access->target.position += size;
    return true;
}

/* For contiguous data on both sides that fetches nothing. */
static bool update_piece_in_place(const struct target *target, const struct view *view, struct access *access)
{
    size_t size = access_piece(access, IN_PLACE_PIECE);
    char *memory = mapped_cursor(view, access->target).base + access->target.position;

    if (!accumulate_lock_acquire(target))
        return false;
    update_apply(&access->update, memory, access->origin.base + access->origin.position, memory, size);
    accumulate_lock_release(target->control);
    access->origin.position += size;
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
        return transfer_piece(view, access);
    if (!view->remote.mapped || access->result.size || access->origin.type || access->target.type)
        return update_piece(target, view, access);
    return update_piece_in_place(target, view, access);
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
