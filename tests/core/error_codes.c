/* Classes and strings of the library's codes, and of those that the program adds and removes. */
#include "tests/harness/check.h"

static int class_of(int code)
{
    int error_class;

    CHECK_EQUAL(MPI_Error_class(code, &error_class), MPI_SUCCESS);
    return error_class;
}

static const char *string_of(int code)
{
    static char string[MPI_MAX_ERROR_STRING];
    int length;

    CHECK_EQUAL(MPI_Error_string(code, string, &length), MPI_SUCCESS);
    CHECK_EQUAL(length, strlen(string));
    return string;
}

static void check_standard_classes(void)
{
    int error_class;

    for (int code = MPI_SUCCESS; code <= MPI_ERR_ABI; code++)
        CHECK(class_of(code) == code && strstr(string_of(code), "(MPI_"));
    for (int code = MPI_T_ERR_CANNOT_INIT; code <= MPI_T_ERR_PVAR_NO_ATOMIC; code++)
        CHECK(class_of(code) == code && strstr(string_of(code), "(MPI_T_ERR_"));
    CHECK_ERROR(MPI_Error_class(-1, &error_class), MPI_ERR_ARG, "errorcode is -1");
    CHECK_ERROR(MPI_Error_class(MPI_ERR_LASTCODE + 1, &error_class), MPI_ERR_ARG, "not an error code");
    CHECK(strcmp(string_of(-1), "unknown error code -1") == 0);
}

/* A code keeps its own text while newer ones are made, and its class however many are. */
static void check_old_codes(void)
{
    int old = MPI_Send(NULL, 0, MPI_INT, 77, 0, MPI_COMM_WORLD);
    char ending[64];

    snprintf(ending, sizeof ending, "(MPI_ERR_RANK on rank %d)", rank_in(MPI_COMM_WORLD));
    CHECK_ERROR(old, MPI_ERR_RANK, ending);
    for (int i = 0; i < 1000; i++) {
        int code = MPI_Send(NULL, -1, MPI_INT, 0, 0, MPI_COMM_WORLD);

        CHECK(code <= MPI_ERR_LASTCODE);
        CHECK_ERROR(code, MPI_ERR_COUNT, "MPI_Send: count is -1");
        CHECK_ERROR(old, MPI_ERR_RANK, i < 200 ? "MPI_Send: dest is 77" : "MPI_ERR_RANK");
    }
    CHECK_ERROR(old, MPI_ERR_RANK, "invalid rank");
}

static void check_added(void)
{
    char too_long[MPI_MAX_ERROR_STRING + 1] = {0};
    int error_class, code, other;

    MPI_Add_error_class(&error_class);
    MPI_Add_error_code(error_class, &code);
    MPI_Add_error_code(MPI_ERR_IO, &other);
    CHECK(error_class > MPI_ERR_LASTCODE && world_attribute(MPI_LASTUSEDCODE) >= error_class);
    CHECK(class_of(error_class) == error_class && class_of(code) == error_class && class_of(other) == MPI_ERR_IO);
    CHECK(strcmp(string_of(code), "") == 0);
    MPI_Add_error_string(code, "first");
    MPI_Add_error_string(code, "second");
    CHECK(strcmp(string_of(code), "second") == 0);

    memset(too_long, 'x', MPI_MAX_ERROR_STRING);
    CHECK_ERROR(MPI_Add_error_string(code, too_long), MPI_ERR_ARG, "the limit is 511");
    CHECK_ERROR(MPI_Add_error_string(MPI_ERR_TAG, "mine"), MPI_ERR_ARG, "has not added");
    CHECK_ERROR(MPI_Add_error_code(code, &other), MPI_ERR_ARG, "not an error class");
    CHECK_ERROR(MPI_Remove_error_class(error_class), MPI_ERR_ARG, "still has codes");
    CHECK_ERROR(MPI_Remove_error_class(code), MPI_ERR_ARG, "not a class");
    CHECK_ERROR(MPI_Remove_error_code(error_class), MPI_ERR_ARG, "is a class");
    CHECK_ERROR(MPI_Remove_error_code(code), MPI_ERR_ARG, "still has a string");

    CHECK_EQUAL(MPI_Remove_error_string(code), MPI_SUCCESS);
    CHECK_ERROR(MPI_Remove_error_string(code), MPI_ERR_ARG, "has no string");
    CHECK_EQUAL(MPI_Remove_error_code(code), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Remove_error_class(error_class), MPI_SUCCESS);
    CHECK_ERROR(MPI_Remove_error_code(code), MPI_ERR_ARG, "has not added");
    CHECK_EQUAL(class_of(other), MPI_ERR_IO);
    CHECK_EQUAL(MPI_Remove_error_code(other), MPI_SUCCESS);
    CHECK_EQUAL(world_attribute(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
}

static void check_many_added(void)
{
    enum { CLASSES = 1000 };
    int classes[CLASSES], again;

    for (int i = 0; i < CLASSES; i++)
        MPI_Add_error_class(&classes[i]);
    MPI_Remove_error_class(classes[10]);
    MPI_Add_error_class(&again);
    CHECK_EQUAL(again, classes[10]);
    for (int i = 0; i < CLASSES; i++)
        CHECK_EQUAL(MPI_Remove_error_class(classes[i]), MPI_SUCCESS);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    check_standard_classes();
    check_old_codes();
    check_added();
    check_many_added();
    MPI_Finalize();
    return 0;
}
