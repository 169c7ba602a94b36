#include "lib/construct/meeting.h"

#include "lib/comm/context.h"
#include "lib/core/call.h"
#include "lib/core/errhandler.h"

#include <string.h>

int meeting_open(struct group *group, uint64_t digest, struct errhandler *handler, struct comm **meeting)
{
    for (int rank = 0; rank < group->size; rank++)
        digest = digest_peer(digest, group_peer(group, rank));

    struct comm *comm = *meeting =
        comm_new_on_context("the group of a new communicator", CONTEXT_RESERVED | (uint32_t)digest * CONTEXT_STEP);
    if (!comm)
        return ERROR_NO_MEMORY();
    comm->collectives[FORM_BLOCKING].started = (uint32_t)(digest >> 32);
    errhandler_attach(&comm->object, handler);
    comm_set_group(comm, group);
    return MPI_SUCCESS;
}

int meeting_check_stringtag(const char *stringtag)
{
    TRY(check_pointer(stringtag, "stringtag"));
    if (strnlen(stringtag, MPI_MAX_STRINGTAG_LEN + 1) > MPI_MAX_STRINGTAG_LEN)
        return ERROR(MPI_ERR_ARG, "stringtag is longer than MPI_MAX_STRINGTAG_LEN, which is %d", MPI_MAX_STRINGTAG_LEN);
    return MPI_SUCCESS;
}

int meeting_find_errhandler(MPI_Errhandler handle, struct errhandler **handler)
{
    TRY(errhandler_find(handle, OBJECT_COMM, handler));
    errhandler_retain(*handler);
    return MPI_SUCCESS;
}

int meeting_report(struct errhandler *handler, int error)
{
    if (error != MPI_SUCCESS)
        call_blame(&(struct object){.handle = MPI_COMM_NULL, .errhandler = handler});
    errhandler_release(handler);
    return error;
}
