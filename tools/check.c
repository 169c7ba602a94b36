/* minimpi-check: an MPI program that tries the way between its first and last rank, and prints a report. */
#include <minimpi/minimpi.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { LARGEST = 4 << 20, REMAPPED = 256 << 10, WINDOW_SIZE = 256 << 10, ROUNDS_MAX = 4096 };
enum { AWAY_MILLISECONDS = 10000, EXIT_USAGE = 2 };

#define SECONDS_PER_CHECK 0.1

/* The first rank and the last, as ranks 0 and 1. */
static MPI_Comm pair;
static int side;
static bool has_failed;

static MPI_Count counter(int which)
{
    MPI_Count value;

    MPIX_Counter_read(which, &value);
    return value;
}

static void *map(void *address, size_t size)
{
    void *memory =
        mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);

    if (memory == MAP_FAILED) {
        perror("minimpi-check: mmap");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    return memory;
}

static void fill(uint64_t *words, size_t size, uint64_t seed)
{
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = seed << 32 | i;
}

static bool holds(const uint64_t *words, size_t size, uint64_t seed)
{
    for (size_t i = 0; i < size / sizeof *words; i++)
        if (words[i] != (seed << 32 | i))
            return false;
    return true;
}

/* ---- The report. A line is begun before its check, so that one which hangs is named. ---- */

static MPI_Count registrations_before;

static void begin(const char *name)
{
    if (side == 0) {
        printf("%-44s", name);
        fflush(stdout);
    }
    registrations_before = counter(MPIX_COUNTER_REGISTRATIONS);
    MPI_Barrier(pair);
}

/* `seconds` are for each of `rounds`, and count on side 0. */
static void end(bool is_right, int rounds, double seconds)
{
    long long own[] = {!is_right, counter(MPIX_COUNTER_REGISTRATIONS) - registrations_before}, both[2][2];

    MPI_Allgather(own, 2, MPI_LONG_LONG, both, 2, MPI_LONG_LONG, pair);
    has_failed |= both[0][0] || both[1][0];
    if (side == 0)
        printf("%-7s%7d%12.2f%9lld + %lld\n", both[0][0] || both[1][0] ? "FAILED" : "ok", rounds, seconds * 1e6,
               both[0][1], both[1][1]);
}

static void describe_ranks(void)
{
    char own[400], both[2][sizeof own], limit[32] = "unlimited", version[MPI_MAX_LIBRARY_VERSION_STRING];
    struct utsname system;
    struct rlimit locked;
    int length;

    uname(&system);
    if (getrlimit(RLIMIT_MEMLOCK, &locked) == 0 && locked.rlim_cur != RLIM_INFINITY)
        snprintf(limit, sizeof limit, "%llu", (unsigned long long)locked.rlim_cur >> 10);
    snprintf(own, sizeof own, "%s, Linux %s %s, %s, ulimit -l %s, %lld KiB registered", system.nodename, system.release,
             system.machine, geteuid() ? "not root" : "root", limit,
             (long long)counter(MPIX_COUNTER_REGISTERED_BYTES) >> 10);
    MPI_Gather(own, sizeof own, MPI_CHAR, both, sizeof own, MPI_CHAR, 0, pair);
    MPI_Get_library_version(version, &length);
    if (side == 0)
        printf("%s\nfirst rank: %s\nlast rank:  %s\n\n%-44s%-7s%7s%12s  %s\n", version, both[0], both[1], "check",
               "result", "rounds", "us each", "registrations");
}

/* Doubles the rounds until they take long enough, on the word of side 0. Returns their number in all. */
static int repeat(void (*round)(void *argument), void *argument, double *seconds)
{
    int total = 0;

    for (int rounds = 1, goes_on = true; goes_on; total += rounds, rounds *= 2) {
        double start = MPI_Wtime();

        for (int i = 0; i < rounds; i++)
            round(argument);
        *seconds = (MPI_Wtime() - start) / rounds;
        goes_on = rounds < 2 || (*seconds * rounds < SECONDS_PER_CHECK && rounds < ROUNDS_MAX);
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, pair);
    }
    return total;
}

/* ---- Messages ---- */

static void pass(void *buffer, size_t size, int from)
{
    if (side == from)
        MPI_Send(buffer, (int)size, MPI_BYTE, !from, 0, pair);
    else
        MPI_Recv(buffer, (int)size, MPI_BYTE, from, 0, pair, MPI_STATUS_IGNORE);
}

struct message {
    uint64_t *words;
    size_t size;
};

/* Only the answer's first word is a new one, which shows that there was an answer. */
static void send_and_answer(void *argument)
{
    struct message *message = argument;

    pass(message->words, message->size, 0);
    message->words[0] += side;
    pass(message->words, sizeof *message->words, 1);
}

static void check_messages(const char *name, size_t size)
{
    struct message message = {map(NULL, size), size};
    double seconds;

    if (side == 0)
        fill(message.words, size, 1);
    begin(name);

    int rounds = repeat(send_and_answer, &message, &seconds);
    message.words[0] -= (uint64_t)rounds;
    end(holds(message.words, size, 1), rounds, seconds);
    munmap(message.words, size);
}

