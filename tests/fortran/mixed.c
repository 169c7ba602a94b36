/* The C half of mixed.f90. */
#include "tests/harness/check.h"

static int barriers, target, copying_key;
static MPI_Aint deleted;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int barriers_seen(void);
int barriers_seen(void)
{
    return barriers;
}

static int copy_pointer(MPI_Comm comm, int key, void *state, void *in, void *out, int *flag)
{
    (void)comm, (void)key, (void)state;
    *(void **)out = in;
    *flag = 1;
    return MPI_SUCCESS;
}

static int note_deletion(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)state;
    deleted = *(MPI_Aint *)value;
    return MPI_SUCCESS;
}

int make_key(void);
int make_key(void)
{
    MPI_Comm_create_keyval(copy_pointer, note_deletion, &copying_key, NULL);
    return copying_key;
}

/* Returns the address that it has set. */
MPI_Aint set_pointer(MPI_Fint comm, int key);
MPI_Aint set_pointer(MPI_Fint comm, int key)
{
    MPI_Comm_set_attr(MPI_Comm_f2c(comm), key, &target);
    return (MPI_Aint)&target;
}

static void *attribute(MPI_Comm comm, int key)
{
    void *value;
    int flag;

    MPI_Comm_get_attr(comm, key, &value, &flag);
    CHECK(flag);
    return value;
}

/* Returns the freed handle. */
MPI_Fint check_and_free(MPI_Fint handle, int pointer_key, int old_key, MPI_Aint value);
MPI_Fint check_and_free(MPI_Fint handle, int pointer_key, int old_key, MPI_Aint value)
{
    MPI_Comm comm = MPI_Comm_f2c(handle);

    CHECK(attribute(comm, pointer_key) == &target);
    CHECK_EQUAL(*(int *)attribute(comm, old_key), -5);
    CHECK_EQUAL(*(MPI_Aint *)attribute(comm, copying_key), value);
    MPI_Comm_free(&comm);
    CHECK_EQUAL(deleted, value);
    return MPI_Comm_c2f(comm);
}

void wait_in_c(MPI_Fint *handle, MPI_F08_status *status);
void wait_in_c(MPI_Fint *handle, MPI_F08_status *status)
{
    MPI_Request request = MPI_Request_f2c(*handle);
    MPI_Status own;

    MPI_Wait(&request, &own);
    MPI_Status_c2f08(&own, status);
    *handle = MPI_Request_c2f(request);
}

void check_ignored(MPI_Fint *status, MPI_F08_status *statuses);
void check_ignored(MPI_Fint *status, MPI_F08_status *statuses)
{
    CHECK(status == MPI_F_STATUS_IGNORE && statuses == MPI_F08_STATUSES_IGNORE);
}
