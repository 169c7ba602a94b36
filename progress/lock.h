/* The one lock. It is taken at the API's edge and by the engine, and released while waiting and around user callbacks.
 * It is biased: while no other thread wants it, the thread that started the library takes it with plain stores. */
#ifndef PROGRESS_LOCK_H
#define PROGRESS_LOCK_H

#include "support/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct lock_bias {
    atomic_uint inside;  /* the favoured thread holds the lock by its bias */
    atomic_bool revoked; /* every thread must take the mutex */
    atomic_uint wanted;  /* threads that are waiting for the lock */
};

enum lock_role { LOCK_ORDINARY, LOCK_FAVOURED, LOCK_FAVOURED_WITH_MUTEX };

extern INTERNAL struct lock_bias lock_bias;
extern INTERNAL THREAD_LOCAL unsigned char lock_role;

/* Called with the lock held: favours the calling thread, unless another has been favoured before. */
void lock_favour_caller(void);

/* Registers what to do before the mutex is released: another thread may be asleep on what the holder has changed. The
 * function returns whether any thread is asleep, and while one is the bias does not return. */
void lock_on_release(bool (*function)(void));

/* Whether the calling thread holds it. */
bool lock_is_held(void);

/* Whether a thread that sleeps at this address is waiting for it. */
bool lock_has_futex(uintptr_t address);

void lock_acquire_slowly(void);
void lock_release_slowly(void);
void lock_wake_revoker(void);

/* Lets a thread that is waiting for the lock have its turn. */
void lock_yield(void);

static inline void lock_leave_bias(void)
{
    /* Pairs with the load in revoke_bias(): the next holder sees all that was done inside. */
    atomic_store_explicit(&lock_bias.inside, 0, memory_order_release);
    /* With the revoker's membarrier, this orders the store above before the load below. */
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(atomic_load_explicit(&lock_bias.revoked, memory_order_relaxed)))
        lock_wake_revoker();
}

static inline void lock_acquire(void)
{
    if (LIKELY(lock_role == LOCK_FAVOURED)) {
        atomic_store_explicit(&lock_bias.inside, 1, memory_order_relaxed);
        /* With the revoker's membarrier, this orders the store above before the load below. */
        atomic_signal_fence(memory_order_seq_cst);
        if (LIKELY(!atomic_load_explicit(&lock_bias.revoked, memory_order_relaxed)))
            return;
    }
    lock_acquire_slowly();
}

static inline void lock_release(void)
{
    if (LIKELY(lock_role == LOCK_FAVOURED))
        lock_leave_bias();
    else
        lock_release_slowly();
}

/* For long jobs: call it between two pieces, where all state is consistent. */
static inline void lock_yield_if_wanted(void)
{
    if (UNLIKELY(atomic_load_explicit(&lock_bias.wanted, memory_order_relaxed)))
        lock_yield();
}

#endif