static void check_remapping(void)
{
    enum { ROUNDS = 3 };
    uint64_t *words = NULL;
    bool is_right = true;

    begin("256 KiB in memory that is mapped anew");

    double start = MPI_Wtime();
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        words = map(words, REMAPPED);
        if (side == 0)
            fill(words, REMAPPED, round);
        if (side == 0 && round == ROUNDS)
            mprotect(words, REMAPPED, PROT_READ);
        pass(words, REMAPPED, 0);
        is_right &= holds(words, REMAPPED, round);
    }
    end(is_right, ROUNDS, (MPI_Wtime() - start) / ROUNDS);
    munmap(words, REMAPPED);
}

/* ---- Windows. Side 1 is the target. ---- */

struct access {
    MPI_Win win;
    size_t size;
    uint64_t *out, *in;
    int64_t count;
    bool is_right;
};

static void put_and_get(void *argument)
{
    struct access *access = argument;

    if (side == 1)
        return;
    access->out[0]++;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, access->win);
    MPI_Put(access->out, (int)access->size, MPI_BYTE, 1, 0, (int)access->size, MPI_BYTE, access->win);
    MPI_Win_flush(1, access->win);
    MPI_Get(access->in, (int)access->size, MPI_BYTE, 1, 0, (int)access->size, MPI_BYTE, access->win);
    MPI_Win_unlock(1, access->win);
    access->is_right &= memcmp(access->in, access->out, access->size) == 0;
}

/* Both sides draw from one counter, and each must see it grow. */
static void fetch_and_add(void *argument)
{
    struct access *access = argument;
    const int64_t one = 1;
    int64_t old;

    MPI_Win_lock(MPI_LOCK_SHARED, 1, MPI_MODE_NOCHECK, access->win);
    MPI_Fetch_and_op(&one, &old, MPI_INT64_T, 1, 0, MPI_SUM, access->win);
    MPI_Win_unlock(1, access->win);
    access->is_right &= old >= access->count;
    access->count = old + 1;
}

static void check_window(const char *name, void (*round)(void *argument), size_t size, MPI_Info info)
{
    struct access access = {.size = size, .out = map(NULL, size), .in = map(NULL, size), .is_right = true};
    uint64_t *memory = map(NULL, WINDOW_SIZE);
    double seconds;

    fill(access.out, size, 2);
    begin(name);
    MPI_Win_create(memory, side ? WINDOW_SIZE : 0, 1, info, pair, &access.win);

    int rounds = repeat(round, &access, &seconds);
    MPI_Win_free(&access.win);
    end(access.is_right && (round != fetch_and_add || side == 0 || memory[0] == 2 * (uint64_t)rounds), rounds, seconds);
    munmap(memory, WINDOW_SIZE);
    munmap(access.out, size);
    munmap(access.in, size);
}

static void check_absent_target(void)
{
    static volatile int64_t cell;
    const int64_t one = 1;
    MPI_Win win;

    begin("accumulate to a rank that is outside MPI");
    MPI_Win_create((void *)&cell, sizeof cell, 1, MPI_INFO_NULL, pair, &win);
    if (side == 0)
        usleep(50000);

    double start = MPI_Wtime();
    if (side == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        MPI_Accumulate(&one, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, MPI_SUM, win);
        MPI_Win_unlock(1, win);
    }
    for (int i = 0; side == 1 && !cell && i < AWAY_MILLISECONDS; i++)
        usleep(1000);

    bool has_come = side == 0 || cell == 1;
    double seconds = MPI_Wtime() - start;
    MPI_Win_free(&win);
    end(has_come, 1, seconds);
}

static void check_all(void)
{
    MPI_Info info;

    describe_ranks();
    check_messages("8 bytes and an answer", 8);
    check_messages("32 KiB and an answer", 32 << 10);
    check_messages("4 MiB and an answer", LARGEST);
    check_remapping();
    check_window("lock, put, get and unlock 8 bytes", put_and_get, 8, MPI_INFO_NULL);
    check_window("the same with 256 KiB", put_and_get, WINDOW_SIZE, MPI_INFO_NULL);
    check_window("fetch and add", fetch_and_add, 8, MPI_INFO_NULL);
    MPI_Info_create(&info);
    MPI_Info_set(info, "acc_single_intrinsic", "true");
    check_window("the same with acc_single_intrinsic", fetch_and_add, 8, info);
    MPI_Info_free(&info);
    check_absent_target();
    if (side == 0)
        printf("\n%s\n", has_failed ? "Some checks FAILED." : "All checks passed.");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    static const char usage[] = "Usage: mpiexec -n 2 -hosts ONE,OTHER minimpi-check\n"
                                "Checks the network between the first rank and the last, and prints a report.\n";
    int rank, size;

    if (argc > 1) {
        bool is_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;

        fputs(usage, is_help ? stdout : stderr);
        return is_help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    setenv("MINIMPI_REPORT", "all", false); /* which names the device */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    side = rank > 0;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 || rank == size - 1 ? 0 : MPI_UNDEFINED, rank, &pair);
    if (size == 1)
        fputs(usage, stderr);
    else if (pair != MPI_COMM_NULL)
        check_all();
    if (pair != MPI_COMM_NULL)
        MPI_Comm_free(&pair);
    MPI_Finalize();
    return size == 1 ? EXIT_USAGE : has_failed;
}
