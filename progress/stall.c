#include "progress/stall.h"

#include "progress/channel.h"
#include "progress/jobs/job.h"
#include "progress/loop.h"
#include "progress/path.h"
#include "progress/settings.h"
#include "support/process.h"
#include "support/threads.h"

#include <stdio.h>
#include <stdlib.h>

#define LONG_WAIT (100 * MILLISECOND)   /* also the least time between two looks */
#define SECOND_LOOK (400 * MILLISECOND) /* at what may change with nothing to wake us, such as a thread's end */

#define FIRST_SURVEY (500 * MILLISECOND) /* of the other nodes */
#define NEXT_SURVEY (1500 * MILLISECOND)

static THREAD_LOCAL void *own_place;
static THREAD_LOCAL bool is_located;
static const struct stall_observer *observer;
static const struct minimpi_host *host;
static const struct loop *loop;

static struct lookout {
    uint64_t next_look, next_survey;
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

struct wait_owner stall_identify(const struct waiter *waiter)
{
    return (struct wait_owner){thread_id(), observer ? observer->identify() : NULL, own_place,
                               is_located || waiter->poller != APPLICATION};
}

bool stall_locate(struct wait_times times, uint64_t *deadline)
{
    if (is_located || !observer)
        return false;
    if (times.now < times.began + LONG_WAIT) {
        *deadline = MIN(*deadline, times.began + LONG_WAIT);
        return false;
    }
    void *place = observer->locate();

    free(own_place);
    own_place = place;
    return is_located = true;
}

bool stall_spans_network(void)
{
    return paths.is_network_shared;
}

static void publish(enum posture posture, const char *doubt)
{
    lookout.post = wait_table_edit();
    snprintf(lookout.post->doubt, sizeof lookout.post->doubt, "%s", doubt ? doubt : "");
    wait_table_publish(lookout.posture = posture);
}

void stall_stir(void)
{
    wait_table_edit();
    loop_note_news();
}

void stall_withdraw(void)
{
    free(own_place);
    own_place = NULL;
    is_located = false;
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
    return observer->doubt(waits, count);
}

enum verdict { MOVING, HELD, ENDED };

/* Whoever stops or traces a process wants the job to stay, and may change it. */
static bool is_one_held(const struct post posts[])
{
    for (uint32_t i = 0; i < host->local_size; i++)
        if (posts[i].posture == POSTURE_STUCK && process_is_held(posts[i].process))
            return true;
    return false;
}

struct post *stall_copy_standstill(void)
{
    struct post *posts = wait_table_copy_standstill();

    if (!posts || !is_one_held(posts))
        return posts;
    free(posts);
    return NULL;
}

static enum verdict judge(void)
{
    struct post *posts = paths.is_network_shared ? NULL : wait_table_copy_standstill();
    enum verdict verdict = !posts ? MOVING : is_one_held(posts) ? HELD : ENDED;

    if (verdict == ENDED) {
        wait_table_edit(); /* see stall_stir() */
        observer->end_standstill(posts, host->local_size);
    }
    free(posts);
    return verdict;
}

/* In a deadlock every node stands still, so one asker is enough. Returns when to look again. */
static uint64_t survey_if_due(uint64_t now)
{
    if (now >= lookout.next_survey) {
        lookout.next_survey = now + NEXT_SURVEY;
        observer->ask_other_nodes();
    }
    return lookout.next_survey;
}

/* Returns when to look again. */
static uint64_t look_at_quiet_wait(const struct long_wait waits[], unsigned count, uint64_t now)
{
    if (!lookout.is_described)
        describe(waits, count);
    lookout.is_described = true;

    const char *doubt = find_doubt(waits, count);
    /* A post that is being renewed shows nothing, and in a large job some rank would always be at it. */
    if (doubt || wait_table_posture(host->local_rank) != POSTURE_STUCK)
        publish(doubt ? POSTURE_WAITING : POSTURE_STUCK, doubt);
    if (doubt)
        return lookout.lasting_doubt ? NEVER : now + SECOND_LOOK;
    if (paths.is_network_shared && host->self.rank == 0)
        return survey_if_due(now);
    return judge() == MOVING ? NEVER : now + SECOND_LOOK;
}

/* Returns when it will be time to, if it is not yet. Frames of other jobs are not counted, and only show in how long
 * the thread has been idle; but so do those of a survey. */
static uint64_t report_if_stalled(uint64_t now, uint64_t idle_since)
{
    uint64_t due = MAX(lookout.quiet_since - LONG_WAIT, jobs_are_connected() ? idle_since : 0) +
                   settings.stall_milliseconds * MILLISECOND;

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

static bool are_located(const struct long_wait waits[], unsigned count)
{
    for (unsigned i = 0; i < MIN(count, LONG_WAITS_MAX); i++)
        if (!waits[i].caller.is_located)
            return false;
    return true;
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
    if (lookout.posture != POSTURE_UNKNOWN && frames == lookout.frames && count == lookout.waiting_threads &&
        are_located(waits, count)) {
        uint64_t again = look_at_quiet_wait(waits, count, now), stall = report_if_stalled(now, times.idle_since);

        return MIN(again, stall);
    }
    /* Describing may take a while, so a wait amid traffic is described only once. */
    if (lookout.posture == POSTURE_UNKNOWN)
        describe(waits, count);
    lookout.frames = frames;
    lookout.waiting_threads = count;
    lookout.quiet_since = now;
    lookout.next_survey = now + FIRST_SURVEY;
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
