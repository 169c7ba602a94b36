/* 3 ranks, over a network whose device works alone. Once a target is known, puts, gets and all kinds of lock finish
 * while it is stopped, and they overlap. Such locks exclude each other and those of the target. */
#include "tests/harness/check.h"

#include <signal.h>
#include <unistd.h>

enum { TARGET = 0, COUNT = 300, LARGE = 100 << 10 };

struct memory {
    long counter, cells[COUNT];
    char bytes[LARGE];
};

static struct memory memory;

static void write_and_read(MPI_Win win, long seed)
{
    static struct memory out, in;
    MPI_Request requests[COUNT];

    fill(&out, sizeof out, (uint64_t)seed);
    for (int i = 0; i < COUNT; i++)
        MPI_Rput(&out.cells[i], 1, MPI_LONG, TARGET, 1 + i, 1, MPI_LONG, win, &requests[i]);
    MPI_Put(out.bytes, LARGE, MPI_BYTE, TARGET, 1 + COUNT, LARGE, MPI_BYTE, win);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    MPI_Win_flush(TARGET, win);
    for (int i = 0; i < COUNT; i++)
        MPI_Rget(&in.cells[i], 1, MPI_LONG, TARGET, 1 + i, 1, MPI_LONG, win, &requests[i]);
    MPI_Get(in.bytes, LARGE, MPI_BYTE, TARGET, 1 + COUNT, LARGE, MPI_BYTE, win);
    MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
    CHECK(memcmp(in.cells, out.cells, sizeof in.cells) == 0);
    MPI_Win_flush_all(win);
    CHECK(memcmp(in.bytes, out.bytes, LARGE) == 0);
}

static void increment(MPI_Win win, int type)
{
    long count;

    if (type)
        MPI_Win_lock(type, TARGET, 0, win);
    else
        MPI_Win_lock_all(0, win);
    MPI_Get(&count, 1, MPI_LONG, TARGET, 0, 1, MPI_LONG, win);
    MPI_Win_flush(TARGET, win);
    count++;
    MPI_Put(&count, 1, MPI_LONG, TARGET, 0, 1, MPI_LONG, win);
    if (type)
        MPI_Win_unlock(TARGET, win);
    else
        MPI_Win_unlock_all(win);
}

static void stop(pid_t process)
{
    char path[32], state = '?';

    snprintf(path, sizeof path, "/proc/%d/stat", process);
    for (CHECK(kill(process, SIGSTOP) == 0); state != 'T'; sleep_milliseconds(1)) {
        FILE *file = fopen(path, "r");

        CHECK(file && fscanf(file, "%*s %*s %c", &state) == 1);
        fclose(file);
    }
}

/* The first lock of a kind may need the target, to give out a slot and a key, or to have the keeper lend or recall. */
static void use_while_stopped(MPI_Win win, int type, pid_t process)
{
    increment(win, type);
    stop(process);
    increment(win, type);
    MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win);
    write_and_read(win, type);
    MPI_Win_unlock(TARGET, win);
    CHECK(kill(process, SIGCONT) == 0);
}

int main(void)
{
    enum { RACES = 30 };
    int process = getpid();
    MPI_Win win;

    MPI_Init(NULL, NULL);

    int rank = rank_in(MPI_COMM_WORLD);
    MPI_Bcast(&process, 1, MPI_INT, TARGET, MPI_COMM_WORLD);
    MPI_Win_create(&memory, sizeof memory, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank == 1) {
        use_while_stopped(win, 0, process);
        use_while_stopped(win, MPI_LOCK_SHARED, process);
        use_while_stopped(win, MPI_LOCK_EXCLUSIVE, process);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < RACES; i++)
        increment(win, MPI_LOCK_EXCLUSIVE);
    MPI_Win_free(&win);
    CHECK(rank != TARGET || memory.counter == 6 + RACES * size_of(MPI_COMM_WORLD));
    return MPI_Finalize();
}
