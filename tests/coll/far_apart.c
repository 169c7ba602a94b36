/* A user's operation on a datatype of absolute addresses, whose item spans the data segment, the heap and the stack. */
#include "tests/coll/forms.h"

enum { PARTS = 3 };

static MPI_Aint addresses[PARTS];

/* Appends the digits of `inout`, which has no zeros, to those of `in`. */
static void append(void *in, void *inout, int *count, MPI_Datatype *type) /* NOLINT(readability-non-const-parameter) */
{
    (void)type;
    CHECK_EQUAL(*count, 1);
    for (int part = 0; part < PARTS; part++) {
        long left = *(long *)((uintptr_t)in + (uintptr_t)addresses[part]);
        long *right = (long *)((uintptr_t)inout + (uintptr_t)addresses[part]);

        for (long rest = *right; rest; rest /= 10)
            left *= 10;
        *right += left;
    }
}

int main(int argc, char **argv)
{
    static long global;
    long local, *parts[PARTS] = {&local, &global, allocate(sizeof(long))};
    MPI_Datatype type;
    MPI_Op op;

    MPI_Init(&argc, &argv);
    for (int part = 0; part < PARTS; part++)
        MPI_Get_address(parts[part], &addresses[part]);
    MPI_Type_create_hindexed_block(PARTS, 1, addresses, MPI_LONG, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(append, false, &op);
    for (enum form form = BLOCKING; form < FORMS; form++) {
        for (int part = 0; part < PARTS; part++)
            *parts[part] = 1 + part + rank_in(MPI_COMM_WORLD);
        IN_FORM(form, Allreduce, Iallreduce, , MPI_IN_PLACE, MPI_BOTTOM, 1, type, op, MPI_COMM_WORLD);
        for (int part = 0; part < PARTS; part++)
            CHECK_EQUAL(*parts[part], 123 + 111 * part);
    }
    MPI_Op_free(&op);
    MPI_Type_free(&type);
    free(parts[2]);
    MPI_Finalize();
    return 0;
}
