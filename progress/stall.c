#include "progress/stall.h"

#include "progress/channel.h"
#include "progress/jobs/job.h"
#include "progress/loop.h"
#include "progress/path.h"
#include "progress/settings.h"
#include "support/process.h"

#include <stdio.h>
#include <stdlib.h>

#define LONG_WAIT (100 * MILLISECOND)   /* also the least time between two looks */
#define SECOND_LOOK (400 * MILLISECOND) /* at what may change with nothing to wake us, such as a thread's end */

static const struct stall_observer *observer;
static const struct minimpi_host *host;
static const struct loop *loop;

static struct lookout {
    uint64_t next_look;
    enum posture posture; /* as posted */
    struct post *post;
    uint64_t frames, quiet_since; /* wait_table_own_frames() at the last look, and since when it has been that */
    unsigned waiting_threads;     /* likewise */
    bool is_described;            /* since then */
    const char *lasting_doubt;
    bool has_seen_deserter;
    bool has_stalled;
} lookout;

void stall_observe(const struct stall_observer *new_observer)
{
    observer = new_observer;
}

void stall_open(const struct minimpi_host *job_host, const struct loop *waiting_loop)
{
    host = job_host;
    loop = waiting_loop;
    lookout = (struct lookout){0};
    wait_table_open(host);
}

const void *stall_identify(void)
{
    return observer ? observer->identify() : NULL;
}

static void publish(enum posture posture, const char *doubt)
{
    lookout.post = wait_table_edit();
    snprintf(lookout.post->doubt, sizeof lookout.post->doubt, "%s", doubt ? doubt : "");
    wait_table_publish(lookout.posture = posture);
}

void stall_withdraw(void)
{
    if (lookout.posture == POSTURE_UNKNOWN)
        return;
    wait_table_edit();
    lookout.posture = POSTURE_UNKNOWN;
    observer->withdraw();
}

struct peer *stall_deserter(void)
{
    LIST_EACH (link, &channels.blocked)
        if (!peer_has_left(CONTAINER_OF(link, struct peer, blocked)))
            return NULL;
    return list_is_empty(&channels.blocked) ? NULL : CONTAINER_OF(channels.blocked.next, struct peer, blocked);
}

/* Room for a frame comes without a frame, unless the receiver has left. It may have made room just before it did, so we
 * must have polled since we saw that. */
static bool may_get_room(void)
{
    bool had_seen_deserter = lookout.has_seen_deserter;

    lookout.has_seen_deserter = stall_deserter() != NULL;
    return !list_is_empty(&channels.blocked) && !(had_seen_deserter && lookout.has_seen_deserter);
}

static void describe(const struct long_wait waits[], unsigned count)
{
    lookout.lasting_doubt = observer->describe(waits, MIN(count, LONG_WAITS_MAX), wait_table_edit()->account);
    if (paths.is_network_shared)
        lookout.lasting_doubt = "the job uses a network";
}

static unsigned background_sleepers(void)
{
    unsigned count = 0;

    LIST_EACH (link, &loop->sleepers.all)
        count += CONTAINER_OF(link, struct sleeper, link)->waiter->poller == BACKGROUND;
    return count;
}

static const char *find_doubt(const struct long_wait waits[], unsigned count)
{
    if (lookout.lasting_doubt)
        return lookout.lasting_doubt;
    if (jobs_are_connected())
        return "it is connected to another job";
    if (count > LONG_WAITS_MAX)
        return "too many threads wait";
    for (unsigned i = 0; i < count; i++)
        if (waits[i].deadline != NEVER || waits[i].condition->done(waits[i].argument))
            return "its wait may end by itself";
    if (may_get_room())
        return "it waits for a rank to take its frames";
    if (!list_is_empty(&loop->tasks) || loop->running_tasks || loop->background > background_sleepers())
        return "an operation is at work";
    return observer->doubt(count);
}

enum verdict { MOVING, HELD, ENDED };

