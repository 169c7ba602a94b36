/* So many attributes, info keys, sessions, error classes and requests that a search for each would take minutes. */
#include "tests/harness/check.h"

/* Multiplying by the stride shuffles the numbers below MANY. */
enum { MANY = SANITIZED ? 10000 : 60000, STRIDE = 7919, SESSIONS = MANY / 2 };

static int numbers[MANY];
static intptr_t last_copied = -1, last_deleted = MANY;

static int shuffled(int index, int count)
{
    return (int)((long)index * STRIDE % count);
}

static int copy_in_order(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)key, (void)state;
    CHECK((intptr_t)value > last_copied);
    last_copied = (intptr_t)value;
    *(void **)copy = value;
    *flag = true;
    return MPI_SUCCESS;
}

/* `state` points to the communicator whose attributes must go newest first. */
static int delete_in_order(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key;
    if (comm == *(MPI_Comm *)state)
        CHECK_EQUAL((intptr_t)value, --last_deleted);
    return MPI_SUCCESS;
}

/* -1 if it is not set. */
static intptr_t attribute_of(MPI_Comm comm, int key)
{
    void *value;
    int is_set;

    MPI_Comm_get_attr(comm, key, &value, &is_set);
    return is_set ? (intptr_t)value : -1;
}

static void check_many_keys(void)
{
    MPI_Comm comm, copy, ordered = MPI_COMM_NULL;

    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    for (int i = 0; i < MANY; i++)
        MPI_Comm_create_keyval(copy_in_order, delete_in_order, &numbers[shuffled(i, MANY)], &ordered);
    for (intptr_t i = 0; i < MANY; i++)
        MPI_Comm_set_attr(comm, numbers[i], (void *)i);
    MPI_Comm_dup(comm, &copy);
    for (int step = 0; step < MANY; step++) {
        int i = shuffled(step, MANY);

        CHECK_EQUAL(attribute_of(comm, numbers[i]), i);
        MPI_Comm_delete_attr(comm, numbers[i]);
        CHECK_EQUAL(attribute_of(comm, numbers[i]), -1);
        CHECK_EQUAL(attribute_of(copy, numbers[i]), i);
        MPI_Comm_free_keyval(&numbers[i]);
    }
    ordered = copy;
    MPI_Comm_free(&copy);
    CHECK_EQUAL(last_deleted, 0);
    MPI_Comm_free(&comm);
}

static void check_one_key_on_many(void)
{
    static MPI_Comm comms[SESSIONS];
    int key;

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    for (intptr_t i = 0; i < SESSIONS; i++) {
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
        MPI_Comm_set_attr(comms[i], key, (void *)i);
    }
    for (int step = 0; step < SESSIONS; step++) {
        int i = shuffled(step, SESSIONS);

        CHECK_EQUAL(attribute_of(comms[i], key), i);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Comm_free_keyval(&key);
}

static int number_at(MPI_Info info, int position)
{
    char key[MPI_MAX_INFO_KEY], value[MPI_MAX_INFO_KEY];
    int size = sizeof value, is_set;

    MPI_Info_get_nthkey(info, position, key);
    MPI_Info_get_string(info, key, &size, value, &is_set);
    CHECK(is_set && strcmp(key, value) == 0);
    return (int)strtol(key, NULL, 10);
}

static void check_info(void)
{
    MPI_Info info, copy;
    char key[16];
    int count;

    MPI_Info_create(&info);
    for (int i = 0; i < MANY; i++) {
        snprintf(key, sizeof key, "%d", i);
        MPI_Info_set(info, key, key);
    }
    for (int step = 0; step < MANY / 2; step++) {
        snprintf(key, sizeof key, "%d", 2 * shuffled(step, MANY / 2));
        MPI_Info_delete(info, key);
        CHECK_EQUAL(number_at(info, MANY - 2 - step), MANY - 1);
    }
    MPI_Info_dup(info, &copy);
    for (int i = 0; i < MANY / 2; i++) {
        CHECK_EQUAL(number_at(copy, i), 2 * i + 1);
        CHECK_EQUAL(number_at(info, 0), 2 * i + 1);
        snprintf(key, sizeof key, "%d", 2 * i + 1);
        MPI_Info_delete(info, key);
    }
    MPI_Info_get_nkeys(info, &count);
    CHECK_EQUAL(count, 0);
    MPI_Info_free(&copy);
    MPI_Info_free(&info);
}

/* Each frees what derives from it, and nothing else. */
static void check_sessions(void)
{
    static MPI_Session sessions[SESSIONS];
    static MPI_Group groups[SESSIONS];
    static MPI_Comm comms[SESSIONS];
    int size;

    for (int i = 0; i < SESSIONS; i++) {
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[i]);
        MPI_Group_from_session_pset(sessions[i], "mpi://SELF", &groups[i]);
        MPI_Comm_create_from_group(groups[i], "self", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comms[i]);
    }
    return_errors();
    for (int step = 0; step < SESSIONS; step++) {
        int i = shuffled(step, SESSIONS);

        CHECK_EQUAL(MPI_Comm_size(comms[i], &size), MPI_SUCCESS);
        CHECK_EQUAL(MPI_Group_size(groups[i], &size), MPI_SUCCESS);
        MPI_Session_finalize(&sessions[i]);
        if (step % 100 == 0) {
            CHECK_ERROR(MPI_Comm_size(comms[i], &size), MPI_ERR_COMM, "freed");
            CHECK_ERROR(MPI_Group_size(groups[i], &size), MPI_ERR_GROUP, "freed");
        }
    }
}

/* The lowest free value comes first. */
static void check_error_classes(void)
{
    int added;

    for (int i = 0; i < MANY; i++)
        MPI_Add_error_class(&numbers[i]);
    for (int step = 0; step < MANY; step++) {
        int low = step % (MANY / 4), middle = MANY / 2 + shuffled(step, MANY / 4), high = MANY - 1 - step % 3;
        int order[] = {low, middle, high};

        for (int i = 0; i < 3; i++)
            CHECK_EQUAL(MPI_Remove_error_class(numbers[order[(step + i) % 3]]), MPI_SUCCESS);
        for (int i = 0; i < 3; i++) {
            MPI_Add_error_class(&added);
            CHECK_EQUAL(added, numbers[order[i]]);
        }
    }
    for (int step = 0; step < MANY; step++)
        CHECK_EQUAL(MPI_Remove_error_class(numbers[shuffled(step, MANY)]), MPI_SUCCESS);
    CHECK_EQUAL(world_attribute(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
}

static void post_receives(MPI_Request requests[])
{
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
}

static void check_test_loops(void)
{
    static MPI_Request requests[MANY];
    int flag, index;

    post_receives(requests);
    for (int step = 0; step < MANY; step++) {
        MPI_Send(NULL, 0, MPI_INT, 0, step < MANY / 2 ? step : MANY / 2 + shuffled(step, MANY / 2), MPI_COMM_SELF);
        MPI_Testall(MANY, requests, &flag, MPI_STATUSES_IGNORE);
        CHECK_EQUAL(flag, step == MANY - 1);
    }
    post_receives(requests);
    for (int i = MANY - 1; i >= 0; i--) {
        MPI_Testany(MANY, requests, &index, &flag, MPI_STATUS_IGNORE);
        CHECK(!flag);
        MPI_Send(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF);
        MPI_Waitany(MANY, requests, &index, MPI_STATUS_IGNORE);
        CHECK_EQUAL(index, i);
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    check_many_keys();
    check_one_key_on_many();
    check_info();
    check_test_loops();
    check_sessions();
    check_error_classes();
    return MPI_Finalize();
}
