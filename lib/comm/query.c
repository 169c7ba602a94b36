/* What a communicator can be asked and told without talking to another process. */
#include "lib/comm/comm.h"
#include "lib/runtime/attribute.h"
#include "lib/runtime/call.h"
#include "lib/runtime/text.h"

static int get_rank(MPI_Comm handle, int *rank)
{
    struct comm *comm;

    TRY(comm_find(handle, "comm", &comm));
    TRY(check_pointer(rank, "rank"));
    *rank = comm->rank;
    return MPI_SUCCESS;
}

API(MPI_Comm_rank, MPI_Comm comm, int *rank)
{
    return CALL(comm, get_rank(comm, rank));
}

enum side { LOCAL, REMOTE };

static int find_side(MPI_Comm handle, enum side side, struct group **group)
{
    struct comm *comm;

    TRY(side == REMOTE ? comm_find_inter(handle, "comm", &comm) : comm_find(handle, "comm", &comm));
    *group = side == REMOTE ? comm->remote : comm->group;
    return MPI_SUCCESS;
}

static int get_size(MPI_Comm handle, enum side side, int *size)
{
    struct group *group;

    TRY(find_side(handle, side, &group));
    TRY(check_pointer(size, "size"));
    *size = group->size;
    return MPI_SUCCESS;
}

API(MPI_Comm_size, MPI_Comm comm, int *size)
{
    return CALL(comm, get_size(comm, LOCAL, size));
}

API(MPI_Comm_remote_size, MPI_Comm comm, int *size)
{
    return CALL(comm, get_size(comm, REMOTE, size));
}

static int get_group(MPI_Comm handle, enum side side, MPI_Group *result)
{
    struct group *group;

    TRY(find_side(handle, side, &group));
    TRY(check_pointer(result, "group"));
    *result = object_hand_out(&group->object);
    return MPI_SUCCESS;
}

API(MPI_Comm_group, MPI_Comm comm, MPI_Group *group)
{
    return CALL(comm, get_group(comm, LOCAL, group));
}

API(MPI_Comm_remote_group, MPI_Comm comm, MPI_Group *group)
{
    return CALL(comm, get_group(comm, REMOTE, group));
}

static int test_inter(MPI_Comm handle, int *flag)
{
    struct comm *comm;

    TRY(comm_find(handle, "comm", &comm));
    TRY(check_pointer(flag, "flag"));
    *flag = comm_is_inter(comm);
    return MPI_SUCCESS;
}

API(MPI_Comm_test_inter, MPI_Comm comm, int *flag)
{
    return CALL(comm, test_inter(comm, flag));
}

static int relation_between(const struct comm *first, const struct comm *second)
{
    if (first == second)
        return MPI_IDENT;
    if (comm_is_inter(first) != comm_is_inter(second))
        return MPI_UNEQUAL;

    int local = group_compare(first->group, second->group);
    int remote = comm_is_inter(first) ? group_compare(first->remote, second->remote) : local;
    if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL)
        return MPI_UNEQUAL;
    return local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
}

static int compare(MPI_Comm comm1, MPI_Comm comm2, int *result)
{
    struct comm *first, *second;

    TRY(comm_find(comm1, "comm1", &first));
    TRY(comm_find(comm2, "comm2", &second));
    TRY(check_pointer(result, "result"));
    *result = relation_between(first, second);
    return MPI_SUCCESS;
}

API(MPI_Comm_compare, MPI_Comm comm1, MPI_Comm comm2, int *result)
{
    return CALL(comm1, compare(comm1, comm2, result));
}

static int set_name(MPI_Comm handle, const char *name)
{
    struct comm *comm;

    TRY(comm_find(handle, "comm", &comm));
    TRY(check_pointer(name, "comm_name"));
    return text_set_name(&comm->name, name);
}

API(MPI_Comm_set_name, MPI_Comm comm, const char *comm_name)
{
    return CALL(comm, set_name(comm, comm_name));
}

static int get_name(MPI_Comm handle, char *name, int *length)
{
    const char *text = "MPI_COMM_NULL";
    struct comm *comm;

    if (handle != MPI_COMM_NULL) {
        TRY(comm_find(handle, "comm", &comm));
        text = comm->name ? comm->name : comm_is_predefined(comm) ? comm->origin : "";
    }
    return text_get_name(text, name, "comm_name", length);
}

API(MPI_Comm_get_name, MPI_Comm comm, char *comm_name, int *resultlen)
{
    return CALL(comm, get_name(comm, comm_name, resultlen));
}

API(MPI_Comm_create_keyval, MPI_Comm_copy_attr_function *comm_copy_attr_fn,
    MPI_Comm_delete_attr_function *comm_delete_attr_fn, int *comm_keyval, void *extra_state)
{
    return CALL(NULL, KEYVAL_CREATE(OBJECT_COMM, comm_copy_attr_fn, comm_delete_attr_fn, comm_keyval, extra_state));
}

API(MPI_Comm_free_keyval, int *comm_keyval)
{
    return CALL(NULL, keyval_free(OBJECT_COMM, comm_keyval));
}

API(MPI_Comm_set_attr, MPI_Comm comm, int comm_keyval, void *attribute_val)
{
    return CALL(comm, attribute_set(OBJECT_COMM, comm, comm_keyval, attribute_val));
}

API(MPI_Comm_get_attr, MPI_Comm comm, int comm_keyval, void *attribute_val, int *flag)
{
    return CALL(comm, attribute_get(OBJECT_COMM, comm, comm_keyval, attribute_val, flag));
}

API(MPI_Comm_delete_attr, MPI_Comm comm, int comm_keyval)
{
    return CALL(comm, attribute_delete(OBJECT_COMM, comm, comm_keyval));
}

/* The deprecated names of the five above. */

API(MPI_Keyval_create, MPI_Copy_function *copy_fn, MPI_Delete_function *delete_fn, int *keyval, void *extra_state)
{
    return CALL(NULL, KEYVAL_CREATE(OBJECT_COMM, copy_fn, delete_fn, keyval, extra_state));
}

API(MPI_Keyval_free, int *keyval)
{
    return CALL(NULL, keyval_free(OBJECT_COMM, keyval));
}

API(MPI_Attr_put, MPI_Comm comm, int keyval, void *attribute_val)
{
    return CALL(comm, attribute_set(OBJECT_COMM, comm, keyval, attribute_val));
}

API(MPI_Attr_get, MPI_Comm comm, int keyval, void *attribute_val, int *flag)
{
    return CALL(comm, attribute_get(OBJECT_COMM, comm, keyval, attribute_val, flag));
}

API(MPI_Attr_delete, MPI_Comm comm, int keyval)
{
    return CALL(comm, attribute_delete(OBJECT_COMM, comm, keyval));
}
