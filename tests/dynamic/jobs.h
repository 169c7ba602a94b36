/* A test of two jobs is one program. The job that the suite starts runs it again, as a job with a launcher of its own
 * or none, and with a role and a port name as its arguments. Among simulated hosts that job runs on the second. */
#ifndef TESTS_DYNAMIC_JOBS_H
#define TESTS_DYNAMIC_JOBS_H

#include "tests/harness/check.h"

#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* With 0 ranks there is no launcher, and the id is the program's own. The port name passes through a shell unquoted. */
static inline pid_t job_start(int ranks, const char *role, const char *port)
{
    char program[PATH_MAX] = "", launcher[PATH_MAX + 64] = "", command[3 * PATH_MAX];
    char *shell[] = {"/bin/sh", "-c", command, NULL}, *agent[] = {getenv("AGENT"), "node2", command, NULL};
    char **arguments = agent[0] ? agent : shell;
    pid_t job;

    CHECK(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    if (ranks > 0)
        snprintf(launcher, sizeof launcher, "'%.*s/../tools/mpiexec' -n %d", (int)(strrchr(program, '/') - program),
                 program, ranks);
    snprintf(command, sizeof command,
             "unset PMI_FD PMI_PORT PMI_ID PMI_RANK PMI_SIZE MPI_LOCALNRANKS; exec %s '%s' %s %s </dev/null", launcher,
             program, role, port);
    CHECK_EQUAL(posix_spawn(&job, arguments[0], NULL, NULL, arguments, environ), 0);
    return job;
}

/* Does nothing for 0. */
static inline void job_await(pid_t job)
{
    int status = 0;

    CHECK(job == 0 || waitpid(job, &status, 0) == job);
    CHECK_EQUAL(status, 0);
}

static inline bool has_role(char **arguments, const char *role)
{
    return arguments[1] && strcmp(arguments[1], role) == 0;
}

/* Collective. `*job` is 0 except at the root. */
static inline MPI_Comm accept_new_job(MPI_Comm comm, int root, int ranks, const char *role, pid_t *job)
{
    char port[MPI_MAX_PORT_NAME];
    bool is_root = rank_in(comm) == root;
    MPI_Comm inter;

    if (is_root)
        MPI_Open_port(MPI_INFO_NULL, port);
    *job = is_root ? job_start(ranks, role, port) : 0;
    CHECK_EQUAL(MPI_Comm_accept(is_root ? port : NULL, MPI_INFO_NULL, root, comm, &inter), MPI_SUCCESS);
    if (is_root)
        MPI_Close_port(port);
    return inter;
}

static inline MPI_Comm connect_to(const char *port, MPI_Comm comm)
{
    MPI_Comm inter;

    CHECK_EQUAL(MPI_Comm_connect(port, MPI_INFO_NULL, 0, comm, &inter), MPI_SUCCESS);
    return inter;
}

/* Every process swaps a message of this size with every process of the other group. */
static inline void check_all_pairs(MPI_Comm inter, int size)
{
    int rank = rank_in(inter), others = remote_size_of(inter);
    MPI_Request *requests = allocate((size_t)others * sizeof(MPI_Request));
    char *outgoing = allocate((size_t)others * (size_t)size), *incoming = allocate((size_t)size);

    for (int other = 0; other < others; other++) {
        char *data = outgoing + (size_t)other * (size_t)size;

        fill(data, (size_t)size, (uint64_t)rank << 10 | (uint64_t)other);
        MPI_Isend(data, size, MPI_BYTE, other, 3, inter, &requests[other]);
    }
    for (int other = 0; other < others; other++) {
        CHECK_EQUAL(MPI_Recv(incoming, size, MPI_BYTE, other, 3, inter, MPI_STATUS_IGNORE), MPI_SUCCESS);
        CHECK(holds(incoming, (size_t)size, (uint64_t)other << 10 | (uint64_t)rank));
    }
    MPI_Waitall(others, requests, MPI_STATUSES_IGNORE);
    free(requests);
    free(outgoing);
    free(incoming);
}

#endif
