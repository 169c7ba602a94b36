/* Polling, tasks and alarms. */
#include "progress/lock.h"
#include "progress/state.h"

struct progress progress;

void progress_work_begin(void)
{
    bool is_first = atomic_load_explicit(&progress.work, memory_order_relaxed) == 0;

    counter_add(&progress.work, 1);
    if (is_first)
        engine_notice_work();
}

void progress_work_end(void)
{
    counter_add(&progress.work, -1);
}

void progress_schedule(struct task *task)
{
    if (!list_is_empty(&task->link))
        return;
    list_append(&progress.tasks, &task->link);
    progress.task_count++;
    progress_work_begin();
}

static struct task *next_task(enum poller poller)
{
    LIST_EACH (link, &progress.tasks) {
        struct task *task = CONTAINER_OF(link, struct task, link);

        if (poller == APPLICATION || !task->needs_application)
            return task;
    }
    return NULL;
}

bool tasks_are_ready(enum poller poller)
{
    return next_task(poller) != NULL;
}

bool tasks_run(enum poller poller)
{
    /* Only those that are scheduled now: one that schedules itself again must not keep frames from being taken. */
    unsigned scheduled = progress.task_count, count = 0;

    for (struct task *task; count < scheduled && (task = next_task(poller)); count++) {
        list_detach(&task->link);
        progress.task_count--;
        progress.running_tasks++;
        task->run(task);
        progress.running_tasks--;
        progress_work_end();
    }
    return count > 0;
}

void progress_set_alarm(struct alarm *alarm, uint64_t time, void (*ring)(struct alarm *alarm))
{
    list_remove(&alarm->link);
    list_append(&progress.alarms, &alarm->link);
    alarm->time = time;
    alarm->ring = ring;
    progress.has_news = true;
}

uint64_t alarms_ring(uint64_t now)
{
    uint64_t next = NEVER;

    LIST_EACH (link, &progress.alarms) {
        struct alarm *alarm = CONTAINER_OF(link, struct alarm, link);

        if (alarm->time > now) {
            next = MIN(next, alarm->time);
        } else {
            list_detach(link);
            alarm->ring(alarm);
        }
    }
    return next;
}

bool progress_poll(void)
{
    bool is_busy = poll_once(APPLICATION);

    lock_yield_if_wanted();
    return is_busy;
}

bool progress_catch_up(void)
{
    if (progress.is_dispatching)
        return false;
    progress.is_dispatching = true;
    bool has_frames = poll_transports();
    channels_resume();
    progress.is_dispatching = false;
    return has_frames;
}

uint64_t progress_time_waited(void)
{
    return progress.waited;
}
