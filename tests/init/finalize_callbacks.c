/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first, while all of MPI still works. */
#include "tests/harness/check.h"

enum { KEYS = 3 };

static int order[KEYS + 1], deleted;

static int on_delete(MPI_Comm comm, int keyval, void *value, void *state)
{
    int finalized, one = 1, sum;

    (void)keyval, (void)state;
    MPI_Finalized(&finalized);
    CHECK(!finalized && deleted <= KEYS);
    CHECK(comm == (deleted < KEYS ? MPI_COMM_SELF : MPI_COMM_WORLD));
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, size_of(MPI_COMM_WORLD));
    order[deleted++] = *(int *)value;
    return MPI_SUCCESS;
}

int main(void)
{
    static int values[KEYS + 1] = {0, 1, 2, 3};

    MPI_Init(NULL, NULL);
    for (int i = 0; i <= KEYS; i++) {
        int keyval;

        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &keyval, NULL);
        MPI_Comm_set_attr(i < KEYS ? MPI_COMM_SELF : MPI_COMM_WORLD, keyval, &values[i]);
        MPI_Comm_free_keyval(&keyval);
    }
    MPI_Finalize();
    CHECK_EQUAL(deleted, KEYS + 1);
    CHECK(order[0] == 2 && order[1] == 1 && order[2] == 0 && order[3] == 3);
    return 0;
}
