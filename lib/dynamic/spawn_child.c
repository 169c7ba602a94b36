/* A spawned process: it connects to its parents, and does not outlive their failure while it is connected. */
#include "lib/dynamic/spawn.h"

#include "lib/construct/construct.h"
#include "lib/core/call.h"
#include "lib/core/runtime.h"
#include "lib/core/text.h"
#include "lib/dynamic/connect.h"
#include "lib/pmi/launcher.h"
#include "progress/jobs/job.h"
#include "support/message.h"

/* Names and not peers, which would keep a disconnected job from being forgotten. */
static struct minimpi_name *parents;
static int parent_count;

/* A signal that has killed a parent is on its way to this process too, which may have work to save. */
static void check_parents(struct job *job)
{
    (void)job;
    for (int rank = 0; rank < parent_count; rank++) {
        const struct peer *parent = peer_find(parents[rank]);

        if (parent && parent->is_lost && peer_has_failed(parent) && comms_connect_to(parent) &&
            !launcher_is_interrupted())
            message_fatal("this process was spawned, and ends with its parents: %s", peer_describe_loss(parent));
    }
}

static int watch_parents(const struct group *group)
{
    static struct loss_watcher watcher = {.notice = check_parents};

    parents = calloc((size_t)group->size, sizeof *parents);
    if (!parents)
        return ERROR_NO_MEMORY();
    for (; parent_count < group->size; parent_count++)
        parents[parent_count] = peer_name(group_peer(group, parent_count));
    jobs_watch_losses(&watcher);
    check_parents(NULL);
    return MPI_SUCCESS;
}

int parents_connect(void)
{
    struct appointment appointment = {.origin = "MPI_COMM_PARENT", .port_name = runtime.parent_port, .deadline = NEVER};
    struct comm *comm;

    if (!runtime.parent_port)
        return MPI_SUCCESS;
    TRY(keep_appointment(comm_lookup(MPI_COMM_WORLD), CLIENT, &appointment, &comm));
    comm_give(comm, &(MPI_Comm){0});
    comm_of_parents = comm;
    TRY(text_set_name(&comm->name, comm->origin));
    return watch_parents(comm->remote);
}

void parents_forget(void)
{
    free(parents);
    parents = NULL;
    parent_count = 0;
}

#include "api/dynamic/spawn_child.inc"
