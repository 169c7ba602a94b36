/* Counts what the collectives do on a machine of two packages, by messages and in an arena, and prints the rows of
 * docs/collectives.md. It checks the counts of the arena against their lower bounds.
 *
 * The library runs as it is, with its calls for sending, receiving, writing and reading wrapped by the linker. */
#include "lib/coll/arena.h"
#include "progress/locality.h"

#undef COUNT_OF
#undef SANITIZED
#include "tests/harness/check.h"

enum { RANKS_MAX = 256, STEPS_MAX = 256, IN_FLIGHT_MAX = 128, IN_FIRST_LINE = 40, UNWRITTEN = 0xa5, MIB = 1 << 20 };

struct counts {
    long steps, bytes, lines;
};

/* The steps that lie behind what a rank has sent or written, in shared memory. */
struct history {
    uint16_t of_write[STEPS_MAX];
    uint16_t of_send[RANKS_MAX][IN_FLIGHT_MAX];
};

static struct history *histories;
static int rank, size;

static struct tally {
    bool is_on;
    struct counts counts;
    int sent[RANKS_MAX], posted[RANKS_MAX], received[RANKS_MAX];
    uint64_t slot_seen[RANKS_MAX]; /* one more than the step */
    unsigned char *room;
    size_t room_size;
} tally;

static bool is_across(int other)
{
    return locality_of(&own_job->peers[other]).holders[0] != locality_of(own_peer).holders[0];
}

static long lines_of(size_t start, size_t end)
{
    return start < end ? (long)((end + CACHE_LINE - 1) / CACHE_LINE - start / CACHE_LINE) : 0;
}

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name

WRAPPED(step_send);
WRAPPED(step_receive);
WRAPPED(step_receive_and_wait);
WRAPPED(schedule_wait);
WRAPPED(arena_reserve);
WRAPPED(arena_publish);
WRAPPED(arena_write);
WRAPPED(arena_find_part);

void __wrap_step_send(struct schedule *schedule, int target, const struct cursor *data)
{
    size_t bytes = cursor_remaining(data);

    if (tally.is_on) {
        CHECK(tally.sent[target] < IN_FLIGHT_MAX);
        histories[rank].of_send[target][tally.sent[target]++] = (uint16_t)tally.counts.steps;
        tally.counts.bytes += 2 * (long)bytes;
        tally.counts.lines += is_across(target) ? 1 + (bytes > IN_FIRST_LINE ? lines_of(0, bytes) : 0) : 0;
    }
    __real_step_send(schedule, target, data);
}

void __wrap_step_receive(struct schedule *schedule, int source, const struct cursor *data)
{
    tally.posted[source]++;
    __real_step_receive(schedule, source, data);
}

void __wrap_schedule_wait(struct schedule *schedule)
{
    __real_schedule_wait(schedule);
    for (int source = 0; tally.is_on && source < size; source++)
        for (int *next = &tally.received[source]; *next < tally.posted[source]; ++*next)
            tally.counts.steps = MAX(tally.counts.steps, histories[source].of_send[rank][*next] + 1);
}

void __wrap_step_receive_and_wait(struct schedule *schedule, int source, const struct cursor *data)
{
    __wrap_step_receive(schedule, source, data);
    __wrap_schedule_wait(schedule);
}

static void note_write(uint64_t step, size_t bytes)
{
    if (!tally.is_on)
        return;
    CHECK(step < STEPS_MAX);
    histories[rank].of_write[step] = (uint16_t)tally.counts.steps;
    tally.counts.bytes += (long)bytes;
}

char *__wrap_arena_reserve(struct arena *arena, uint64_t step, size_t bytes)
{
    tally.room = memset(__real_arena_reserve(arena, step, bytes), UNWRITTEN, bytes);
    tally.room_size = bytes;
    return (char *)tally.room;
}

/* All data is zeros. */
void __wrap_arena_publish(struct arena *arena, uint64_t step)
{
    size_t written = 0;

    for (size_t index = 0; index < tally.room_size; index += sizeof(double))
        written += tally.room[index] == UNWRITTEN ? 0 : sizeof(double);
    note_write(step, written);
    __real_arena_publish(arena, step);
}

void __wrap_arena_write(struct arena *arena, uint64_t step, const struct cursor *data)
{
    note_write(step, cursor_remaining(data));
    __real_arena_write(arena, step, data);
}

char *__wrap_arena_find_part(struct arena *arena, int writer, uint64_t step, size_t bytes, size_t start, size_t end)
{
    char *part = __real_arena_find_part(arena, writer, step, bytes, start, end);

    if (!tally.is_on)
        return part;
    tally.counts.steps = MAX(tally.counts.steps, histories[writer].of_write[step] + (writer != rank));
    tally.counts.bytes += (long)(end - start);
    if (is_across(writer))
        tally.counts.lines +=
            (tally.slot_seen[writer] != step + 1) + (bytes > ARENA_IN_SLOT ? lines_of(start, end) : 0);
    tally.slot_seen[writer] = step + 1;
    return part;
}

