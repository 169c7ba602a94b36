/* Rows that show growth: rank 0's CPU time for one operation among ten times the usual number, divided by that among
 * the usual number. Linear work gives 1 and quadratic work 10. */
#include "bench.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FACTOR = 10, ROUNDS = 3, USUAL = 2000, USUAL_THREADS = 100, MOST = FACTOR * USUAL, STACK_SIZE = 256 * KIB };
enum { TAG_READY = MOST, TAG_ANSWER };

/* The numbers below the present count, in a random order that all ranks share. */
static int order[MOST];

static void shuffle(int count)
{
    uint64_t state = 1;

    for (int i = 0; i < count; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;

        int other = (int)((state >> 33) % (uint64_t)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
}

static double cpu_time(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

static double time_of(const struct row *row, int count, int repeats)
{
    double total = 0;

    shuffle(count);
    for (int i = 0; i < repeats; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        total += row->among(count);
    }
    return total;
}

double growth_of(const struct row *row)
{
    int usual = row->flags & ROW_THREADED ? USUAL_THREADS : USUAL;
    double ratios[ROUNDS];
    size_t rounds = quick ? 1 : ROUNDS;

    time_of(row, usual, 1);
    for (size_t i = 0; i < rounds; i++) {
        double small = time_of(row, usual, FACTOR), large = time_of(row, FACTOR * usual, 1);

        ratios[i] = small > 0 ? large / small : 0;
    }
    return median(ratios, rounds);
}

static void send_number(int number, int dest, int tag)
{
    MPI_Send(&number, 1, MPI_INT, dest, tag, MPI_COMM_WORLD);
}

static int receive_number(int source, int tag)
{
    int number;

    MPI_Recv(&number, 1, MPI_INT, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return number;
}

/* Rank 0 has a message with each tag waiting when it calls `take` for them. */
static double take_messages(int count, void (*take)(int step, MPI_Comm idle))
{
    static MPI_Request requests[MOST];
    static int numbers[MOST];
    MPI_Comm idle;

    MPI_Comm_dup(MPI_COMM_WORLD, &idle);
    for (int tag = 0; rank == 1 && tag < count; tag++) {
        numbers[tag] = tag;
        MPI_Isend(&numbers[tag], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[tag]);
    }
    if (rank == 0)
        MPI_Probe(1, count - 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    double start = cpu_time();
    for (int step = 0; rank == 0 && step < count; step++)
        take(step, idle);
    double time = cpu_time() - start;

    if (rank == 1)
        for (int tag = 0; tag < count; tag++)
            MPI_Wait(&requests[tag], MPI_STATUS_IGNORE);
    MPI_Comm_free(&idle);
    return time;
}

static void receive_from_any(int step, MPI_Comm idle)
{
    (void)idle;
    require(receive_number(MPI_ANY_SOURCE, order[step]) == order[step], "wrong data arrived");
}

static void probe_both(int step, MPI_Comm idle)
{
    MPI_Status status;
    int is_found;

    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, idle, &is_found, MPI_STATUS_IGNORE);
    require(!is_found, "a probe found a message on an idle communicator");
    MPI_Probe(MPI_ANY_SOURCE, order[step], MPI_COMM_WORLD, &status);
    require(receive_number(status.MPI_SOURCE, status.MPI_TAG) == order[step], "wrong data arrived");
}

static double wildcard_receives(int count)
{
    return take_messages(count, receive_from_any);
}

static double wildcard_probes(int count)
{
    return take_messages(count, probe_both);
}

static double attributes(int count)
{
    static int keys[MOST];
    double start = cpu_time();
    MPI_Comm comm, copy;

    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    for (int i = 0; i < count; i++) {
        MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keys[i], NULL);
        MPI_Comm_set_attr(comm, keys[i], &keys[i]);
    }
    MPI_Comm_dup(comm, &copy);
    for (int step = 0; step < count; step++) {
        int *key = &keys[order[step]], *value, is_set;

        MPI_Comm_get_attr(copy, *key, &value, &is_set);
        require(is_set && value == key, "an attribute has a wrong value");
        MPI_Comm_delete_attr(copy, *key);
    }
    MPI_Comm_free(&copy);
    MPI_Comm_free(&comm);
    for (int i = 0; i < count; i++)
        MPI_Comm_free_keyval(&keys[i]);
    return cpu_time() - start;
}

static double info_keys(int count)
{
    char key[MPI_MAX_INFO_KEY + 1], value[16];
    double start = cpu_time();
    MPI_Info info, copy;
    int is_set, left;

    MPI_Info_create(&info);
    for (int i = 0; i < count; i++) {
        snprintf(key, sizeof key, "%d", i);
        MPI_Info_set(info, key, key);
    }
    MPI_Info_dup(info, &copy);
    for (int step = 0; step < count; step++) {
        MPI_Info_get_nthkey(copy, order[step] % (count - step), key);
        MPI_Info_get(info, key, sizeof value - 1, value, &is_set);
        require(is_set && strcmp(key, value) == 0, "an info key has a wrong value");
        MPI_Info_delete(copy, key);
    }
    MPI_Info_get_nkeys(copy, &left);
    require(left == 0, "info keys are left");
    MPI_Info_free(&copy);
    MPI_Info_free(&info);
    return cpu_time() - start;
}

/* Rank 1 reads every hundredth region. That is not timed, since rank 0 spins meanwhile. */
static void check_regions(MPI_Win window, MPI_Aint base, int count)
{
    MPI_Bcast(&base, 1, MPI_AINT, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 1 && i < count; i += 100) {
        uint64_t value;

        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        MPI_Get(&value, 1, MPI_UINT64_T, 0, base + (MPI_Aint)(2 * sizeof value) * i, 1, MPI_UINT64_T, window);
        MPI_Win_unlock(0, window);
        check_words(&value, sizeof value, 2 * (uint64_t)i);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static double attachments(int count)
{
    static uint64_t regions[MOST][2];
    MPI_Win window;
    MPI_Aint base;

    write_words(regions[0], sizeof regions, 0);
    MPI_Get_address(regions, &base);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);

    double start = cpu_time();
    for (int step = 0; rank == 0 && step < count; step++)
        MPI_Win_attach(window, regions[order[step]], sizeof **regions);
    double time = cpu_time() - start;

    check_regions(window, base, count);
    start = cpu_time();
    for (int step = 0; rank == 0 && step < count; step++)
        MPI_Win_detach(window, regions[order[step]]);
    time += cpu_time() - start;
    MPI_Win_free(&window);
    return time;
}

#if MPI_VERSION >= 4
static double sessions(int count)
{
    static MPI_Session handles[MOST];
    static MPI_Group groups[MOST];
    double start = cpu_time();

    for (int i = 0; i < count; i++) {
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &handles[i]);
        MPI_Group_from_session_pset(handles[i], "mpi://WORLD", &groups[i]);
    }
    for (int step = 0; step < count; step++) {
        int size;

        MPI_Group_size(groups[order[step]], &size);
        require(size == rank_count, "a session's group has a wrong size");
        MPI_Group_free(&groups[order[step]]);
        MPI_Session_finalize(&handles[order[step]]);
    }
    return cpu_time() - start;
}
#else
static double sessions(int count)
{
    (void)count;
    fail("the library has no sessions");
}
#endif

static atomic_int started_threads;

static void *answer(void *argument)
{
    int tag = *(const int *)argument;

    started_threads++;
    send_number(receive_number(1, tag), 1, TAG_ANSWER);
    return NULL;
}

static void run_threads(int count)
{
    static pthread_t threads[FACTOR * USUAL_THREADS];
    static int tags[FACTOR * USUAL_THREADS];
    pthread_attr_t settings;

    started_threads = 0;
    pthread_attr_init(&settings);
    pthread_attr_setstacksize(&settings, STACK_SIZE);
    for (int i = 0; i < count; i++) {
        tags[i] = i;
        require(pthread_create(&threads[i], &settings, answer, &tags[i]) == 0, "cannot start a thread");
    }
    pthread_attr_destroy(&settings);
    while (started_threads < count)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    send_number(0, 1, TAG_READY);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Each of rank 0's threads waits for a tag of its own. Rank 1 sends `burst` messages before it takes their answers. */
static double wake_threads(int count, int burst)
{
    double start = cpu_time();

    if (rank == 0)
        run_threads(count);
    if (rank == 1)
        receive_number(0, TAG_READY);
    for (int first = 0; rank == 1 && first < count; first += burst) {
        long missing = 0;

        for (int step = first; step < first + burst; step++) {
            send_number(order[step], 0, order[step]);
            missing += order[step];
        }
        for (int i = 0; i < burst; i++)
            missing -= receive_number(0, TAG_ANSWER);
        require(missing == 0, "a wrong thread answered");
    }
    return cpu_time() - start;
}

static double threads_in_turn(int count)
{
    return wake_threads(count, 1);
}

static double threads_at_once(int count)
{
    return wake_threads(count, count);
}

#define ROW(name, description, work, flags)                                                                            \
    {                                                                                                                  \
        "tenfold-" name, description, {0}, ROW_OWN_JOB | (flags), .unit = "times", .among = (work)                     \
    }

const struct row tenfold_rows[] = {
    ROW("receives", "a wildcard receive among 20,000 messages, against 2,000", wildcard_receives, 0),
    ROW("probes", "the same with wildcard probes, here and on an idle communicator", wildcard_probes, 0),
    ROW("attributes", "an attribute among 20,000, against 2,000", attributes, 0),
    ROW("info", "an info key among 20,000, against 2,000", info_keys, 0),
    ROW("attach", "Win_attach and Win_detach among 20,000 regions, against 2,000", attachments, 0),
    ROW("sessions", "a session among 20,000, against 2,000", sessions, 0),
    ROW("threads", "a thread among 1,000 that wait and are woken in turn, against 100", threads_in_turn, ROW_THREADED),
    ROW("herd", "the same, woken all at once", threads_at_once, ROW_THREADED),
    {0},
};
