/* A client that can use neither shared memory nor a network makes both calls fail on every rank, with the cause. */
#include "tests/dynamic/jobs.h"

int main(int count, char **arguments)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm inter;
    pid_t job = 0;

    if (has_role(arguments, "cut_off")) {
        setenv("MINIMPI_SHM", "off", true);
        setenv("MINIMPI_NETWORK", "/absent/plugin.so", true);
    }
    MPI_Init(NULL, NULL);
    return_errors();
    if (has_role(arguments, "cut_off")) {
        CHECK_ERROR(MPI_Comm_connect(arguments[2], MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_ERR_OTHER,
                    "plugin.so");
        return MPI_Finalize();
    }
    if (count > 1) {
        inter = connect_to(arguments[2], MPI_COMM_WORLD);
    } else {
        if (rank_in(MPI_COMM_WORLD) == 0) {
            MPI_Open_port(MPI_INFO_NULL, port);
            job = job_start(0, "cut_off", port);
        }
        CHECK_ERROR(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter), MPI_ERR_OTHER, "plugin.so");
        job_await(job);
        inter = accept_new_job(MPI_COMM_WORLD, 0, 0, "client", &job);
    }
    check_all_pairs(inter, 8);
    CHECK_EQUAL(MPI_Comm_disconnect(&inter), MPI_SUCCESS);
    job_await(job);
    return MPI_Finalize();
}
