/* Transfers finish while the application is away. A rank that is away makes no MPI call until the other side has
 * seen the transfer finish, and learns of that through memory that the two share. */
#include "traffic.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE = 4 * MIB, BACKLOG = 2000, SMALL = 1000, PATIENCE_MS = 20000, STILL_MS = 1000 };

static char out[LARGE], in[LARGE];
static MPI_Request requests[BACKLOG];
static atomic_int *finished;
static int rank, stage;

static void next_stage(void)
{
    stage++;
    fill(out, LARGE, stage);
    MPI_Barrier(WORLD);
}

static void stay_away(void)
{
    for (int waited = 0; atomic_load(finished) < stage; waited++) {
        CHECK_THAT(waited < PATIENCE_MS, "stage %d does not finish while rank %d is away", stage, rank);
        sleep_milliseconds(1);
    }
}

/* The rank that is not `away` waits for its requests in MPI. */
static void complete(int count, int away)
{
    if (rank == away)
        stay_away();
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    if (rank != away)
        atomic_store(finished, stage);
}

static void transfer(int count, int size, int away)
{
    next_stage();
    for (int i = 0; i < count; i++) {
        if (rank == 0)
            MPI_Isend(out + (size_t)i * size, size, MPI_BYTE, 1, 0, WORLD, &requests[i]);
        else
            MPI_Irecv(in + (size_t)i * size, size, MPI_BYTE, 0, 0, WORLD, &requests[i]);
    }
    complete(count, away);
    CHECK(rank == 0 || holds(in, (size_t)count * size, stage));
}

static void send_without_receive(void)
{
    next_stage();
    if (rank == 0)
        send_pattern(64 * KIB, 1, 0);
    complete(0, 1);
    if (rank == 1)
        receive_pattern(64 * KIB, 0, 0);
}

static void buffered_send(void)
{
    next_stage();
    if (rank == 0)
        MPI_Bsend(out, LARGE, MPI_BYTE, 1, stage, WORLD);
    else
        receive_pattern(LARGE, 0, stage);
    complete(0, 0);
}

static void reduce(int count)
{
    int *values = allocate(count * sizeof *values);

    next_stage();
    values[count - 1] = rank + 1;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, WORLD, requests);
    complete(1, 1);
    CHECK_EQUAL(values[count - 1], 3);
    free(values);
}

/* Looking into the buffer of a pending receive is a data race, so this stage is for builds without sanitizers. */
static void both_away(void)
{
    next_stage();
    if (rank == 0) {
        sleep_milliseconds(10);
        MPI_Isend(out, LARGE, MPI_BYTE, 1, 0, WORLD, requests);
    } else {
        MPI_Irecv(in, LARGE, MPI_BYTE, 0, 0, WORLD, requests);
        for (int waited = 0; !holds(in, LARGE, stage); waited++) {
            CHECK_THAT(waited < PATIENCE_MS, "nothing arrives while both ranks are away");
            sleep_milliseconds(1);
        }
    }
    complete(1, 0);
}

static void check_mask(const char *status_path)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGCHLD, SIGPROF, SIGIO};
    FILE *file = fopen(status_path, "r");
    unsigned long long mask = 0;
    char line[256];

    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "SigBlk:", 7) == 0)
            mask = strtoull(line + 7, NULL, 16);
    fclose(file);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        CHECK_THAT(mask >> (signals[i] - 1) & 1, "the engine does not block signal %d", signals[i]);
}

/* Checks the one other thread, and returns how often it has gone to sleep. */
static long inspect_engine(void)
{
    DIR *tasks = opendir("/proc/self/task");
    long sleeps = 0, threads = 0;
    char path[300];

    CHECK(tasks);
    for (const struct dirent *task; (task = readdir(tasks));) {
        if (task->d_name[0] == '.' || strtol(task->d_name, NULL, 10) == getpid())
            continue;
        snprintf(path, sizeof path, "/proc/self/task/%s/status", task->d_name);
        check_mask(path);
        sleeps += proc_kib(path, "voluntary_ctxt_switches:");
        threads++;
    }
    closedir(tasks);
    /* A network's library may have threads of its own, which must behave as well. */
    CHECK(threads == 1 || (threads > 1 && getenv("MINIMPI_NETWORK")));
    return sleeps;
}

static bool is_engine_still_for(long milliseconds)
{
    long sleeps = inspect_engine();

    sleep_milliseconds(milliseconds);
    return inspect_engine() == sleeps;
}

/* The engine takes a few turns on a core to settle, which a busy machine may be slow to give. */
static void idle_engine_sleeps(void)
{
    MPI_Irecv(NULL, 0, MPI_BYTE, 1 - rank, SIGNAL_TAG, WORLD, requests);
    MPI_Barrier(WORLD);
    sleep_milliseconds(100);
    for (int tries = 1; !is_engine_still_for(STILL_MS); tries++)
        CHECK_THAT(tries < 10, "the idle engine never sleeps for %d ms on end", STILL_MS);
    atomic_fetch_add(finished, 1);
    stage += 2;
    stay_away();
    signal_to(1 - rank);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void share_memory(void)
{
    char path[64];
    int file;

    if (rank == 0)
        snprintf(path, sizeof path, "/proc/%ld/fd/%d", (long)getpid(), memfd_create("finished", 0));
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, WORLD);
    file = open(path, O_RDWR);
    CHECK(file >= 0 && ftruncate(file, sizeof *finished) == 0);
    finished = mmap(NULL, sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(finished != MAP_FAILED);
    close(file);
}

int main(void)
{
    rank = start();
    share_memory();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    send_without_receive();
    for (int away = 0; away < 2; away++) {
        transfer(1, LARGE, away);
        transfer(BACKLOG, SMALL, away);
    }
    buffered_send();
    reduce(1);
    reduce(MIB);
    if (!SANITIZED) {
        both_away();
        idle_engine_sleeps();
    }
    return MPI_Finalize();
}
