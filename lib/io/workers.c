#include "lib/io/workers.h"

#include "lib/core/wait_kind.h"
#include "progress/lock.h"
#include "progress/progress.h"
#include "support/system.h"

#include <stdlib.h>

/* Long enough to save a busy program the making of threads. An idle one would keep a deadlock from being proved. */
#define LINGER (50 * MILLISECOND)

struct worker {
    struct list link;
    pthread_t thread;
    struct work_queue *queue; /* NULL while it is idle, and when it is called to end */
    atomic_uint is_called;
};

static struct list idle = LIST_EMPTY(idle), ended = LIST_EMPTY(ended);
static size_t busy_count, live_count;

static void enlist(struct work_queue *queue)
{
    queue->workers++;
    busy_count++;
    progress_background_begin();
}

static void serve(struct work_queue *queue)
{
    while (!list_is_empty(&queue->items)) {
        struct work *work = CONTAINER_OF(queue->items.next, struct work, link);

        list_remove(&work->link);
        work->run(work);
    }
    queue->workers--;
    busy_count--;
    progress_background_end();
}

static void rest(struct worker *worker)
{
    uint64_t deadline = clock_now() + LINGER;

    worker->queue = NULL;
    atomic_store(&worker->is_called, false);
    list_prepend(&idle, &worker->link);
    lock_release();
    while (!atomic_load(&worker->is_called) && clock_now() < deadline)
        futex_wait(&worker->is_called, false, deadline);
    lock_acquire();
    list_detach(&worker->link);
}

static void *run(void *argument)
{
    struct worker *worker = argument;

    progress_become_background();
    lock_acquire();
    while (worker->queue) {
        serve(worker->queue);
        rest(worker);
    }
    list_append(&ended, &worker->link);
    live_count--;
    lock_release();
    return NULL;
}

static void call_idle(struct work_queue *queue)
{
    struct worker *worker = CONTAINER_OF(idle.next, struct worker, link);

    list_detach(&worker->link);
    worker->queue = queue;
    atomic_store(&worker->is_called, true);
    futex_wake(&worker->is_called);
}

/* They have let go of the lock for good, so this does not take long. */
static void join_ended(void)
{
    LIST_EACH (link, &ended) {
        struct worker *worker = CONTAINER_OF(link, struct worker, link);

        pthread_join(worker->thread, NULL);
        free(worker);
    }
    list_init(&ended);
}

static bool start_worker(struct work_queue *queue)
{
    struct worker *worker = calloc(1, sizeof *worker);

    join_ended();
    if (!worker)
        return false;
    worker->queue = queue;
    if (thread_start(&worker->thread, run, worker) != 0) {
        free(worker);
        return false;
    }
    live_count++;
    return true;
}

void work_submit(struct work_queue *queue, struct work *work)
{
    list_append(&queue->items, &work->link);
    if (queue->workers == queue->width)
        return;
    enlist(queue);
    if (!list_is_empty(&idle))
        call_idle(queue);
    else if (!start_worker(queue))
        serve(queue);
}

static bool is_zero(void *count)
{
    return *(const size_t *)count == 0;
}

void work_await(size_t *count)
{
    condition_wait(&(struct condition){WAIT_BACKGROUND, is_zero, NULL}, count);
}

void work_finish(void)
{
    work_await(&busy_count);
}

void workers_stop(void)
{
    work_finish();
    while (!list_is_empty(&idle))
        call_idle(NULL);
    progress_wait(is_zero, &live_count);
    join_ended();
}
