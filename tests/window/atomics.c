/* Usage: atomics [device]. Accumulates are exact under acc_single_intrinsic, whoever makes them. With the argument, the
 * network's atomics must be in use. */
#include "tests/harness/check.h"

#include <stddef.h>

enum { ROUNDS = 20, MANY = 3 };

struct cells {
    int64_t sum, tickets, many[2 * MANY];
    double real;
    int32_t largest, owner, guarded;
    uint32_t bits, flips;
    int16_t narrow;
};

static int rank, size;

#define AT(member) ((MPI_Aint)offsetof(struct cells, member))

static bool uses_device(MPI_Win win)
{
    char value[8];
    int length = sizeof value, is_set;
    MPI_Info info;

    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, "acc_single_intrinsic", &length, value, &is_set);
    MPI_Info_free(&info);
    return is_set;
}

static int32_t swap(MPI_Win win, int target, int32_t expected, int32_t value)
{
    int32_t old;

    MPI_Compare_and_swap(&value, &expected, &old, MPI_INT32_T, target, AT(owner), win);
    MPI_Win_flush(target, win);
    return old;
}

/* A read and a write that only a lock made of swaps keeps together. */
static void increment_under_lock(MPI_Win win, int target)
{
    int32_t count;

    while (swap(win, target, 0, -rank - 1) != 0)
        continue;
    MPI_Fetch_and_op(NULL, &count, MPI_INT32_T, target, AT(guarded), MPI_NO_OP, win);
    MPI_Win_flush(target, win);
    count++;
    MPI_Accumulate(&count, 1, MPI_INT32_T, target, AT(guarded), 1, MPI_INT32_T, MPI_REPLACE, win);
    MPI_Win_flush(target, win);
    CHECK_EQUAL(swap(win, target, -rank - 1, 0), -rank - 1);
}

/* Returns the ticket that it drew. */
static int64_t update_all(MPI_Win win, int target, int round, MPI_Datatype every_other)
{
    const int64_t one = 1, minus = -(INT64_C(1) << 40), many[MANY] = {1, 2, 3};
    const uint32_t bit = 1U << rank;
    const int32_t number = rank * ROUNDS + round;
    const int16_t narrow = 2;
    const double half = 0.5;
    int64_t ticket;

    MPI_Accumulate(&minus, 1, MPI_INT64_T, target, AT(sum), 1, MPI_INT64_T, MPI_SUM, win);
    MPI_Fetch_and_op(&one, &ticket, MPI_INT64_T, target, AT(tickets), MPI_SUM, win);
    MPI_Accumulate(many, MANY, MPI_INT64_T, target, AT(many), 1, every_other, MPI_SUM, win);
    MPI_Accumulate(&half, 1, MPI_DOUBLE, target, AT(real), 1, MPI_DOUBLE, MPI_SUM, win);
    MPI_Accumulate(&number, 1, MPI_INT32_T, target, AT(largest), 1, MPI_INT32_T, MPI_MAX, win);
    MPI_Accumulate(&bit, 1, MPI_UINT32_T, target, AT(bits), 1, MPI_UINT32_T, MPI_BOR, win);
    MPI_Accumulate(&bit, 1, MPI_UINT32_T, target, AT(flips), 1, MPI_UINT32_T, MPI_BXOR, win);
    MPI_Accumulate(&narrow, 1, MPI_INT16_T, target, AT(narrow), 1, MPI_INT16_T, MPI_SUM, win);
    MPI_Win_flush(target, win);
    if (round % 4 == 0)
        increment_under_lock(win, target);
    return ticket;
}

static void check_cells(const struct cells *cells, int64_t count)
{
    CHECK_EQUAL(cells->sum, -(INT64_C(1) << 40) * count);
    CHECK_EQUAL(cells->tickets, count);
    for (int i = 0; i < 2 * MANY; i++)
        CHECK_EQUAL(cells->many[i], i % 2 ? 0 : (i / 2 + 1) * count);
    CHECK_EQUAL(2 * cells->real, count);
    CHECK_EQUAL(cells->largest, count - 1);
    CHECK_EQUAL(cells->guarded, count / 4);
    CHECK_EQUAL(cells->bits, (1U << size) - 1);
    CHECK_EQUAL(cells->flips, 0);
    CHECK_EQUAL(cells->narrow, 2 * count);
}

static void test_contention(MPI_Win win, const struct cells *cells, int target)
{
    int64_t tickets = 0, count = (int64_t)size * ROUNDS;
    MPI_Datatype every_other;

    MPI_Type_vector(MANY, 1, 2, MPI_INT64_T, &every_other);
    MPI_Type_commit(&every_other);
    for (int round = 0; round < ROUNDS; round++)
        tickets += update_all(win, target, round, every_other);
    MPI_Type_free(&every_other);
    MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(tickets, count * (count - 1) / 2);
    MPI_Win_sync(win);
    if (rank == target)
        check_cells(cells, count);
}

static void test_misaligned(MPI_Win win)
{
    const int64_t one = 1;

    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Accumulate(&one, 1, MPI_INT64_T, 0, 4, 1, MPI_INT64_T, MPI_SUM, win), MPI_ERR_DISP,
                "acc_single_intrinsic");
}

int main(int argc, char **argv)
{
    static struct cells own;
    struct cells *cells = &own;
    MPI_Win wins[2];

    MPI_Init(&argc, &argv);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);

    MPI_Info info = info_with("acc_single_intrinsic", "true");
    MPI_Win_create(&own, sizeof own, 1, info, MPI_COMM_WORLD, &wins[0]);
    MPI_Win_allocate(sizeof own, 1, info, MPI_COMM_WORLD, &cells, &wins[1]);
    for (int i = 0; i < 2; i++) {
        CHECK(argc == 1 || uses_device(wins[i]));
        MPI_Win_lock_all(0, wins[i]);
        test_contention(wins[i], i ? cells : &own, i * (size - 1));
        if (uses_device(wins[i]))
            test_misaligned(wins[i]);
        MPI_Win_unlock_all(wins[i]);
        MPI_Win_free(&wins[i]);
    }

    /* One rank without the key would use its processor, so nobody may use the device. */
    MPI_Win_create(&own, sizeof own, 1, rank ? info : MPI_INFO_NULL, MPI_COMM_WORLD, &wins[0]);
    CHECK(!uses_device(wins[0]));
    MPI_Win_free(&wins[0]);
    MPI_Info_free(&info);
    return MPI_Finalize();
}
