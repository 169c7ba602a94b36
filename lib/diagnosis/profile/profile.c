#include "lib/diagnosis/profile/profile.h"

#include "lib/core/call.h"

int profile_start(void)
{
    return MPI_SUCCESS;
}

void profile_joined(void)
{
}

void profile_stop(void)
{
}

static int control(int level)
{
    (void)level;
    return MPI_SUCCESS;
}

#include "api/diagnosis/profile/profile.inc"
