/* Usage: faults server|client. That side meets a failed call while it connects, talks and disconnects. It gets through
 * or gets an error, and then connects to another job as if nothing had happened. */
#include "tests/dynamic/jobs.h"
#include "tests/harness/fault.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

struct partner {
    pid_t process;
    int socket; /* carries the port name */
};

static int talk(MPI_Comm inter)
{
    int own = 7, other = 0;
    int error = MPI_Sendrecv(&own, 1, MPI_INT, 0, 0, &other, 1, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE);
    int last_error = MPI_Comm_disconnect(&inter);

    CHECK(error != MPI_SUCCESS || other == own);
    if (inter != MPI_COMM_NULL)
        MPI_Comm_free(&inter);
    return error != MPI_SUCCESS ? error : last_error;
}

static int meet(bool is_server, int socket, MPI_Info info)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm inter;
    int error = is_server ? MPI_Open_port(MPI_INFO_NULL, port) : MPI_SUCCESS;

    if (error != MPI_SUCCESS)
        return error;
    if (is_server) {
        CHECK_EQUAL(write(socket, port, sizeof port), sizeof port);
        error = MPI_Comm_accept(port, info, 0, MPI_COMM_SELF, &inter);
        CHECK_EQUAL(MPI_Close_port(port), MPI_SUCCESS);
    } else {
        /* Unlike read(), this is never the call that is failed. */
        CHECK_EQUAL(recvfrom(socket, port, sizeof port, MSG_WAITALL, NULL, NULL), sizeof port);
        error = MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
    }
    return error != MPI_SUCCESS ? error : talk(inter);
}

static struct partner start_partner(bool is_server)
{
    int ends[2];

    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        MPI_Init(NULL, NULL);
        return_errors();
        int error = meet(is_server, ends[1], MPI_INFO_NULL);
        MPI_Finalize();
        _exit(error != MPI_SUCCESS);
    }
    return (struct partner){process, ends[0]};
}

int main(int count, char **arguments)
{
    bool is_server = has_role(arguments, "server");
    struct partner first = start_partner(!is_server), second = start_partner(!is_server);

    CHECK_EQUAL(count, 2);
    MPI_Init(NULL, NULL);
    return_errors();
    /* A fault can cost the server its only client. */
    MPI_Info info = info_with("timeout", "0.2");
    fault_arm(fault_chosen());
    int error = meet(is_server, first.socket, info);
    const char *failed = fault_disarm();
    MPI_Info_free(&info);
    if (error != MPI_SUCCESS && !failed)
        CHECK_ERROR(error, MPI_ERR_PORT, "timeout");
    kill(first.process, SIGKILL);
    waitpid(first.process, NULL, 0);
    CHECK_EQUAL(meet(is_server, second.socket, MPI_INFO_NULL), MPI_SUCCESS);
    job_await(second.process);
    return MPI_Finalize();
}
