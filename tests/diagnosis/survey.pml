/* The verdict of lib/diagnosis/survey.c, between nodes: it is never given while a process can still stir.
 *
 * As in standstill.pml, processes send at random and post whenever they wait, and the posts are read one at a time,
 * however old. But a post has only a balance. The weights here are so far apart that no few frames cancel out, as is all
 * but certain of random ones. A process may also have a copy under way, which ends with no frame. */
#define PROCESSES 3

#if defined(MUTATE_EQUAL_WEIGHTS)
#define WEIGHT(rank) 1
#else
#define WEIGHT(rank) (1 << 3 * (rank))
#endif

byte frames_left = 3, copies_left = 1;
byte in_flight[PROCESSES];
short posted_balance[PROCESSES];
bool is_waiting[PROCESSES], has_posted[PROCESSES], has_copy[PROCESSES];

inline send(to) { frames_left--; balance = balance + WEIGHT(to); in_flight[to]++ }

active[PROCESSES] proctype process()
{
    short balance;

end: do
    :: atomic { !is_waiting[_pid] && frames_left > 0 ->
            if
            :: send((_pid + 1) % PROCESSES)
            :: send((_pid + 2) % PROCESSES)
            fi }
    :: atomic { !is_waiting[_pid] && copies_left > 0 -> copies_left--; has_copy[_pid] = true }
    :: atomic { has_copy[_pid] -> has_copy[_pid] = false; is_waiting[_pid] = false }
    :: atomic { in_flight[_pid] > 0 -> in_flight[_pid]--; balance = balance - WEIGHT(_pid); is_waiting[_pid] = false }
#if defined(MUTATE_NO_DOUBT_OF_COPIES)
    :: atomic { !is_waiting[_pid] ->
#else
    :: atomic { !is_waiting[_pid] && !has_copy[_pid] ->
#endif
            is_waiting[_pid] = true;
            has_posted[_pid] = true;
            posted_balance[_pid] = balance }
    od
}

active proctype asker()
{
    short sum;
    byte reading;

    do
    :: d_step { reading < PROCESSES && has_posted[reading] -> sum = sum + posted_balance[reading]; reading++ }
    :: reading == PROCESSES -> break
    od;
    if
    :: sum == 0 ->
        assert(is_waiting[0] && is_waiting[1] && is_waiting[2] && in_flight[0] + in_flight[1] + in_flight[2] == 0)
    :: else
    fi
}
