/* Names, attributes, the types chosen by their properties, and a type that is freed while it is in use. */
#include "tests/harness/check.h"

static void check_name(MPI_Datatype type, const char *expected)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;

    MPI_Type_get_name(type, name, &length);
    CHECK_THAT(strcmp(name, expected) == 0, "the name is \"%s\", not \"%s\"", name, expected);
    CHECK_EQUAL(length, strlen(expected));
}

static void check_names(void)
{
    char long_name[2 * MPI_MAX_OBJECT_NAME] = "";
    MPI_Datatype type;

    check_name(MPI_2DOUBLE_PRECISION, "MPI_2DOUBLE_PRECISION");
    check_name(MPI_C_FLOAT_COMPLEX, "MPI_C_COMPLEX");
    check_name(MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL");
    check_name(MPI_LONG_LONG, "MPI_LONG_LONG_INT");
    MPI_Type_set_name(MPI_FLOAT, " single  ");
    check_name(MPI_FLOAT, " single");
    MPI_Type_dup(MPI_FLOAT, &type);
    check_name(type, "");
    MPI_Type_set_name(type, memset(long_name, 'x', sizeof long_name - 1));
    long_name[MPI_MAX_OBJECT_NAME - 1] = '\0';
    check_name(type, long_name);
    MPI_Type_free(&type);
}

static int deletions, callback_result;

static int count_deletion(MPI_Datatype type, int key, void *value, void *state)
{
    int size;

    (void)key, (void)value, (void)state;
    CHECK(MPI_Type_size(type, &size) == MPI_SUCCESS);
    deletions++;
    return callback_result;
}

static int copy_value(MPI_Datatype type, int key, void *state, void *value, void *copy, int *flag)
{
    (void)type, (void)key, (void)state;
    *(void **)copy = value;
    *flag = 1;
    return callback_result;
}

static void check_attributes(void)
{
    MPI_Datatype first, second;
    int key, flag;
    void *value;

    MPI_Type_create_keyval(copy_value, count_deletion, &key, NULL);
    MPI_Type_set_attr(MPI_INT, key, &key);
    MPI_Type_dup(MPI_INT, &first);
    MPI_Type_get_attr(first, key, &value, &flag);
    CHECK(flag && value == &key);

    callback_result = MPI_ERR_OTHER;
    CHECK(MPI_Type_dup(first, &second) != MPI_SUCCESS && second == MPI_DATATYPE_NULL);
    CHECK(MPI_Type_free(&first) != MPI_SUCCESS && first != MPI_DATATYPE_NULL);
    callback_result = MPI_SUCCESS;
    deletions = 0;

    MPI_Type_contiguous(2, first, &second);
    MPI_Type_get_attr(second, key, &value, &flag);
    CHECK(!flag);
    MPI_Type_free(&first);
    CHECK_EQUAL(deletions, 1);
    MPI_Type_free(&second);
    MPI_Type_delete_attr(MPI_INT, key);
    CHECK_EQUAL(deletions, 2);
    MPI_Type_free_keyval(&key);
}

static void check_chosen_types(void)
{
    MPI_Datatype type, again;
    int size;

    MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type);
    CHECK(type == MPI_REAL8);
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 2, &type);
    CHECK(type == MPI_INTEGER2);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 32, &type);
    CHECK(type == MPI_COMPLEX32);
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
    CHECK(type == MPI_DOUBLE_INT);
    MPI_Type_get_value_index(MPI_BYTE, MPI_INT, &type);
    CHECK(type == MPI_DATATYPE_NULL);

    MPI_Type_create_f90_complex(7, 30, &type);
    MPI_Type_create_f90_complex(7, 30, &again);
    MPI_Type_size(type, &size);
    CHECK(type == again && size == 16);
    MPI_Type_create_f90_real(7, 30, &again);
    MPI_Type_size(again, &size);
    CHECK(type != again && size == 8);
    CHECK_ERROR(MPI_Type_free(&type), MPI_ERR_TYPE, "predefined");
}

static void check_many_kinds(void)
{
    enum { PRECISIONS = 16, RANGES = 300 };
    static MPI_Datatype types[PRECISIONS][RANGES];

    for (int i = 0; i < PRECISIONS * RANGES; i++)
        MPI_Type_create_f90_real(i / RANGES, i % RANGES, &types[i / RANGES][i % RANGES]);
    for (int i = 0; i < PRECISIONS * RANGES; i++) {
        MPI_Datatype again;
        int numbers[2];

        MPI_Type_create_f90_real(i / RANGES, i % RANGES, &again);
        CHECK(again == types[i / RANGES][i % RANGES]);
        MPI_Type_get_contents(again, 2, 0, 0, numbers, NULL, NULL);
        CHECK(numbers[0] == i / RANGES && numbers[1] == i % RANGES);
    }
}

static void check_freed_in_use(void)
{
    int sent[2] = {1, 2}, received[4] = {0}, size;
    MPI_Datatype type, stale;
    MPI_Request request;

    MPI_Type_vector(2, 1, 3, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Recv_init(received, 1, type, 0, 0, MPI_COMM_SELF, &request);
    stale = type;
    MPI_Type_free(&type);
    CHECK_ERROR(MPI_Type_size(stale, &size), MPI_ERR_TYPE, "freed");
    MPI_Start(&request);
    MPI_Send(sent, 2, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received[0] == 1 && received[1] == 0 && received[3] == 2);
    MPI_Request_free(&request);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return_errors();
    check_names();
    check_attributes();
    check_chosen_types();
    check_many_kinds();
    check_freed_in_use();
    MPI_Finalize();
    return 0;
}
