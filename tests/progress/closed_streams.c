/* Descriptors 0 to 2 stay closed if the program has closed them, before MPI_Init or with "late" after it. What another
 * thread writes to them meanwhile reaches nothing. */
#include "tests/dynamic/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_bool is_over;
static pthread_t writer;

static void *keep_writing(void *unused)
{
    while (!is_over) {
        for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
            CHECK_THAT(write(descriptor, "8 bytes.", 8) < 0 && errno == EBADF, "descriptor %d is open", descriptor);
        sched_yield();
    }
    return unused;
}

static void close_streams(void)
{
    stderr = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 100), "w");
    setvbuf(stderr, NULL, _IONBF, 0);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        close(descriptor);
    CHECK_EQUAL(pthread_create(&writer, NULL, keep_writing, NULL), 0);
}

/* The engine may be making a descriptor, and so hold them for a moment. */
static void check_closed(void)
{
    for (int descriptor = 0, tries = 0; descriptor <= STDERR_FILENO; descriptor++) {
        for (; fcntl(descriptor, F_GETFD) >= 0; sleep_milliseconds(1))
            CHECK_THAT(++tries < 5000, "descriptor %d stays open", descriptor);
    }
}

static void use_window(MPI_Comm comm)
{
    int rank = rank_in(comm), size = size_of(comm), *memory;
    MPI_Win window;

    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK_EQUAL(*memory, (rank + size - 1) % size);
    check_closed();
    MPI_Win_free(&window);
}

static void work_with(MPI_Comm other, bool is_client)
{
    MPI_Comm both;

    MPI_Intercomm_merge(other, is_client, &both);
    use_window(both);
    MPI_Comm_free(&both);
    MPI_Comm_disconnect(&other);
}

int main(int argc, char **argv)
{
    bool is_late = has_role(argv, "late"), is_client = has_role(argv, "client");
    MPI_Comm other;
    pid_t job = 0;

    if (!is_late)
        close_streams();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    if (is_late)
        close_streams();
    use_window(MPI_COMM_WORLD);
    if (is_client)
        MPI_Comm_connect(argv[2], MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
    else
        other = accept_new_job(MPI_COMM_WORLD, 0, 1, "client", &job);
    work_with(other, is_client);
    MPI_Finalize();
    job_await(job);
    check_closed();
    is_over = true;
    return pthread_join(writer, NULL);
}
