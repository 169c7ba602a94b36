/* Two jobs that have met only a third are joined by MPI_Intercomm_create, and by MPI_Intercomm_create_from_groups. */
#include "tests/dynamic/jobs.h"

/* The middle job's first rank is in both `side` and `bridge`, and first in `side`. */
static MPI_Comm create(MPI_Comm side, MPI_Comm bridge, bool from_groups)
{
    MPI_Group local, remote;
    MPI_Comm inter;

    if (!from_groups) {
        MPI_Intercomm_create(side, 0, bridge, 0, 5, &inter);
        return inter;
    }
    MPI_Comm_group(side, &local);
    /* Only the leaders look at the remote group. */
    if (bridge != MPI_COMM_NULL)
        MPI_Comm_remote_group(bridge, &remote);
    else
        MPI_Comm_group(MPI_COMM_SELF, &remote);
    MPI_Intercomm_create_from_groups(local, 0, remote, 0, "three", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter);
    MPI_Group_free(&local);
    MPI_Group_free(&remote);
    return inter;
}

static void run(char **arguments, bool from_groups)
{
    MPI_Comm first = MPI_COMM_NULL, bridge = MPI_COMM_NULL, side, all;
    pid_t jobs[2] = {0};
    int one = 1, sum;

    if (has_role(arguments, "first")) {
        first = connect_to(arguments[2], MPI_COMM_WORLD);
    } else if (has_role(arguments, "second")) {
        bridge = connect_to(arguments[2], MPI_COMM_WORLD);
    } else {
        first = accept_new_job(MPI_COMM_WORLD, 0, 2, "first", &jobs[0]);
        bridge = accept_new_job(MPI_COMM_WORLD, 0, 2, "second", &jobs[1]);
    }
    if (first != MPI_COMM_NULL) {
        MPI_Intercomm_merge(first, bridge == MPI_COMM_NULL, &side);
        MPI_Comm_disconnect(&first);
    } else {
        MPI_Comm_dup(MPI_COMM_WORLD, &side);
    }
    MPI_Comm inter = create(side, bridge, from_groups);
    if (bridge != MPI_COMM_NULL)
        MPI_Comm_disconnect(&bridge);
    MPI_Comm_disconnect(&side);
    check_all_pairs(inter, 100000);
    MPI_Intercomm_merge(inter, false, &all);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, all);
    CHECK_EQUAL(sum, size_of(inter) + remote_size_of(inter));
    CHECK(sum > 4);
    MPI_Comm_disconnect(&all);
    MPI_Comm_disconnect(&inter);
    job_await(jobs[0]);
    job_await(jobs[1]);
}

int main(int count, char **arguments)
{
    (void)count;
    MPI_Init(NULL, NULL);
    run(arguments, getenv("FROM_GROUPS"));
    return MPI_Finalize();
}
