/* A job of four ranks on one host, with a budget of 1, loads the network only when some of them meet jobs on another.
 * Rank 0 never does. Rank 1 comes first and so owns the context; it meets none of the jobs that the others then talk to
 * through it, one of which dies, and it reaches MPI_Finalize long before they do. */
#include "tests/dynamic/jobs.h"
#include "tests/transports/relay/census.h"

#include <signal.h>

enum { CLIENT_RANKS = 3, LARGE = 1 << 20, FLOOD = 2000, SIZE = 4000 };

static void talk(MPI_Comm *inter)
{
    check_all_pairs(*inter, 8);
    check_all_pairs(*inter, LARGE);
    CHECK_EQUAL(MPI_Comm_disconnect(inter), MPI_SUCCESS);
}

static void serve_job(void)
{
    pid_t job;
    MPI_Comm inter = accept_new_job(MPI_COMM_SELF, 0, CLIENT_RANKS, "client", &job);

    talk(&inter);
    job_await(job);
}

/* What was on its way to the dead must not hold up what follows. */
static void outlive_job(void)
{
    static char data[SIZE];
    pid_t job;
    MPI_Comm inter = accept_new_job(MPI_COMM_SELF, 0, 0, "doomed", &job);

    MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
    for (int i = 0; i < FLOOD; i++)
        MPI_Send(data, SIZE, MPI_BYTE, 0, 0, inter);
    CHECK_ERROR(MPI_Recv(data, 1, MPI_BYTE, 0, 0, inter, MPI_STATUS_IGNORE), MPI_ERR_PROC_ABORTED, "connected job");
    MPI_Comm_disconnect(&inter);
    CHECK_EQUAL(waitpid(job, NULL, 0), job);
}

static void be_server(int rank)
{
    CHECK_EQUAL(endpoints_on_node(), 0);
    if (rank == 1)
        serve_job();
    MPI_Barrier(MPI_COMM_WORLD);
    /* One job at a time, since the other host may have only one context too. */
    if (rank == 3) {
        MPI_Recv(NULL, 0, MPI_BYTE, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        outlive_job();
    }
    if (rank >= 2)
        serve_job();
    if (rank == 2)
        MPI_Send(NULL, 0, MPI_BYTE, 3, 0, MPI_COMM_WORLD);
    CHECK_EQUAL(has_endpoint(), rank == 1);
}

int main(int count, char **arguments)
{
    char data[SIZE];

    (void)count;
    MPI_Init(NULL, NULL);
    if (has_role(arguments, "doomed")) {
        MPI_Recv(data, SIZE, MPI_BYTE, 0, 0, connect_to(arguments[2], MPI_COMM_SELF), MPI_STATUS_IGNORE);
        raise(SIGKILL);
    } else if (has_role(arguments, "client")) {
        MPI_Comm inter = connect_to(arguments[2], MPI_COMM_WORLD);

        CHECK_EQUAL(endpoints_on_node(), 1);
        talk(&inter);
    } else {
        be_server(rank_in(MPI_COMM_WORLD));
    }
    return MPI_Finalize();
}
