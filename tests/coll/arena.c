/* What is particular to a communicator that has been used enough to have an arena: calls send no messages, sleepers are
 * woken, a root runs ahead, sizes that differ are errors, and arenas are limited in number and are given back.
 *
 * An argument names a mistake to make instead, which the library must report. */
#include "tests/comm/common.h"

#include <minimpi/minimpi.h>

enum { CALLS_BEFORE_ARENA = 32, ARENAS_MAX = 64, RANKS_MAX = 19, LONG = 70000, AHEAD = 200 };

static int in[LONG], out[LONG], rank, size;

static MPI_Count messages_sent(void)
{
    MPI_Count value;

    MPIX_Counter_read(MPIX_COUNTER_MESSAGES_SENT, &value);
    return value;
}

static void wear_in(MPI_Comm comm)
{
    for (int call = 0; call <= CALLS_BEFORE_ARENA; call++)
        MPI_Barrier(comm);
}

static MPI_Comm worn_copy(void)
{
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    wear_in(comm);
    return comm;
}

static void check_sum(MPI_Comm comm, int count)
{
    for (int index = 0; index < count; index++)
        in[index] = index + rank;
    CHECK_EQUAL(MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    for (int index = 0; index < count; index++)
        CHECK_EQUAL(out[index], index * size + size * (size - 1) / 2);
}

static bool has_arena(MPI_Comm comm)
{
    MPI_Count before = messages_sent();

    check_sum(comm, 1);
    return messages_sent() == before;
}

static void check_no_messages(MPI_Comm comm)
{
    MPI_Count before = messages_sent();

    MPI_Barrier(comm);
    MPI_Bcast(in, 1000, MPI_INT, size - 1, comm);
    MPI_Reduce(in, out, 1000, MPI_INT, MPI_SUM, 1, comm);
    MPI_Allgather(in, 10, MPI_INT, out, 10, MPI_INT, comm);
    if (size > 2)
        MPI_Alltoall(in, 10, MPI_INT, out, 10, MPI_INT, comm);
    check_sum(comm, LONG);
    CHECK_EQUAL(messages_sent(), before);
}

/* The root makes more calls than there are slots, or writes more than there are blocks, while a reader is away. Each
 * side is late for long enough that the other sleeps. */
static void check_running_ahead(MPI_Comm comm, int count)
{
    for (int call = 0; call < AHEAD; call++) {
        if ((call == 0 && rank == size - 1) || (call == AHEAD / 2 && rank == 0))
            sleep_milliseconds(20);
        in[0] = in[count - 1] = rank == 0 ? call : -1;
        MPI_Bcast(in, count, MPI_INT, 0, comm);
        CHECK(in[0] == call && in[count - 1] == call);
    }
}

/* The standard does not promise it, but programs count on a small broadcast not waiting for its readers. */
static void check_root_does_not_wait(MPI_Comm comm)
{
    for (int call = 0; call < 2 * CALLS_BEFORE_ARENA; call++) {
        if (rank == 1)
            MPI_Recv(NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Bcast(in, 100, MPI_INT, 0, comm);
        if (rank == 0)
            MPI_Send(NULL, 0, MPI_INT, 1, 0, comm);
    }
}

/* However far apart the sizes are, all who depend on the odd rank hear of it, and the next call works. */
static void check_mismatch(MPI_Comm comm, int small, int large)
{
    out[small] = -1;
    int error = MPI_Bcast(rank == 0 ? in : out, rank == 0 ? large : small, MPI_INT, 0, comm);

    CHECK_EQUAL(error == MPI_SUCCESS, rank == 0);
    CHECK_EQUAL(out[small], -1);
    if (rank == 1)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "rank 0 sent more than");
    error = MPI_Bcast(out, rank == 0 ? small : large, MPI_INT, 0, comm);
    if (rank != 0)
        CHECK_ERROR(error, MPI_ERR_NOT_SAME, "sent fewer than");
    CHECK(MPI_Allreduce(in, out, rank == 1 ? large : small, MPI_INT, MPI_SUM, comm) != MPI_SUCCESS);
    error = MPI_Reduce(in, out, rank == 1 ? large : small, MPI_INT, MPI_SUM, 0, comm);
    if (rank == 0)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "rank 1 sent more than");
    check_sum(comm, LONG);
}

static void check_block_mismatch(MPI_Comm comm)
{
    int count = rank == 1 ? 2 : 1;

    CHECK(MPI_Allgather(in, count, MPI_INT, out, count, MPI_INT, comm) != MPI_SUCCESS);
    CHECK(MPI_Alltoall(in, count, MPI_INT, out, count, MPI_INT, comm) != MPI_SUCCESS);
    CHECK_ERROR(MPI_Allgather(in, 2, MPI_INT, out, 1, MPI_INT, comm), MPI_ERR_TRUNCATE, "more");
    CHECK_ERROR(MPI_Alltoall(in, 2, MPI_INT, out, 1, MPI_INT, comm), MPI_ERR_TRUNCATE, "more");
    check_sum(comm, 1);
}

/* Each word is a string of digits in base 3, so that the order of the operands shows. An item starts with 3 to the
 * power of their number. */