/* Whoever stops or traces a process wants the job to stay, and may change it. */
static enum verdict judge(void)
{
    struct post *posts = wait_table_copy_standstill();
    enum verdict verdict = posts ? ENDED : MOVING;

    for (uint32_t i = 0; verdict == ENDED && i < host->local_size; i++)
        if (posts[i].posture == POSTURE_STUCK && process_is_held(posts[i].process))
            verdict = HELD;
    if (verdict == ENDED) {
        /* We may be about to send without having got a frame, which our post denies. */
        wait_table_edit();
        observer->end_standstill(posts, host->local_size);
    }
    free(posts);
    return verdict;
}

/* Returns when to look again. */
static uint64_t look_at_quiet_wait(const struct long_wait waits[], unsigned count, uint64_t now)
{
    if (!lookout.is_described)
        describe(waits, count);
    lookout.is_described = true;

    const char *doubt = find_doubt(waits, count);
    publish(doubt ? POSTURE_WAITING : POSTURE_STUCK, doubt);
    if (doubt)
        return lookout.lasting_doubt ? NEVER : now + SECOND_LOOK;
    return judge() == MOVING ? NEVER : now + SECOND_LOOK;
}

/* Returns when it will be time to, if it is not yet. */
static uint64_t report_if_stalled(uint64_t now, uint64_t idle_since)
{
    uint64_t due = MAX(lookout.quiet_since - LONG_WAIT, idle_since) + settings.stall_milliseconds * MILLISECOND;

    if (settings.stall_milliseconds == 0 || lookout.has_stalled)
        return NEVER;
    if (now < due)
        return due;
    lookout.has_stalled = true;
    observer->report_stall(lookout.post->account, host->local_size);
    return NEVER;
}

/* Gives up to LONG_WAITS_MAX of the sleepers but the engine, and returns how many there are. */
static unsigned list_waits(struct long_wait waits[])
{
    unsigned count = 0;

    LIST_EACH (link, &loop->sleepers.all) {
        const struct sleeper *sleeper = CONTAINER_OF(link, struct sleeper, link);
        const struct waiter *waiter = sleeper->waiter;

        if (waiter->poller != ENGINE && count++ < LONG_WAITS_MAX)
            waits[count - 1] =
                (struct long_wait){waiter->condition, waiter->argument, waiter->deadline, sleeper->caller};
    }
    return count;
}

uint64_t stall_look(struct wait_times times)
{
    struct long_wait waits[LONG_WAITS_MAX];
    uint64_t now = times.now, due = MAX(times.began + LONG_WAIT, lookout.next_look);

    if (!observer || !loop->asleep)
        return NEVER;
    if (now < due || loop->polling)
        return now < due ? due : now + LONG_WAIT;
    lookout.next_look = now + LONG_WAIT;

    unsigned count = list_waits(waits);
    uint64_t frames = wait_table_own_frames();
    if (lookout.posture != POSTURE_UNKNOWN && frames == lookout.frames && count == lookout.waiting_threads) {
        uint64_t again = look_at_quiet_wait(waits, count, now), stall = report_if_stalled(now, times.idle_since);

        return MIN(again, stall);
    }
    /* Describing may take a while, so a wait amid traffic is described only once. */
    if (lookout.posture == POSTURE_UNKNOWN)
        describe(waits, count);
    lookout.frames = frames;
    lookout.waiting_threads = count;
    lookout.quiet_since = now;
    lookout.is_described = lookout.has_seen_deserter = lookout.has_stalled = false;
    publish(POSTURE_WAITING, NULL);
    return lookout.next_look;
}

void stall_leave(void)
{
    publish(POSTURE_GONE, NULL);
    /* Only a frame that we have sent makes it necessary to post again, and to look again. */
    for (uint64_t frames = UINT64_MAX; observer && frames != wait_table_own_frames();) {
        frames = wait_table_own_frames();
        if (judge() == ENDED)
            publish(POSTURE_GONE, NULL);
    }
}
