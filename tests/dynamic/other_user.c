/* Another user of this host is turned away, even with the right port name, and the server goes on. It takes root. */
#include "tests/dynamic/jobs.h"

enum { NOBODY = 65534, SKIPPED = 77 };

int main(int count, char **arguments)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm inter;

    if (has_role(arguments, "stranger"))
        CHECK_EQUAL(setresuid(NOBODY, NOBODY, NOBODY), 0);
    else if (geteuid() != 0)
        return SKIPPED;
    MPI_Init(NULL, NULL);
    return_errors();
    if (has_role(arguments, "stranger")) {
        CHECK_ERROR(MPI_Comm_connect(arguments[2], MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), MPI_ERR_PORT,
                    "it belongs to another user");
        /* LeakSanitizer cannot inspect a process that has changed its user. */
        _exit(MPI_Finalize());
    }
    if (count > 1) {
        inter = connect_to(arguments[2], MPI_COMM_SELF);
        MPI_Comm_disconnect(&inter);
        return MPI_Finalize();
    }
    MPI_Open_port(MPI_INFO_NULL, port);
    job_await(job_start(0, "stranger", port));
    pid_t job = job_start(0, "friend", port);
    CHECK_EQUAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter), MPI_SUCCESS);
    MPI_Comm_disconnect(&inter);
    job_await(job);
    return MPI_Finalize();
}
