/* Several threads of one process asleep: progress/sleepers.h. What a thread does under the lock is one atomic step.
 *
 * Two threads wait for the same message, one for another, and one for an alarm, which rings only when a thread has
 * nothing to do. A lost wake-up leaves a thread blocked, which is an invalid end state.
 * Each MUTATE_ macro takes out one precaution. */
#define THREADS 4
#define NOBODY THREADS
#define ALARM 2
#define subject(thread) (thread == 0 -> 0 : thread - 1)

mtype = { AWAKE, UNDER_REVIEW, PARKED, WOKEN };
mtype state[THREADS] = AWAKE;
bool was_parked[THREADS], has_timeout[THREADS];
bool has_arrived[ALARM], has_happened[ALARM + 1], is_due;
byte polling, watcher = NOBODY, timekeeper = NOBODY;
bool is_time_owed;
byte i;

/* The order of the sleepers is left open: any will do as the first. */
inline pick(condition)
{
    if
    :: i = 0
    :: i = 1
    :: i = 2
    :: i = 3
    fi;
    do
    :: i < 2 * THREADS && !(condition) -> i++
    :: else -> break
    od
}

inline announce(what)
{
    pick(state[i % THREADS] == PARKED && subject(i % THREADS) == what);
    if
    :: i < 2 * THREADS -> state[i % THREADS] = UNDER_REVIEW
    :: else
    fi
}

inline review()
{
    for (i : 0 .. THREADS - 1) {
        if
        :: state[i] == UNDER_REVIEW && has_happened[subject(i)] -> state[i] = WOKEN
        :: state[i] == UNDER_REVIEW && !has_happened[subject(i)] -> state[i] = PARKED; was_parked[i] = true
        :: else
        fi
    };
    i = 0
}

inline take(message)
{
    if
    :: has_arrived[message] -> has_arrived[message] = false; has_happened[message] = true; announce(message)
    :: else
    fi
}

#ifdef MUTATE_KEEP_THE_WATCH
#define needs_watcher false
#else
#define needs_watcher (watcher == NOBODY)
#endif
#ifdef MUTATE_KEEP_THE_TIME
#define needs_timekeeper false
#else
#define needs_timekeeper (is_time_owed && timekeeper == NOBODY)
#endif

inline hand_over()
{
    pick(state[i % THREADS] != AWAKE);
    if
    :: (needs_watcher || needs_timekeeper) && polling == 0 && i < 2 * THREADS -> state[i % THREADS] = WOKEN
    :: else
    fi
}

inline fall_asleep()
{
    state[_pid] = UNDER_REVIEW;
    watcher = (watcher == NOBODY -> _pid : watcher);
    if
    :: has_happened[ALARM] -> is_time_owed = is_time_owed && timekeeper != NOBODY
    :: !has_happened[ALARM] && timekeeper != NOBODY -> is_time_owed = true
    :: !has_happened[ALARM] -> timekeeper = _pid; has_timeout[_pid] = true /* there is none, or its time is later */
    fi
}

inline get_up()
{
    state[_pid] = AWAKE;
#ifndef MUTATE_NO_REPEAT
    if
    :: was_parked[_pid] -> announce(subject(_pid))
    :: else
    fi;
#endif
    was_parked[_pid] = false;
    has_timeout[_pid] = false;
    watcher = (watcher == _pid -> NOBODY : watcher);
    timekeeper = (timekeeper == _pid -> NOBODY : timekeeper)
}

active [THREADS] proctype thread()
{
    polling++;
    do
    :: atomic {
            take(0);
            take(1);
            polling--;
            if
            :: has_happened[subject(_pid)] -> hand_over(); review(); break
            :: else
            fi;
            if
            :: is_due && !has_happened[ALARM] -> has_happened[ALARM] = true; announce(ALARM)
            :: else
            fi;
            fall_asleep();
            review()
        };
        atomic {
            state[_pid] == WOKEN || (watcher == _pid && (has_arrived[0] || has_arrived[1])) ||
                (has_timeout[_pid] && is_due);
            get_up();
            polling++;
            review()
        }
    od
}

active proctype first_sender() { has_arrived[0] = true }
active proctype second_sender() { has_arrived[1] = true }
active proctype clock() { is_due = true }
