/* Usage: first_window FLAVOR first|last|all
 * Making a job's first window meets a failed call on those ranks. Every rank then has the same outcome: a window that
 * works, or an error that leaves the communicator usable. */
#include "tests/harness/check.h"
#include "tests/harness/fault.h"

enum flavor { CREATED, ALLOCATED, SHARED, SHARED_APART, DYNAMIC, FLAVORS };
enum { SIZE = 10000 };

static const char *const flavor_names[FLAVORS] = {"created", "allocated", "shared", "apart", "dynamic"};
static char own_memory[SIZE];
static MPI_Info apart;

static int make_window(enum flavor flavor, char **base, MPI_Win *window)
{
    *base = own_memory;
    if (flavor == CREATED)
        return MPI_Win_create(own_memory, SIZE, 1, apart, MPI_COMM_WORLD, window);
    if (flavor == ALLOCATED)
        return MPI_Win_allocate(SIZE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, base, window);
    if (flavor == DYNAMIC)
        return MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, window);
    return MPI_Win_allocate_shared(SIZE, 1, flavor == SHARED ? MPI_INFO_NULL : apart, MPI_COMM_WORLD, base, window);
}

static void check_window(enum flavor flavor, char *base, MPI_Win window)
{
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD), next = (rank + 1) % size;
    MPI_Aint own_place = 0, place;
    char data[SIZE];

    if (flavor == DYNAMIC) {
        MPI_Win_attach(window, base, SIZE);
        MPI_Get_address(base, &own_place);
    }
    MPI_Sendrecv(&own_place, 1, MPI_AINT, (rank + size - 1) % size, 0, &place, 1, MPI_AINT, next, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    memset(base, 0, SIZE);
    fill(data, SIZE, (uint64_t)next);
    MPI_Win_fence(0, window);
    MPI_Put(data, SIZE, MPI_BYTE, next, place, SIZE, MPI_BYTE, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    CHECK(holds(base, SIZE, (uint64_t)rank));
    MPI_Win_free(&window);
}

static int count_ranks(bool condition)
{
    int count = condition;

    CHECK_EQUAL(MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_SUCCESS);
    return count;
}

int main(int count, char **arguments)
{
    MPI_Win window;
    char *base;

    MPI_Init(&count, &arguments);
    CHECK_EQUAL(count, 3);
    return_errors();
    MPI_Info_create(&apart);
    MPI_Info_set(apart, "alloc_shared_noncontig", "true");

    enum flavor flavor = CREATED;
    while (strcmp(arguments[1], flavor_names[flavor]) != 0)
        CHECK(++flavor < FLAVORS);
    fault_arm(fault_chosen_for(arguments[2]));
    int error = make_window(flavor, &base, &window);
    fault_disarm();

    int failures = count_ranks(error != MPI_SUCCESS);
    if (failures > 0) {
        CHECK_EQUAL(failures, size_of(MPI_COMM_WORLD));
        CHECK(window == MPI_WIN_NULL);
        CHECK_EQUAL(make_window(flavor, &base, &window), MPI_SUCCESS);
    }
    check_window(flavor, base, window);
    MPI_Info_free(&apart);
    MPI_Finalize();
    return 0;
}
