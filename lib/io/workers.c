#include "lib/io/workers.h"

#include "lib/core/wait_kind.h"
#include "lib/io/io.h"
#include "progress/lock.h"
#include "progress/progress.h"
#include "support/system.h"

#include <stdlib.h>

struct worker {
    struct list link;
    pthread_t thread;
    struct work_queue *queue; /* NULL when it is called to end */
    atomic_uint is_called;
};

static struct list idle = LIST_EMPTY(idle);
static size_t idle_count, busy_count;

static void enlist(struct work_queue *queue)
{
    list_init(&queue->items);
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
    atomic_store(&worker->is_called, false);
    list_prepend(&idle, &worker->link);
    idle_count++;
    lock_release();
    while (!atomic_load(&worker->is_called))
        futex_wait(&worker->is_called, false, NEVER);
    lock_acquire();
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
    lock_release();
    return NULL;
}

/* The worker often takes over this core at once, so it is woken without the lock. */
static void call_idle(struct work_queue *queue)
{
    struct worker *worker = CONTAINER_OF(idle.next, struct worker, link);

    list_remove(&worker->link);
    idle_count--;
    worker->queue = queue;
    atomic_store(&worker->is_called, true);
    lock_release();
    futex_wake(&worker->is_called);
    if (!queue) {
        pthread_join(worker->thread, NULL);
        free(worker);
    }
    lock_acquire();
}

static bool start_worker(struct work_queue *queue)
{
    struct worker *worker = calloc(1, sizeof *worker);

    if (!worker)
        return false;
    worker->queue = queue;
    if (thread_start(&worker->thread, run, worker) != 0) {
        free(worker);
        return false;
    }
    return true;
}

void work_submit(struct work_queue *queue, struct work *work)
{
    bool has_worker = queue->workers > 0;

    if (!has_worker)
        enlist(queue);
    list_append(&queue->items, &work->link);
    if (has_worker)
        return;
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

void files_finish_operations(void)
{
    work_await(&busy_count);
}

void workers_stop(void)
{
    files_finish_operations();
    while (!list_is_empty(&idle))
        call_idle(NULL);
}
