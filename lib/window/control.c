/* The accumulate lock under contention. It is no ticket lock, which would stop everyone whenever a waiter loses its
 * core. */
#include "lib/window/control.h"

enum { SPINS_BEFORE_ASKING = 48, SPINS = 256 };

bool accumulate_lock_contend(struct control *control)
{
    for (int spin = 0; spin < SPINS; spin++) {
        cpu_relax();
        if (!atomic_load_explicit(&control->accumulate_lock, memory_order_relaxed) &&
            !atomic_exchange_explicit(&control->accumulate_lock, 1, memory_order_acquire)) {
            atomic_store_explicit(&control->accumulate_lock_is_wanted, 0, memory_order_relaxed);
            return true;
        }
        if (spin == SPINS_BEFORE_ASKING)
            atomic_store_explicit(&control->accumulate_lock_is_wanted, 1, memory_order_relaxed);
    }
    return false;
}

/* Without this pause, a process that accumulates in a loop takes the accumulate lock again before another can see it
 * free. */
void accumulate_lock_give_way(struct control *control)
{
    for (int spin = 0; spin < SPINS; spin++) {
        if (!atomic_load_explicit(&control->accumulate_lock_is_wanted, memory_order_relaxed))
            return;
        cpu_relax();
    }
    atomic_store_explicit(&control->accumulate_lock_is_wanted, 0, memory_order_relaxed);
}