static void append(void *left, void *right, int *count, MPI_Datatype *type)
{
    int words;

    MPI_Type_size(*type, &words);
    words /= (int)sizeof(int);
    for (int *a = left, *b = right; b < (int *)right + *count * words; a += words, b += words) {
        for (int word = 1; word < words; word++)
            b[word] += a[word] * b[0];
        b[0] *= a[0];
    }
}

/* Pieces have fewer items than there are ranks, so that some slices are empty; or an item is too large for the arena.
 */
static void check_large_items(MPI_Comm comm, int words, int count)
{
    MPI_Datatype type;
    MPI_Op op;

    MPI_Type_contiguous(words, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(append, false, &op);
    for (int index = 0; index < words * count; index++)
        in[index] = index % words ? (index + rank) % 3 : 3;
    MPI_Allreduce(in, out, count, type, op, comm);
    MPI_Reduce(rank == 1 ? MPI_IN_PLACE : in, in, count, type, op, 1, comm);
    for (int index = 0; index < words * count; index++) {
        int expected = 0;

        for (int other = 0; other < size; other++)
            expected = 3 * expected + (index + other) % 3;
        CHECK(index % words == 0 || (out[index] == expected && (rank != 1 || in[index] == expected)));
    }
    MPI_Op_free(&op);
    MPI_Type_free(&type);
}

/* Only the last rank has too many, and the first frees each communicator before the others have read its data. */
static void check_limit(void)
{
    MPI_Comm pair, copies[ARENAS_MAX] = {0};

    MPI_Comm_split(MPI_COMM_WORLD, rank >= size - 2, 0, &pair);
    for (int index = 0; index < ARENAS_MAX && rank >= size - 2; index++) {
        MPI_Comm_dup(pair, &copies[index]);
        wear_in(copies[index]);
    }

    MPI_Comm comm = worn_copy();

    CHECK(!has_arena(comm));
    for (int index = 0; index < ARENAS_MAX && rank >= size - 2; index++) {
        in[99] = rank == size - 2 ? index : -1;
        MPI_Bcast(in, 100, MPI_INT, 0, copies[index]);
        CHECK_EQUAL(in[99], index);
        MPI_Comm_free(&copies[index]);
    }
    wear_in(comm);
    CHECK(has_arena(comm));
    MPI_Comm_free(&comm);
    MPI_Comm_free(&pair);
}

static void check_large_sums_open_early(void)
{
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    check_sum(comm, LONG);
    CHECK(!has_arena(comm));
    for (int call = 0; call < 3; call++)
        check_sum(comm, LONG);
    CHECK(has_arena(comm));
    MPI_Comm_free(&comm);
}

static long shared_kib(void)
{
    return proc_kib("/proc/self/status", "RssShmem:");
}

static void check_memory_returns(void)
{
    long before = 0;

    for (int round = 0; round < 12; round++) {
        MPI_Comm comm = worn_copy();

        check_sum(comm, LONG);
        MPI_Comm_free(&comm);
        if (round == 1)
            before = shared_kib();
    }
    CHECK_THAT(shared_kib() - before < 512 * size, "shared memory grew by %ld KiB", shared_kib() - before);
}

static void make_mistake(const char *mistake)
{
    wear_in(MPI_COMM_WORLD);
    if (strcmp(mistake, "kinds") == 0 && rank == 0)
        MPI_Allreduce(in, out, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    else if (strcmp(mistake, "kinds") == 0)
        MPI_Reduce_scatter_block(in, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    else if (strcmp(mistake, "roots") == 0)
        MPI_Bcast(in, 1, MPI_INT, 1 - rank, MPI_COMM_WORLD);
    else if (strcmp(mistake, "unread") == 0)
        MPI_Bcast(in, 1, MPI_INT, rank, MPI_COMM_WORLD);
    else if (rank == 1)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (strcmp(mistake, "passed") == 0)
        MPI_Bcast(in, 0, MPI_INT, 0, MPI_COMM_WORLD);
}

static void check_all(void)
{
    MPI_Comm comm;

    return_errors();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK(!has_arena(comm));
    check_root_does_not_wait(comm);
    wear_in(comm);
    check_no_messages(comm);
    check_root_does_not_wait(comm);
    check_running_ahead(comm, 1);
    check_running_ahead(comm, 50);
    check_running_ahead(comm, 5000);
    for (int count = 1; count <= 100; count++) /* in the slot, in its tail, and in a block */
        check_sum(comm, count);
    check_mismatch(comm, 50, 100);
    check_mismatch(comm, 1, 2);
    check_mismatch(comm, 1, LONG);
    check_mismatch(comm, LONG / 2, LONG);
    check_block_mismatch(comm);
    check_large_items(comm, 2000, 2);
    check_large_items(comm, 2000, 17);
    check_large_items(comm, 2100, 5);
    MPI_Comm_free(&comm);
    if (size <= 3) {
        check_large_sums_open_early();
        check_limit();
        check_memory_returns();
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    CHECK(size <= RANKS_MAX);
    if (argc > 1)
        make_mistake(argv[1]);
    else
        check_all();
    MPI_Finalize();
    return 0;
}
