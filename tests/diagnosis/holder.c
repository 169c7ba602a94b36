/* Usage: holder HOLD END FILE
 * Each rank buffers a line for standard output and one for the file. Then it blocks something for ever, and ends or
 * reports. */
#include "tests/harness/check.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static bool is(const char *text, const char *word)
{
    return strcmp(text, word) == 0;
}

static void *stay(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void *read_line(void *stream)
{
    return fgets((char[8]){0}, 8, stream);
}

static void *flush(void *stream)
{
    fflush(stream);
    return NULL;
}

static void *keep_locked(void *stream)
{
    flockfile(stream);
    return stay(NULL);
}

static int stay_in_loader(struct dl_phdr_info *file, size_t size, void *unused)
{
    (void)file, (void)size;
    return stay(unused) != NULL;
}

static void *keep_loader_locked(void *unused)
{
    dl_iterate_phdr(stay_in_loader, unused);
    return NULL;
}

static void *abort_job(void *unused)
{
    MPI_Abort(MPI_COMM_WORLD, 7);
    return unused;
}

static void abort_at_signal(int signal)
{
    (void)signal;
    abort_job(NULL);
}

static void stay_at_exit(void)
{
    stay(NULL);
}

static void start(void *(*run)(void *), void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    pthread_detach(thread);
    sleep_milliseconds(50);
}

/* Returns the end to write to. */
static int full_pipe(bool has_reader)
{
    static const char block[4096];
    int ends[2];

    CHECK(pipe2(ends, O_NONBLOCK) == 0);
    while (write(ends[1], block, sizeof block) > 0)
        continue;
    fcntl(ends[1], F_SETFL, 0);
    if (!has_reader)
        close(ends[0]);
    return ends[1];
}

static FILE *clogged_stream(bool has_reader)
{
    FILE *stream = fdopen(full_pipe(has_reader), "w");

    fputs("never read", stream);
    return stream;
}

static void hold(const char *what)
{
    int ends[2];

    if (is(what, "fgets") || is(what, "list")) {
        CHECK(pipe(ends) == 0);
        start(read_line, fdopen(ends[0], "r"));
    }
    if (is(what, "list"))
        start(flush, NULL);
    else if (is(what, "flockfile"))
        start(keep_locked, stdout);
    else if (is(what, "writer"))
        start(flush, clogged_stream(true));
    else if (is(what, "pipe") || is(what, "broken"))
        clogged_stream(is(what, "pipe"));
    else if (is(what, "stdout") || is(what, "stderr"))
        dup2(full_pipe(true), is(what, "stdout") ? STDOUT_FILENO : STDERR_FILENO);
    else if (is(what, "loader"))
        start(keep_loader_locked, NULL);
    else if (is(what, "atexit"))
        atexit(stay_at_exit);
}

/* Rank 0 waits for long and leaks a request, and the job succeeds. */
static void report(int rank)
{
    static int never;
    MPI_Request request;

    if (rank == 0)
        MPI_Irecv(&never, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, &request);
    else
        sleep_milliseconds(1000);
    MPI_Barrier(MPI_COMM_WORLD); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    MPI_Finalize();
    _exit(0);
}

static void end(const char *how, int rank)
{
    if (is(how, "report"))
        report(rank);
    if (is(how, "deadlock"))
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank != 0)
        stay(NULL);
    if (is(how, "error"))
        MPI_Send(NULL, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
    if (is(how, "signal")) {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = abort_at_signal}, NULL);
        raise(SIGUSR1);
    }
    if (is(how, "twice"))
        start(abort_job, NULL);
    abort_job(NULL);
}

int main(int count, char **arguments)
{
    CHECK(count == 4);
    MPI_Init_thread(NULL, NULL, is(arguments[2], "twice") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &(int){0});
    FILE *file = fopen(arguments[3], "a");
    int rank = rank_in(MPI_COMM_WORLD);

    fputs("to the file\n", file);
    fputs("to stdout\n", stdout);
    hold(arguments[1]);
    end(arguments[2], rank);
    fclose(file);
    return 0;
}
