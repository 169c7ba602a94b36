/* Large messages whose requests were freed arrive whole, whether their sender disconnects or just finalizes, and even
 * if they are received late. */
#include "tests/dynamic/jobs.h"

enum { LARGE = 1 << 20 };

static char data[LARGE];

static void run_client(const char *port, bool disconnects)
{
    MPI_Comm inter = connect_to(port, MPI_COMM_WORLD);
    MPI_Request request;

    fill(data, LARGE, 9);
    MPI_Isend(data, LARGE, MPI_BYTE, 0, 0, inter, &request);
    MPI_Request_free(&request);
    MPI_Send(data, 8, MPI_BYTE, 0, 1, inter);
    if (disconnects) {
        MPI_Comm_disconnect(&inter);
        memset(data, 0, LARGE);
    }
}

static void serve(bool disconnects)
{
    pid_t job;
    MPI_Comm inter = accept_new_job(MPI_COMM_SELF, 0, 1, disconnects ? "disconnects" : "finalizes", &job);
    MPI_Request request;
    char small[8];

    memset(data, 0, LARGE);
    sleep_milliseconds(50);
    MPI_Irecv(data, LARGE, MPI_BYTE, 0, 0, inter, &request);
    if (disconnects) {
        MPI_Request_free(&request);
    } else {
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        job_await(job);
    }
    MPI_Recv(small, sizeof small, MPI_BYTE, 0, 1, inter, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&inter);
    CHECK(holds(data, LARGE, 9) && holds(small, sizeof small, 9));
    if (disconnects)
        job_await(job);
}

int main(int count, char **arguments)
{
    MPI_Init(NULL, NULL);
    if (count > 1) {
        run_client(arguments[2], has_role(arguments, "disconnects"));
    } else {
        serve(true);
        serve(false);
    }
    return MPI_Finalize();
}
