/* Sleeping and waking between two processes: transports/shm/{ring,watching,doorbell}.c and progress/{loop,engine}.c.
 *
 * A sender writes FRAMES frames to a ring and sleeps when it is full. The receiver's application takes them, may start
 * to watch the ring, sleeps when there is nothing, and may leave MPI for good; then its engine must stand in. A lost
 * wake-up leaves the sender or the application blocked, which is an invalid end state.
 *
 * The two stores that the fast path does not fence, a slot's turn and the count of consumed frames, wait in store
 * buffers: later loads overtake them until a fence, or until they drain by themselves. That takes less than the time
 * of settling.
 * Each MUTATE_ macro takes out one precaution. */
#define FRAMES 4
#define SLOTS 2

byte sent, published;    /* as the sender sees it, and as others do */
byte received, consumed; /* likewise for the receiver */
byte reclaimed, woken_at;
bool is_watched, wants_room, doorbell, is_armed, lock, urgent;
bool is_asleep[2], doorbell_socket[2];
#define SENDER 0
#define RECEIVER 1

bool is_settling;

/* Time passes. */
inline settle() { atomic { published = sent; consumed = received } }

inline wake(who)
{
    if
    :: atomic { is_asleep[who] -> is_asleep[who] = false }; doorbell_socket[who] = true
    :: else
    fi
}

inline disarm(who) { is_asleep[who] = false; doorbell_socket[who] = false }

active proctype store_buffers()
{
end: do
    :: atomic { published < sent -> published++ }
    :: atomic { consumed < received -> consumed++ }
    od
}

inline wake_engine()
{
    published = sent;
    if
    :: sent != reclaimed && woken_at != reclaimed + 1 ->
#ifndef MUTATE_NO_ENGINE_WAKE
        urgent = true;
#endif
        woken_at = reclaimed + 1
    :: else
    fi
}

active proctype sender()
{
    bool has_changed, is_room_settling;

    do
    :: sent == FRAMES -> break
    :: sent < FRAMES && sent - reclaimed < SLOTS ->
        sent++;
        if
        :: !is_watched -> atomic { published = sent; doorbell = true }; wake(RECEIVER)
        :: else
        fi
    :: sent < FRAMES && sent - reclaimed == SLOTS ->
        reclaimed = consumed;
        if
        :: sent - reclaimed == SLOTS ->
            wake_engine();
            is_asleep[SENDER] = true;
            atomic { has_changed = !wants_room; wants_room = true };
            reclaimed = consumed;
            if
            :: sent - reclaimed < SLOTS || doorbell_socket[SENDER]
#ifndef MUTATE_NO_TIMER_FOR_ROOM
            :: has_changed || is_room_settling -> settle(); has_changed = false; is_room_settling = false
#endif
            fi;
            atomic { is_room_settling = is_room_settling || has_changed; has_changed = false };
            disarm(SENDER)
        :: else
        fi
    od
}

inline wake_if_room_is_wanted()
{
    if
    :: wants_room -> atomic { consumed = received; wants_room = false }; wake(SENDER)
    :: else
    fi
}

inline poll()
{
    has_frames = false;
    if
    :: atomic { doorbell -> doorbell = false; consumed = received; must_look = true }
    :: else -> must_look = is_watched || is_settling
    fi;
    do
    :: must_look && received < published -> received++; has_frames = true
    :: else -> break
    od;
    must_look = false;
    if
    :: has_frames ->
        wake_if_room_is_wanted();
        if
        :: !is_watched && !is_armed -> is_watched = true; is_settling = false
        :: true
        fi
    :: else
    fi
}

inline acquire() { atomic { !lock -> lock = true } }

/* Whoever releases the lock wakes a sleeper whose wait is over. */
inline release() { atomic { doorbell_socket[RECEIVER] = doorbell_socket[RECEIVER] || (is_armed && received == FRAMES); lock = false } }

inline unwatch()
{
    if
    :: is_watched -> is_watched = false; is_settling = true; has_settled = false
    :: else
    fi;
    if
    :: is_settling && received < published -> doorbell = true
    :: else
    fi;
    is_settling = is_settling && !has_settled
}

active proctype application()
{
    bool has_frames, must_look, may_sleep, has_settled;

    acquire();
    do
    :: break /* out of MPI, whatever is still to come */
    :: received < FRAMES ->
        poll();
        if
        :: !has_frames ->
            is_armed = true;
            unwatch();
#ifdef MUTATE_LOOK_BEFORE_ARMING
            may_sleep = !doorbell;
            is_asleep[RECEIVER] = true;
#else
            atomic { consumed = received; is_asleep[RECEIVER] = true };
            may_sleep = !doorbell;
#endif
            if
            :: may_sleep ->
                release();
                if
                :: doorbell_socket[RECEIVER]
#ifndef MUTATE_NO_TIMER_FOR_FRAMES
                :: is_settling -> settle(); has_settled = true
#endif
                fi;
                acquire()
            :: else
            fi;
            is_armed = false;
            disarm(RECEIVER)
        :: else
        fi
    od;
    release()
}

active proctype engine()
{
    bool has_frames, must_look;

end: do
    :: atomic { urgent -> urgent = false };
        acquire();
        do
        :: poll();
            if
            :: !has_frames -> break
            :: else
            fi
        od;
        release()
    od
}
