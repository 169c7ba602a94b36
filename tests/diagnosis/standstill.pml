/* The verdict of progress/wait_table.c: it is never given while a process can still stir.
 *
 * Processes send frames to each other at random, wait, and post their counts. Posts are never withdrawn here, and the
 * judge reads them one at a time, so the verdict rests on the counts alone. Each MUTATE_ macro weakens the test. */
#define PROCESSES 3
#define AT(from, to) ((from) * PROCESSES + (to))

byte frames_left = 3;
byte in_flight[PROCESSES], posted_sent[PROCESSES * PROCESSES], posted_taken[PROCESSES];
bool is_waiting[PROCESSES], has_posted[PROCESSES];

inline send(to) { frames_left--; sent[to]++; in_flight[to]++ }

active[PROCESSES] proctype process()
{
    byte sent[PROCESSES], taken, i;

end: do
    :: atomic { !is_waiting[_pid] && frames_left > 0 ->
            if
            :: send((_pid + 1) % PROCESSES)
            :: send((_pid + 2) % PROCESSES)
            fi }
    :: atomic { in_flight[_pid] > 0 -> in_flight[_pid]--; taken++; is_waiting[_pid] = false }
    :: d_step { !is_waiting[_pid] ->
            is_waiting[_pid] = true;
            has_posted[_pid] = true;
            posted_taken[_pid] = taken;
            for (i : 0 .. PROCESSES - 1) { posted_sent[AT(_pid, i)] = sent[i] }
            i = 0 }
    od
}

active proctype judge()
{
    short owed[PROCESSES];
    byte reading, i;

    do
    :: d_step { reading < PROCESSES && has_posted[reading] ->
            for (i : 0 .. PROCESSES - 1) { owed[i] = owed[i] + posted_sent[AT(reading, i)] }
            owed[reading] = owed[reading] - posted_taken[reading];
            reading++ }
    :: reading == PROCESSES -> break
    od;
    if
#if defined(MUTATE_NO_COUNTS)
    :: true ->
#elif defined(MUTATE_ONLY_TOTALS)
    :: owed[0] + owed[1] + owed[2] == 0 ->
#else
    :: owed[0] == 0 && owed[1] == 0 && owed[2] == 0 ->
#endif
        assert(is_waiting[0] && is_waiting[1] && is_waiting[2] && in_flight[0] + in_flight[1] + in_flight[2] == 0)
    :: else
    fi
}
