#include "lib/window/flight.h"

#include "lib/window/copy.h"
#include "lib/window/loss.h"
#include "lib/window/origin.h"

enum { FLIGHTS_MAX = 256 }; /* of a window */

struct flight {
    struct pool_item item;
    struct list at_target, in_window; /* both oldest first */
    uint64_t number;
    struct target *target;
    struct view *view;
    struct access access; /* whole */
    struct request *request;
    struct minimpi_completion completion;
    unsigned holds; /* its copies that are under way, and flight_start() */
    bool has_failed;
};

static struct pool pool = POOL_OF(pool, struct flight);

void flights_stop(void)
{
    pool_clear(&pool);
}

/* Doing a put or a get twice does no harm. This may run inside a poll, where nothing may wait. */
static void send_in_frames(struct flight *flight)
{
    struct target *target = flight->target;
    struct window *window = target->window;
    int error = window->comm->is_broken || target->peer->is_lost
                    ? window_break(window)
                    : origin_issue(target, &flight->access, flight->request);

    if (error == MPI_SUCCESS)
        return;
    if (window->error == MPI_SUCCESS && !window->is_broken)
        window->error = error;
    if (flight->request) {
        flight->request->error = error;
        request_complete(flight->request);
    }
}

static void drop_hold(struct flight *flight)
{
    struct target *target = flight->target;

    if (--flight->holds > 0)
        return;
    if (flight->has_failed)
        send_in_frames(flight);
    else if (flight->request)
        request_complete(flight->request);
    list_remove(&flight->at_target);
    list_remove(&flight->in_window);
    target->window->flight_count--;
    target->direct_accesses--;
    if (UNLIKELY(target->is_leaving))
        target_let_go(target);
    view_release(flight->view);
    access_release(&flight->access);
    pool_give(&pool, &flight->item);
    progress_work_end();
}

static void finish_copy(struct minimpi_completion *completion, int error)
{
    struct flight *flight = CONTAINER_OF(completion, struct flight, completion);

    /* A copy that does not start may only have found no room to register. */
    flight->view->has_failed |= error != 0;
    flight->has_failed |= error != 0;
    drop_hold(flight);
}

static void start_copies(struct flight *flight)
{
    bool write = flight->access.kind == FRAME_PUT;
    struct cursor local = write ? flight->access.origin : flight->access.result, remote = flight->access.target;

    while (cursor_remaining(&remote) && !flight->has_failed) {
        struct cut cut;
        size_t size =
            copy_cut(&cut, flight->view, local, remote, MIN(cursor_remaining(&remote), TRANSFER_PIECE), write);
        enum minimpi_result result =
            copy_start(flight->view->peer, &flight->view->remote, &cut.copy, &flight->completion);

        flight->holds += result == MINIMPI_POSTED;
        flight->has_failed |= result == MINIMPI_FAILED || flight->target->window->is_broken;
        local.position += size;
        remote.position += size;
    }
}

static bool has_room(void *window)
{
    return ((struct window *)window)->flight_count <= FLIGHTS_MAX / 2;
}

bool flight_start(struct target *target, struct view *view, const struct access *access, struct request *request)
{
    struct window *window = target->window;
    struct flight *flight = pool_take(&pool);

    if (!flight)
        return false;
    *flight = (struct flight){.item = flight->item,
                              .number = ++window->flights_started,
                              .target = target,
                              .view = view,
                              .access = *access,
                              .request = request,
                              .completion = {finish_copy},
                              .holds = 1};
    list_append(&target->flights, &flight->at_target);
    list_append(&window->flights, &flight->in_window);
    window->flight_count++;
    target->direct_accesses++;
    view->references++;
    access_retain(access);
    progress_work_begin();
    start_copies(flight);
    drop_hold(flight);
    if (UNLIKELY(window->flight_count >= FLIGHTS_MAX))
        progress_wait(has_room, window);
    return true;
}

/* Other threads may go on starting later ones. */
struct goal {
    const struct list *flights;
    uint64_t number;
};

static bool have_landed_at_target(void *argument)
{
    const struct goal *goal = argument;

    return list_is_empty(goal->flights) ||
           CONTAINER_OF(goal->flights->next, struct flight, at_target)->number > goal->number;
}

static bool have_landed(void *argument)
{
    const struct goal *goal = argument;

    return list_is_empty(goal->flights) ||
           CONTAINER_OF(goal->flights->next, struct flight, in_window)->number > goal->number;
}

void flights_await_at(struct target *target)
{
    progress_wait(have_landed_at_target, &(struct goal){&target->flights, target->window->flights_started});
}

void flights_await(struct window *window)
{
    progress_wait(have_landed, &(struct goal){&window->flights, window->flights_started});
}
