/* An Allreduce gives every rank the same bits, in every form and each time, even with NaNs and signed zeros. Reduce and
 * Reduce_scatter give the same in every form too. */
#include "tests/coll/forms.h"

static void draw(double values[], int count, uint64_t state)
{
    for (int index = 0; index < count; index++) {
        uint64_t nan = UINT64_C(0x7ff8) << 48 | random_below(&state, 1 << 20);

        if (index % 4 == 0)
            values[index] = random_below(&state, 2) ? 0.0 : -0.0;
        else if (index % 4 == 1 && random_below(&state, 2))
            memcpy(&values[index], &nan, sizeof nan);
        else
            values[index] = (double)random_below(&state, 1000) / (double)(1 + random_below(&state, 1000));
    }
}

static void check_others(MPI_Op op, int count, const void *input, void *first, void *result)
{
    int ranks = size_of(MPI_COMM_WORLD), root = ranks / 2, block = count / ranks;

    for (enum form form = BLOCKING; form <= NONBLOCKING; form++)
        IN_FORM(form, Reduce, Ireduce, , input, form == BLOCKING ? first : result, count, MPI_DOUBLE, op, root,
                MPI_COMM_WORLD);
    CHECK(rank_in(MPI_COMM_WORLD) != root || memcmp(result, first, (size_t)count * sizeof(double)) == 0);
    for (enum form form = BLOCKING; form <= NONBLOCKING; form++)
        IN_FORM(form, Reduce_scatter_block, Ireduce_scatter_block, , input, form == BLOCKING ? first : result, block,
                MPI_DOUBLE, op, MPI_COMM_WORLD);
    CHECK(memcmp(result, first, (size_t)block * sizeof(double)) == 0);
}

static void check_op(MPI_Op op, int count)
{
    size_t size = (size_t)count * sizeof(double);
    void *input = allocate(size), *first = allocate(size), *result = allocate(size);
    int rank = rank_in(MPI_COMM_WORLD);

    draw(input, count, (uint64_t)rank << 32);
    MPI_Allreduce(input, first, count, MPI_DOUBLE, op, MPI_COMM_WORLD);
    MPI_Bcast(first, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (enum form form = BLOCKING; form < FORMS; form++) {
        memset(result, 0, size);
        IN_FORM(form, Allreduce, Iallreduce, , input, result, count, MPI_DOUBLE, op, MPI_COMM_WORLD);
        CHECK(memcmp(result, first, size) == 0);
        memcpy(result, input, size);
        IN_FORM(form, Allreduce, Iallreduce, , MPI_IN_PLACE, result, count, MPI_DOUBLE, op, MPI_COMM_WORLD);
        CHECK(memcmp(result, first, size) == 0);
    }
    check_others(op, count, input, first, result);
    free(input);
    free(first);
    free(result);
}

int main(int argc, char **argv)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
    const int counts[] = {2, 103, 4099, 40001};

    MPI_Init(&argc, &argv);
    /* Only blocking calls use the arena that this brings, and the others use messages. */
    for (int call = 0; call < 40; call++)
        MPI_Barrier(MPI_COMM_WORLD);
    for (size_t op = 0; op < COUNT_OF(ops); op++)
        for (size_t count = 0; count < COUNT_OF(counts); count++)
            check_op(ops[op], counts[count]);
    MPI_Finalize();
    return 0;
}