static void call(enum collective kind, int bytes)
{
    static double in[MIB / sizeof(double)], out[MIB / sizeof(double)];
    int count = bytes / (int)sizeof(double);

    if (kind == COLLECTIVE_BARRIER)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (kind == COLLECTIVE_BCAST)
        MPI_Bcast(out, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    else if (kind == COLLECTIVE_REDUCE)
        MPI_Reduce(in, out, count, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    else if (kind == COLLECTIVE_ALLREDUCE)
        MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    else if (kind == COLLECTIVE_ALLGATHER)
        MPI_Allgather(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, MPI_COMM_WORLD);
    else
        MPI_Alltoall(in, count, MPI_DOUBLE, out, count, MPI_DOUBLE, MPI_COMM_WORLD);
}

/* A communicator with members of another job knows no levels, and uses messages. */
static struct counts count(enum collective kind, int bytes, bool by_messages)
{
    struct group *group = comm_lookup(MPI_COMM_WORLD)->group;
    struct counts all;

    tally = (struct tally){.is_on = true};
    group->has_foreign = by_messages;
    call(kind, bytes);
    group->has_foreign = tally.is_on = false;
    MPI_Allreduce(&tally.counts.steps, &all.steps, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(&tally.counts.bytes, &all.bytes, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(&tally.counts.lines, &all.lines, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

/* For two packages of half the ranks each, and a rank that reads at most 16 others in a step. */
static struct counts lower_bounds(enum collective kind, long bytes)
{
    long steps = size <= 16 ? 1 : 2, ranks = size, half = size / 2, lines = lines_of(0, (size_t)MAX(bytes, 1));

    if (kind == COLLECTIVE_BCAST)
        return (struct counts){1, ranks * bytes, lines};
    if (kind == COLLECTIVE_REDUCE)
        return (struct counts){steps, 2 * (ranks - 1) * bytes, lines};
    if (kind == COLLECTIVE_ALLGATHER)
        return (struct counts){steps, ranks * ranks * bytes, 2 * lines_of(0, (size_t)(half * bytes))};
    if (kind == COLLECTIVE_ALLTOALL)
        return (struct counts){steps, 2 * ranks * (ranks - 1) * bytes, 2 * lines_of(0, (size_t)(half * half * bytes))};
    return (struct counts){steps, (3 * ranks - 2) * bytes, 2 * lines};
}

static void print_bytes(long bytes, const char *after)
{
    if (bytes >= MIB)
        printf("%.*fM%s", bytes < 10L * MIB, (double)bytes / MIB, after);
    else if (bytes >= 10 << 10)
        printf("%ldK%s", bytes >> 10, after);
    else
        printf("%ld%s", bytes, after);
}

static void check_row(const char *name, enum collective kind, int bytes)
{
    struct counts flat = count(kind, bytes, true), own = count(kind, bytes, false), bound = lower_bounds(kind, bytes);

    if (rank != 0)
        return;
    printf("| %s | %d | %ld / %ld / %ld | ", name, size, flat.steps, own.steps, bound.steps);
    print_bytes(flat.bytes, " / ");
    print_bytes(own.bytes, " / ");
    print_bytes(bound.bytes, " | ");
    printf("%ld / %ld / %ld |\n", flat.lines, own.lines, bound.lines);
    CHECK(own.steps >= 1 && own.bytes >= bound.bytes && own.lines >= bound.lines);
    /* Small messages have at most three levels. A rank may read a slot or two from across, and a part may straddle a
     * line. */
    CHECK(bytes > (int)sizeof(double) || own.steps < 2L * 3);
    CHECK(own.lines <= bound.lines + bound.lines / 10 + 4L * size || (size <= 16 && own.steps == 1));
}

int main(int argc, char **argv)
{
    MPI_Win window;
    MPI_Aint window_size;
    int unit;

    MPI_Init(&argc, &argv);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    CHECK(size <= RANKS_MAX && size % 2 == 0);
    MPI_Win_allocate_shared(sizeof *histories, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &histories, &window);
    MPI_Win_shared_query(window, 0, &window_size, &unit, &histories);
    localities_find();
    while (!comm_lookup(MPI_COMM_WORLD)->arena)
        MPI_Barrier(MPI_COMM_WORLD);
    check_row("Barrier", COLLECTIVE_BARRIER, 0);
    check_row("Bcast, 8 B", COLLECTIVE_BCAST, 8);
    check_row("Bcast, 1 MiB", COLLECTIVE_BCAST, MIB);
    check_row("Reduce, 8 B", COLLECTIVE_REDUCE, 8);
    check_row("Reduce, 1 MiB", COLLECTIVE_REDUCE, MIB);
    check_row("Allreduce, 8 B", COLLECTIVE_ALLREDUCE, 8);
    check_row("Allreduce, 1 MiB", COLLECTIVE_ALLREDUCE, MIB);
    check_row("Allgather, 8 B", COLLECTIVE_ALLGATHER, 8);
    check_row("Allgather, 4 KiB", COLLECTIVE_ALLGATHER, 4096);
    check_row("Alltoall, 8 B", COLLECTIVE_ALLTOALL, 8);
    check_row("Alltoall, 4 KiB", COLLECTIVE_ALLTOALL, 4096);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
