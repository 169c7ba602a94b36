/* When copy and delete functions run, what they may do, and what their failure leaves behind. */
#include "tests/harness/check.h"

enum { OWN_CODE = 123456 };

static char values[] = "abcdef";
static char events[32]; /* each deleted value, in order */
static const char *failing_copy, *failing_delete;
static int other_key;

static bool deleted(const char *expected)
{
    bool is_right = strcmp(events, expected) == 0;

    memset(events, 0, sizeof events);
    return is_right;
}

static char *value_in(MPI_Comm comm, int keyval)
{
    char *value;
    int flag;

    CHECK_EQUAL(MPI_Comm_get_attr(comm, keyval, &value, &flag), MPI_SUCCESS);
    return flag ? value : NULL;
}

static int note_deletion(const char *value)
{
    if (value == failing_delete)
        return OWN_CODE;
    events[strlen(events)] = *value;
    return MPI_SUCCESS;
}

static int on_delete(MPI_Comm comm, int keyval, void *value, void *state)
{
    CHECK(value_in(comm, keyval) == value && state == events);
    return note_deletion(value);
}

/* The duplicate's value is three letters on. */
static int on_copy(MPI_Comm comm, int keyval, void *state, void *value, void *copy, int *flag)
{
    CHECK(value_in(comm, keyval) == value && state == events);
    *(char **)copy = (char *)value + 3;
    *flag = true;
    return value == failing_copy ? OWN_CODE : MPI_SUCCESS;
}

static void check_copy_and_delete(void)
{
    MPI_Comm comm, copy;
    int keys[3];

    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    for (int i = 0; i < 3; i++) {
        MPI_Comm_create_keyval(on_copy, on_delete, &keys[i], events);
        MPI_Comm_set_attr(comm, keys[i], &values[i]);
        MPI_Comm_free_keyval(&(int){keys[i]});
    }
    MPI_Comm_dup(comm, &copy);
    MPI_Comm_free(&copy);
    CHECK(deleted("fed"));

    failing_copy = &values[2];
    CHECK_EQUAL(MPI_Comm_dup(comm, &copy), OWN_CODE);
    CHECK(deleted("ed"));

    failing_delete = &values[1];
    CHECK_EQUAL(MPI_Comm_delete_attr(comm, keys[1]), OWN_CODE);
    CHECK_EQUAL(MPI_Comm_free(&comm), OWN_CODE);
    CHECK(deleted("c") && value_in(comm, keys[1]) == &values[1]);
    failing_copy = failing_delete = NULL;
    CHECK_EQUAL(MPI_Comm_free(&comm), MPI_SUCCESS);
    CHECK(deleted("ba"));
    CHECK_ERROR(MPI_Comm_free_keyval(&keys[0]), MPI_ERR_KEYVAL, "has been freed");
}

static void check_replacement(void)
{
    int key;

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, events);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, &values[0]);
    failing_delete = &values[0];
    CHECK_EQUAL(MPI_Comm_set_attr(MPI_COMM_WORLD, key, &values[1]), OWN_CODE);
    CHECK(value_in(MPI_COMM_WORLD, key) == &values[0]);
    failing_delete = NULL;
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, &values[1]);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    CHECK(deleted("ab") && !value_in(MPI_COMM_WORLD, key));
    CHECK_EQUAL(MPI_Comm_delete_attr(MPI_COMM_WORLD, key), MPI_SUCCESS);
    MPI_Comm_free_keyval(&key);
    CHECK_EQUAL(key, MPI_KEYVAL_INVALID);
}

/* Removes its own attribute again, another attribute, and its own key. */
static int meddle(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)state;
    CHECK_EQUAL(MPI_Comm_delete_attr(comm, keyval), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Comm_delete_attr(comm, other_key), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Comm_free_keyval(&keyval), MPI_SUCCESS);
    return note_deletion(value);
}

static void check_meddling(void)
{
    MPI_Comm comm, copy;
    int key;

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &other_key, events);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, meddle, &key, NULL);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_attr(comm, other_key, &values[0]);
    MPI_Comm_set_attr(comm, key, &values[1]);
    MPI_Comm_dup(comm, &copy);
    CHECK(!value_in(copy, other_key) && value_in(copy, key) == &values[1]);
    MPI_Comm_free(&comm);
    CHECK_ERROR(MPI_Comm_set_attr(copy, key, NULL), MPI_ERR_KEYVAL, "has been freed");
    MPI_Comm_free(&copy);
    CHECK(deleted("abb"));
    MPI_Comm_free_keyval(&other_key);
}

static int on_type_delete(MPI_Datatype type, int keyval, void *value, void *state)
{
    (void)type, (void)keyval, (void)state;
    return note_deletion(value);
}

static int on_window_delete(MPI_Win window, int keyval, void *value, void *state)
{
    (void)window, (void)keyval, (void)state;
    return note_deletion(value);
}

static void check_other_kinds(void)
{
    int type_key, window_key;
    MPI_Datatype type;
    MPI_Win window;

    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, on_type_delete, &type_key, NULL);
    MPI_Type_set_attr(MPI_INT, type_key, &values[0]);
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_free(&type);
    MPI_Type_delete_attr(MPI_INT, type_key);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_window_delete, &window_key, NULL);
    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_SELF, &window);
    MPI_Win_set_attr(window, window_key, &values[1]);
    MPI_Win_free(&window);
    CHECK(deleted("aab"));
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, type_key, NULL), MPI_ERR_KEYVAL, "for a datatype and not for a comm");
    CHECK_ERROR(MPI_Type_free_keyval(&window_key), MPI_ERR_KEYVAL, "for a window");
    MPI_Type_free_keyval(&type_key);
    MPI_Win_free_keyval(&window_key);
}

static void check_predefined(void)
{
    int tag = world_attribute(MPI_TAG_UB);
    MPI_Status status;

    MPI_Sendrecv(NULL, 0, MPI_INT, 0, tag, NULL, 0, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_SELF, &status);
    CHECK(tag >= 32767 && status.MPI_TAG == tag);
    CHECK(world_attribute(MPI_IO) == MPI_ANY_SOURCE && world_attribute(MPI_HOST) == MPI_PROC_NULL);
    CHECK(world_attribute(MPI_APPNUM) == 0 && world_attribute(MPI_WTIME_IS_GLOBAL) == 0);
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL, "predefined");
    CHECK_ERROR(MPI_Comm_delete_attr(MPI_COMM_WORLD, MPI_IO), MPI_ERR_KEYVAL, "predefined");
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_KEYVAL_INVALID, NULL), MPI_ERR_KEYVAL, "MPI_KEYVAL_INVALID");
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, -3, NULL), MPI_ERR_KEYVAL, "keyval is -3");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    check_copy_and_delete();
    check_replacement();
    check_meddling();
    check_other_kinds();
    check_predefined();
    MPI_Finalize();
    return 0;
}
