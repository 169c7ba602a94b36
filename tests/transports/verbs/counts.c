/* Usage: counts SENDS WINDOW_MIB, with 3 ranks on Soft-RoCE, without limits on locked memory.
 * What the library asks of the device, as the verbs library, the kernel and the device count it. */
#include "tests/transports/verbs/device.h"

#include <sys/mman.h>
#include <sys/wait.h>

enum { MIB = 1 << 20, LARGE = 4 * MIB, PING_PONGS = 200, PUTS = 1000, REMAPPED = 256 << 10 };

static int rank;

/* Ranks 0 and 1 only. */
static void pass(void *buffer, int size, int from)
{
    if (rank == from)
        MPI_Send(buffer, size, MPI_BYTE, !from, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(buffer, size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The device counts the packets of all ranks, so the others must be quiet. */
static long settled_packets(void)
{
    sleep_milliseconds(100);
    return device_packets();
}

/* Each message is a packet and its acknowledgement. rxm adds credits. Open MPI 4.1 needs as many. */
static void test_ping_pong(void)
{
    long word = 0;

    for (int i = 0; i < 20; i++)
        pass(&word, sizeof word, i % 2);
    CHECK_THAT(pinned_kib() < 8 << 10, "the first peer pins %ld KiB", pinned_kib());

    long before = settled_packets();
    for (int i = 0; i < 2 * PING_PONGS; i++)
        pass(&word, sizeof word, i % 2);

    long packets = settled_packets() - before;
    report("%ld KiB pinned for the first peer; %ld packets for %d ping-pongs", pinned_kib(), packets, PING_PONGS);
    CHECK(rank || (packets >= 2L * PING_PONGS && packets <= 4L * PING_PONGS + PING_PONGS / 8 + RETRIES_MAX));
}

static void test_one_buffer(int sends)
{
    char *buffer = allocate(LARGE);
    long registrations = device_registrations, before = settled_packets();

    for (int i = 0; i < sends; i++) {
        if (rank == 0)
            memset(buffer + (size_t)i * 4099 % LARGE, i + 1, 1);
        pass(buffer, LARGE, 0);
        CHECK_EQUAL(buffer[(size_t)i * 4099 % LARGE], (char)(i + 1));
    }

    long packets = settled_packets() - before;
    pass(buffer, LARGE, 1);
    registrations = device_registrations - registrations;
    report("%d sends of 4 MiB take %ld packets; with one back, %ld registrations", sends, packets, registrations);
    CHECK(registrations >= 1 && registrations <= 2);
    CHECK(rank || (packets >= (long)sends * (LARGE / MTU) && packets <= sends * (LARGE / MTU + 7L) + RETRIES_MAX));
    free(buffer);
}

static char *map(void *address, size_t size)
{
    char *memory =
        mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0), -1, 0);

    CHECK(memory != MAP_FAILED);
    return memory;
}

static void pass_pattern(char *buffer, uint64_t seed)
{
    if (rank == 0)
        fill(buffer, REMAPPED, seed);
    pass(buffer, REMAPPED, 0);
    CHECK_THAT(holds(buffer, REMAPPED, seed), "message %d came from or went to stale pages", (int)seed);
}

static void check_child_sees(const char *buffer, uint64_t seed)
{
    int status;
    pid_t child = fork();

    if (child == 0)
        _exit(!holds(buffer, REMAPPED, seed));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Every way of putting other pages at an address, on both sides. */
static void test_remapping(void)
{
    char *buffer = map(NULL, 4L * REMAPPED);

    pass_pattern(buffer, 1);
    map(buffer, REMAPPED);
    pass_pattern(buffer, 2);
    CHECK(madvise(buffer + REMAPPED / 2, 4096, MADV_DONTNEED) == 0);
    pass_pattern(buffer, 3);
    CHECK(mremap(map(NULL, REMAPPED), REMAPPED, REMAPPED, MREMAP_MAYMOVE | MREMAP_FIXED, buffer) == buffer);
    pass_pattern(buffer, 4);
    check_child_sees(buffer, 4);
    pass_pattern(buffer, 5);
    CHECK(munmap(buffer, 4L * REMAPPED) == 0);
    pass_pattern(map(buffer, 4L * REMAPPED), 6);

    /* Sending a part of a mapping must not keep the whole from growing, and what is freed must not stay pinned. */
    long pinned = pinned_kib();
    buffer = mremap(buffer, 4L * REMAPPED, 64L * REMAPPED, MREMAP_MAYMOVE);
    CHECK(buffer != MAP_FAILED && munmap(buffer, 64L * REMAPPED) == 0);
    while (pinned_kib() >= pinned)
        sleep_milliseconds(10);
}

static void test_read_only(void)
{
    char *buffer = map(NULL, REMAPPED);

    if (rank == 0) {
        fill(buffer, REMAPPED, 7);
        CHECK(mprotect(buffer, REMAPPED, PROT_READ) == 0);
    }
    pass(buffer, REMAPPED, 0);
    CHECK(holds(buffer, REMAPPED, 7) && munmap(buffer, REMAPPED) == 0);
}

static void put_and_flush(MPI_Win win, long value, MPI_Aint place)
{
    MPI_Put(&value, 1, MPI_LONG, 0, place, 1, MPI_LONG, win);
    MPI_Win_flush(0, win);
}

/* Rank 0 is outside MPI until the last put of each origin shows. */
static void test_window(size_t size, pid_t engine)
{
    volatile long *cells = (void *)map(NULL, size);
    MPI_Aint last = (MPI_Aint)(size / sizeof(long)) - 1;
    MPI_Win win;

    MPI_Win_create((void *)cells, rank ? 0 : (MPI_Aint)size, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &win);

    long registrations = device_large_registrations, counted = counter(MPIX_COUNTER_REGISTRATIONS);
    MPI_Barrier(MPI_COMM_WORLD); /* the first put makes rank 0's engine register, so it must come after the count */
    if (rank > 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
        put_and_flush(win, 1, rank);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank ||
          (device_large_registrations == registrations + 1 && counter(MPIX_COUNTER_REGISTRATIONS) == counted + 1));
    sleep_milliseconds(rank ? 600 : 300);

    long wakes = sleeps_of(engine);
    for (long i = 1; rank == 1 && i <= PUTS; i++)
        put_and_flush(win, i, last);
    if (rank > 0)
        MPI_Win_unlock(0, win);
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
        put_and_flush(win, 1, 0);
        MPI_Win_unlock(0, win);
    }
    while (rank == 0 && !cells[0])
        sleep_milliseconds(10);
    wakes = sleeps_of(engine) - wakes;
    report("a window of %zu MiB takes 1 registration; %d puts with flushes wake its engine %ld times", size / MIB, PUTS,
           wakes);
    CHECK(rank || (cells[last] == PUTS && wakes < 10));
    /* Nobody sends to rank 0 before it has counted. */
    MPI_Bcast(&wakes, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    MPI_Win_free(&win);
    munmap((void *)cells, size);
}

/* Beside a device nothing listens on TCP, and the guest has no listener of its own. */
static void test_no_listener(void)
{
    static const char *const tables[] = {"/proc/net/tcp", "/proc/net/tcp6"};
    char line[256], state[3];

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        FILE *table = fopen(tables[i], "r");

        CHECK(table);
        while (fgets(line, sizeof line, table))
            CHECK_THAT(sscanf(line, "%*s %*s %*s %2s", state) == 1 && strcmp(state, "0A") != 0, "a listener: %s", line);
        fclose(table);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(argc == 3);
    rank = rank_in(MPI_COMM_WORLD);

    pid_t engine = newest_thread();
    if (rank < 2) {
        test_ping_pong();
        test_one_buffer((int)strtol(argv[1], NULL, 10));
        test_remapping();
        test_read_only();
        test_no_listener();
    }
    /* Rank 2 is silent until here. */
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, MPI_COMM_WORLD);
    test_window(strtoul(argv[2], NULL, 10) * MIB, engine);
    return MPI_Finalize();
}
