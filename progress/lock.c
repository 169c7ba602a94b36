#include "progress/lock.h"

#include "support/clock.h"
#include "support/system.h"

#include <pthread.h>
#include <sched.h>

enum {
    SPINS = 64,            /* for a holder that is about to leave */
    TURNS_TO_REGAIN = 128, /* times in a row that the favoured thread takes the mutex before its bias returns */
};

/* How long others may take the mutex ahead of the thread that has waited longest. */
#define PATIENCE MILLISECOND

struct lock_bias lock_bias = {.revoked = true};
THREAD_LOCAL unsigned char lock_role;
static THREAD_LOCAL bool has_mutex;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER; /* held by the one thread that is next for `mutex` */
static atomic_bool is_starving;

/* Under the mutex. */
static bool has_favourite;
static unsigned turns;
static bool (*before_release)(void);

void lock_favour_caller(void)
{
    if (has_favourite || !remote_fence_register())
        return;
    has_favourite = true;
    lock_role = LOCK_FAVOURED_WITH_MUTEX;
    turns = TURNS_TO_REGAIN;
}

void lock_on_release(bool (*function)(void))
{
    before_release = function;
}

static bool try_mutex(void)
{
    return !atomic_load_explicit(&is_starving, memory_order_relaxed) && pthread_mutex_trylock(&mutex) == 0;
}

static void wait_for_mutex(void)
{
    struct timespec deadline;

    for (int i = 0; i < SPINS; i++) {
        cpu_relax();
        if (try_mutex())
            return;
    }
    pthread_mutex_lock(&queue);
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline = clock_timespec((uint64_t)deadline.tv_sec * SECOND + (uint64_t)deadline.tv_nsec + PATIENCE);
    if (pthread_mutex_timedlock(&mutex, &deadline) != 0) {
        atomic_store_explicit(&is_starving, true, memory_order_relaxed);
        pthread_mutex_lock(&mutex);
        atomic_store_explicit(&is_starving, false, memory_order_relaxed);
    }
    pthread_mutex_unlock(&queue);
}

static void revoke_bias(void)
{
    atomic_fetch_add(&lock_bias.wanted, 1);
    atomic_store(&lock_bias.revoked, true);
    /* After this, the favoured thread is seen to be inside, or will see that it must take the mutex. */
    remote_fence();
    /* Pairs with the store in lock_leave_bias(). */
    while (atomic_load_explicit(&lock_bias.inside, memory_order_acquire))
        futex_wait(&lock_bias.inside, 1, NEVER);
    atomic_fetch_sub(&lock_bias.wanted, 1);
}

void lock_wake_revoker(void)
{
    futex_wake(&lock_bias.inside);
}

void lock_acquire_slowly(void)
{
    if (lock_role == LOCK_FAVOURED) {
        lock_leave_bias();
        lock_role = LOCK_FAVOURED_WITH_MUTEX;
    }
    if (!try_mutex()) {
        atomic_fetch_add(&lock_bias.wanted, 1);
        wait_for_mutex();
        atomic_fetch_sub(&lock_bias.wanted, 1);
    }
    has_mutex = true;
    if (lock_role == LOCK_ORDINARY) {
        turns = 0;
        if (!atomic_load_explicit(&lock_bias.revoked, memory_order_relaxed))
            revoke_bias();
    }
}

void lock_release_slowly(void)
{
    bool has_sleepers = before_release && before_release();

    if (lock_role == LOCK_FAVOURED_WITH_MUTEX && !has_sleepers && ++turns > TURNS_TO_REGAIN) {
        atomic_store_explicit(&lock_bias.revoked, false, memory_order_relaxed);
        lock_role = LOCK_FAVOURED;
    }
    has_mutex = false;
    pthread_mutex_unlock(&mutex);
}

bool lock_is_held(void)
{
    return lock_role == LOCK_FAVOURED ? atomic_load(&lock_bias.inside) : has_mutex;
}

bool lock_has_futex(uintptr_t address)
{
    return address - (uintptr_t)&mutex < sizeof mutex || address - (uintptr_t)&queue < sizeof queue ||
           address == (uintptr_t)&lock_bias.inside;
}

void lock_yield(void)
{
    lock_release();
    sched_yield();
    lock_acquire();
}
