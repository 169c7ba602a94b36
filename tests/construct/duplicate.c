/* What a duplicate takes from its parent and what it does not, and that MPI_Comm_idup never blocks. */
#include "tests/comm/common.h"

static int everyone[MAX_RANKS], size, deletions;

static int count_deletion(MPI_Comm comm, int keyval, void *value, void *extra_state)
{
    (void)comm, (void)keyval, (void)value, (void)extra_state;
    deletions++;
    return MPI_SUCCESS;
}

static bool has_name(MPI_Comm comm, const char *expected)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;

    MPI_Comm_get_name(comm, name, &length);
    return strcmp(name, expected) == 0 && length == (int)strlen(expected);
}

static void check_names(void)
{
    char name[2 * MPI_MAX_OBJECT_NAME] = {0};
    MPI_Comm comm;

    CHECK(has_name(MPI_COMM_WORLD, "MPI_COMM_WORLD") && has_name(MPI_COMM_SELF, "MPI_COMM_SELF"));
    CHECK(has_name(MPI_COMM_NULL, "MPI_COMM_NULL"));
    MPI_Comm_set_name(MPI_COMM_WORLD, " all  ");
    CHECK(has_name(MPI_COMM_WORLD, " all"));
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK(has_name(comm, ""));
    memset(name, 'x', sizeof name - 1);
    MPI_Comm_set_name(comm, name);
    name[MPI_MAX_OBJECT_NAME - 1] = '\0';
    CHECK(has_name(comm, name));
    MPI_Comm_free(&comm);
}

static void check_hints(void)
{
    const char *key = "mpi_assert_no_any_tag";
    MPI_Info info = info_with(key, "true");
    MPI_Comm first, second;
    MPI_Request request;

    MPI_Info_set(info, "unheard of", "true");
    MPI_Comm_idup_with_info(MPI_COMM_WORLD, info, &first, &request);
    MPI_Info_set(info, key, "perhaps");
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_info(first, info);
    CHECK(has_hint(first, key, "true") && has_hint(first, "unheard of", NULL));
    CHECK(has_hint(first, "mpi_memory_alloc_kinds", "mpi,system"));
    MPI_Comm_dup(first, &second);
    CHECK(has_hint(second, key, "false"));
    MPI_Info_set(info, key, "false");
    MPI_Comm_set_info(first, info);
    CHECK(has_hint(first, key, "false"));
    MPI_Info_free(&info);
    MPI_Comm_free(&first);
    MPI_Comm_free(&second);
}

static void check_inheritance(void)
{
    MPI_Comm parent, copies[2];
    MPI_Errhandler handler;
    MPI_Request request;
    int keyval, flag, *value;

    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    MPI_Keyval_create(MPI_DUP_FN, count_deletion, &keyval, NULL);
    MPI_Attr_put(parent, keyval, &size);
    MPI_Comm_dup(parent, &copies[0]);
    MPI_Comm_idup(parent, &copies[1], &request);
    MPI_Attr_delete(parent, keyval);
    MPI_Comm_free(&parent);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        MPI_Attr_get(copies[i], keyval, &value, &flag);
        CHECK(flag && value == &size);
        MPI_Comm_get_errhandler(copies[i], &handler);
        CHECK(handler == MPI_ERRORS_RETURN);
        expect_and_free(&copies[i], size, everyone);
    }
    CHECK_EQUAL(deletions, 3);
    MPI_Keyval_free(&keyval);
}

/* Each rank starts only after the one before it has started all of its own, on two parents in an order of its own. */
static void check_many_at_once(void)
{
    enum { COPIES = 20 };
    int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm parents[2], copies[COPIES];
    MPI_Request requests[COPIES];

    MPI_Comm_dup(MPI_COMM_WORLD, &parents[0]);
    MPI_Comm_dup(MPI_COMM_WORLD, &parents[1]);
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < COPIES; i++) {
        int index = i ^ rank % 2;

        MPI_Comm_idup(parents[index % 2], &copies[index], &requests[index]);
    }
    if (rank + 1 < size)
        MPI_Ssend(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    MPI_Waitall(COPIES, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < COPIES; i++)
        expect_and_free(&copies[i], size, everyone);
    MPI_Comm_free(&parents[0]);
    MPI_Comm_free(&parents[1]);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    size = list_sequence(0, 1, everyone);
    check_names();
    check_hints();
    check_inheritance();
    check_many_at_once();
    return MPI_Finalize();
}
