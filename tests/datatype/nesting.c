/* The deepest types work on a small stack, deeper ones are refused, and shared parts cost nothing. */
#include "tests/harness/check.h"

#include <pthread.h>

enum { LIMIT = 2048, STACK_BYTES = 256 << 10 };

/* Replaces `type` by a struct of it, `middle` at `offset`, and `repeats` more of it. */
static int nest(MPI_Datatype *type, MPI_Datatype middle, MPI_Aint offset, int repeats)
{
    MPI_Datatype inner = *type;
    int error = MPI_Type_create_struct(3, (int[]){1, 1, repeats}, (MPI_Aint[]){0, offset, 3},
                                       (MPI_Datatype[]){inner, middle, inner}, type);

    if (!error && inner != MPI_INT8_T)
        MPI_Type_free(&inner);
    return error;
}

static void check_chain(void)
{
    static char source[3 * LIMIT + 1], packed[LIMIT + 1], external[LIMIT + 1];
    MPI_Datatype type = MPI_INT8_T;
    MPI_Aint external_position = 0;
    MPI_Status status;
    int position = 0, count;

    for (int level = 1; level <= LIMIT; level++)
        CHECK(!nest(&type, MPI_CHAR, 3 * level - level % 2, 0));
    CHECK_ERROR(nest(&type, MPI_CHAR, 0, 0), MPI_ERR_TYPE, "2048");
    MPI_Type_commit(&type);
    fill(source, sizeof source, 1);
    CHECK(!MPI_Pack(source, 1, type, packed, sizeof packed, &position, MPI_COMM_SELF));
    CHECK(!MPI_Pack_external("external32", source, 1, type, external, sizeof external, &external_position));
    for (int level = 0; level <= LIMIT; level++)
        CHECK(packed[level] == source[3 * level - level % 2] && external[level] == packed[level]);
    MPI_Status_set_elements(&status, type, 1);
    MPI_Get_elements(&status, type, &count);
    CHECK_EQUAL(count, 1);
    MPI_Type_free(&type);
}

/* Each level holds the one below twice, until the size overflows. */
static void check_doubling(void)
{
    MPI_Datatype type = MPI_INT8_T;
    MPI_Count size, count;
    MPI_Status status;

    for (int level = 1; level <= 62; level++)
        CHECK(!nest(&type, MPI_CHAR, 1000, 1));
    CHECK_ERROR(nest(&type, MPI_CHAR, 1000, 1), MPI_ERR_ARG, "overflows");
    MPI_Type_commit(&type);
    MPI_Pack_external_size_c("external32", 1, type, &size);
    CHECK_EQUAL(size, INT64_MAX);
    CHECK(!MPI_Status_set_elements_c(&status, type, size - 5));
    MPI_Get_elements_c(&status, type, &count);
    CHECK_EQUAL(count, size - 5);
    MPI_Type_free(&type);
}

/* An empty type can double without end. */
static void check_empty_doubling(void)
{
    MPI_Datatype empty, type;
    MPI_Aint position = 0;
    char source[4] = {1, 2, 3, 4}, external[2];

    MPI_Type_contiguous(0, MPI_INT, &empty);
    for (int level = 0; level < 1000; level++)
        CHECK(!nest(&empty, empty, 8, 1));
    MPI_Type_create_struct(3, (int[]){1, 9, 1}, (MPI_Aint[]){0, 1, 3}, (MPI_Datatype[]){MPI_CHAR, empty, MPI_BYTE},
                           &type);
    MPI_Type_free(&empty);
    MPI_Type_commit(&type);
    CHECK(!MPI_Pack_external("external32", source, 1, type, external, sizeof external, &position));
    CHECK(position == 2 && external[0] == 1 && external[1] == 4);
    MPI_Type_free(&type);
}

static void *run(void *unused)
{
    check_chain();
    check_doubling();
    check_empty_doubling();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    return_errors();
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, run, NULL) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    MPI_Finalize();
    return 0;
}
