/* A client that dies in the queue, or in the middle of being accepted, does not fail the accept. One that dies later
 * can still be disconnected or freed. */
#include "tests/dynamic/jobs.h"

#include <pthread.h>
#include <signal.h>

enum { TIME_TO_QUEUE = 100 };

static pid_t victim;

/* Stops the process once its connect has had time to queue. Its server then finds a client that never answers. */
static void *stop_soon(void *unused)
{
    sleep_milliseconds(TIME_TO_QUEUE);
    kill(getpid(), SIGSTOP);
    return unused;
}

static void *kill_soon(void *unused)
{
    sleep_milliseconds(TIME_TO_QUEUE);
    kill(victim, SIGKILL);
    return unused;
}

static void await_state(pid_t job, int options)
{
    int status;

    CHECK_EQUAL(waitpid(job, &status, options), job);
    CHECK(options ? WIFSTOPPED(status) : WIFSIGNALED(status));
}

static MPI_Comm accept_from(const char *port)
{
    MPI_Comm inter;

    CHECK_EQUAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_SUCCESS);
    return inter;
}

static void outlive_unaccepted(const char *port, bool dies_in_queue)
{
    bool is_root = rank_in(MPI_COMM_WORLD) == 0;
    pthread_t killer;
    pid_t job = 0;

    if (is_root) {
        victim = job_start(0, "stops", port);
        await_state(victim, WUNTRACED);
        job = job_start(2, "works", port);
        CHECK_EQUAL(pthread_create(&killer, NULL, kill_soon, NULL), 0);
        if (dies_in_queue)
            await_state(victim, 0);
    }
    MPI_Comm inter = accept_from(port);
    CHECK_EQUAL(remote_size_of(inter), 2);
    check_all_pairs(inter, 8);
    CHECK_EQUAL(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
    if (is_root) {
        pthread_join(killer, NULL);
        if (!dies_in_queue)
            await_state(victim, 0);
    }
    job_await(job);
}

static void outlive_accepted(const char *port, int (*end)(MPI_Comm *comm))
{
    pid_t job = rank_in(MPI_COMM_WORLD) == 0 ? job_start(0, "dies", port) : 0;
    MPI_Comm inter = accept_from(port);

    if (job)
        await_state(job, 0);
    CHECK_EQUAL(end(&inter), MPI_SUCCESS);
    CHECK(inter == MPI_COMM_NULL);
}

static void run_client(char **arguments)
{
    pthread_t thread;

    if (has_role(arguments, "stops"))
        CHECK_EQUAL(pthread_create(&thread, NULL, stop_soon, NULL), 0);
    MPI_Comm inter = connect_to(arguments[2], MPI_COMM_WORLD);
    if (!has_role(arguments, "works"))
        kill(getpid(), SIGKILL);
    check_all_pairs(inter, 8);
    MPI_Comm_disconnect(&inter);
}

int main(int count, char **arguments)
{
    char port[MPI_MAX_PORT_NAME];

    MPI_Init(NULL, NULL);
    return_errors();
    if (count > 1) {
        run_client(arguments);
    } else {
        MPI_Open_port(MPI_INFO_NULL, port);
        outlive_unaccepted(port, true);
        outlive_unaccepted(port, false);
        outlive_accepted(port, MPI_Comm_disconnect);
        outlive_accepted(port, MPI_Comm_free);
        outlive_unaccepted(port, true);
    }
    return MPI_Finalize();
}
