/* Usage: many_clients COUNT. Each client is a job of its own that uses a window of the server's, and every tenth dies
 * before it disconnects. The server's memory, descriptors and mappings stay as they were after the first tenth. */
#include "tests/dynamic/jobs.h"

#include <malloc.h>

enum { SLACK_KIB = 256, SETTLING_TRIES = 500 };

struct usage {
    long descriptors, mappings, heap_kib, resident_kib;
};

static struct usage measure(void)
{
    struct usage usage = {.heap_kib = (long)(mallinfo2().uordblks / 1024), .resident_kib = resident_kib()};
    FILE *mappings = fopen("/proc/self/maps", "r");

    CHECK(mappings);
    usage.descriptors = count_entries("/proc/self/fd");
    for (int character; (character = getc(mappings)) != EOF;)
        usage.mappings += character == '\n';
    fclose(mappings);
    return usage;
}

static bool is_within(struct usage now, struct usage before)
{
    return now.descriptors <= before.descriptors &&
           (SANITIZED || (now.mappings <= before.mappings && now.heap_kib <= before.heap_kib + SLACK_KIB / 8 &&
                          now.resident_kib <= before.resident_kib + SLACK_KIB));
}

static void visit(MPI_Comm inter, long *counter, bool client_dies)
{
    MPI_Comm both;
    MPI_Win win;

    if (!client_dies) {
        CHECK_EQUAL(MPI_Intercomm_merge(inter, !counter, &both), MPI_SUCCESS);
        CHECK_EQUAL(MPI_Win_create(counter, counter ? sizeof *counter : 0, 1, MPI_INFO_NULL, both, &win), MPI_SUCCESS);
        if (!counter) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
            MPI_Accumulate(&(long){1}, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, win);
            MPI_Win_unlock(0, win);
        }
        MPI_Win_free(&win);
        MPI_Comm_free(&both);
    } else if (!counter) {
        _exit(0);
    }
    CHECK_EQUAL(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
}

/* A process that has not started MPI, and so can fork the clients. */
static _Noreturn void start_clients(int pipe, long count)
{
    char port[MPI_MAX_PORT_NAME];

    CHECK_EQUAL(read(pipe, port, sizeof port), sizeof port);
    for (long client = 0; client < count; client++) {
        pid_t job = fork();

        if (job == 0) {
            MPI_Init(NULL, NULL);
            visit(connect_to(port, MPI_COMM_SELF), NULL, client % 10 == 5);
            _exit(MPI_Finalize());
        }
        job_await(job);
    }
    _exit(0);
}

int main(int argument_count, char **arguments)
{
    char port[MPI_MAX_PORT_NAME] = "";
    struct usage before = {0}, after;
    int ends[2];

    CHECK(argument_count == 2 && pipe(ends) == 0);
    long count = strtol(arguments[1], NULL, 10) / (SANITIZED ? 10 : 1), counter = 0;
    pid_t starter = fork();
    if (starter == 0)
        start_clients(ends[0], count);
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Open_port(MPI_INFO_NULL, port);
    CHECK_EQUAL(write(ends[1], port, sizeof port), sizeof port);
    for (long client = 0; client < count; client++) {
        MPI_Comm inter;

        CHECK_EQUAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), MPI_SUCCESS);
        visit(inter, &counter, client % 10 == 5);
        if (client == count / 10)
            before = measure();
    }
    job_await(starter);
    CHECK_EQUAL(counter, count - count / 10);
    /* The engine may not have seen the last client go yet. */
    for (int tries = 0; !is_within(after = measure(), before) && tries < SETTLING_TRIES; tries++)
        sleep_milliseconds(10);
    printf("descriptors %ld, then %ld; mappings %ld, %ld; heap %ld, %ld KiB; resident %ld, %ld KiB\n",
           before.descriptors, after.descriptors, before.mappings, after.mappings, before.heap_kib, after.heap_kib,
           before.resident_kib, after.resident_kib);
    CHECK(is_within(after, before));
    return MPI_Finalize();
}
