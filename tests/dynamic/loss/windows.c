/* Windows that span jobs: shared memory on one host, and a client that ends while the server waits for it. */
#include "tests/dynamic/loss/clients.h"

#include <sys/mman.h>

/* The client is the window's last rank, but for the last two scenes, where it is the first. */
enum scene {
    HOLDS_LOCK,
    HOLDS_LOCK_AGAINST_ALL,
    HOLDS_ALL_LOCKS,
    HOLDS_ACCUMULATE_LOCK,
    NEVER_COMPLETES,
    NEVER_POSTS,
    MISSES_FENCE,
    LEAVES_WITH_LOCK,
    LEAVES_WITH_ALL_LOCKS,
    LEAVES,
    KEEPER_LEAVES,
    KEEPER_LEAVES_WITH_LOANS_RECALLED,
    SCENES
};

static MPI_Group group_of_side(const struct visit *visit)
{
    MPI_Group group;

    MPI_Comm_remote_group(visit->inter, &group);
    return group;
}

/* Each rank stores into the next one's memory, in a shared window and in an ordinary one. */
static void check_sharing(MPI_Comm merged)
{
    MPI_Comm node;
    int hosts_client = is_client;

    CHECK_EQUAL(MPI_Comm_split_type(merged, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), MPI_SUCCESS);
    MPI_Allreduce(MPI_IN_PLACE, &hosts_client, 1, MPI_INT, MPI_MAX, node);
    CHECK(hosts_client || rank_in(merged) > 0);
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        int rank = rank_in(node), size = size_of(node), *own, *next, unit;
        MPI_Aint bytes;
        MPI_Win win;

        CHECK_EQUAL(
            (is_shared ? MPI_Win_allocate_shared : MPI_Win_allocate)(sizeof(int), 1, MPI_INFO_NULL, node, &own, &win),
            MPI_SUCCESS);
        CHECK_EQUAL(MPI_Win_shared_query(win, (rank + 1) % size, &bytes, &unit, &next), MPI_SUCCESS);
        CHECK(next && bytes == sizeof(int));
        *next = 100 + rank;
        MPI_Win_fence(0, win);
        CHECK_EQUAL(*own, 100 + (rank + size - 1) % size);
        CHECK_EQUAL(MPI_Win_free(&win), MPI_SUCCESS);
    }
    MPI_Comm_free(&node);
}

static void die(int signal)
{
    (void)signal;
    raise(SIGKILL);
}

static void act_as_client(enum scene scene, const struct visit *visit, MPI_Win win)
{
    if (scene == HOLDS_LOCK || scene == HOLDS_LOCK_AGAINST_ALL || scene == LEAVES_WITH_LOCK)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    if (scene == HOLDS_ACCUMULATE_LOCK || scene == HOLDS_ALL_LOCKS || scene == LEAVES_WITH_ALL_LOCKS)
        MPI_Win_lock_all(0, win);
    MPI_Barrier(visit->merged);
    let_client_go(visit);
    if (scene == HOLDS_ACCUMULATE_LOCK) {
        /* The operand is first read while the accumulate lock is held. */
        signal(SIGSEGV, die);
        MPI_Accumulate(mmap(NULL, sizeof(int), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, MPI_INT, 0, 0, 1,
                       MPI_INT, MPI_SUM, win);
    }
    if (scene < LEAVES_WITH_LOCK)
        die(0);
}

static int accumulate_for_ever(MPI_Win win)
{
    int one = 1, old, error;

    while (!(error = MPI_Fetch_and_op(&one, &old, MPI_INT, 0, 0, MPI_SUM, win)) && !(error = MPI_Win_flush(0, win)))
        continue;
    return error;
}

static int wait_in_vain(enum scene scene, MPI_Group clients, MPI_Win win)
{
    int error;

    switch (scene) {
    case HOLDS_LOCK:
    case LEAVES_WITH_LOCK:
        return MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    case HOLDS_LOCK_AGAINST_ALL:
    case KEEPER_LEAVES:
        return MPI_Win_lock_all(0, win);
    case HOLDS_ALL_LOCKS:
    case LEAVES_WITH_ALL_LOCKS:
    case KEEPER_LEAVES_WITH_LOANS_RECALLED:
        return MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
    case HOLDS_ACCUMULATE_LOCK:
        return accumulate_for_ever(win);
    case NEVER_COMPLETES:
        return (error = MPI_Win_post(clients, 0, win)) ? error : MPI_Win_wait(win);
    case NEVER_POSTS:
        return (error = MPI_Win_start(clients, 0, win)) ? error : MPI_Win_complete(win);
    default:
        return MPI_Win_fence(0, win);
    }
}

static void check_all_calls_fail(MPI_Group clients, MPI_Win win)
{
    int value = 0, old;

    CHECK_ABORTED(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win));
    CHECK_ABORTED(MPI_Win_lock_all(0, win));
    CHECK_ABORTED(MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, win));
    CHECK_ABORTED(MPI_Get(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win));
    CHECK_ABORTED(MPI_Compare_and_swap(&value, &value, &old, MPI_INT, 0, 0, win));
    CHECK_ABORTED(MPI_Win_flush(0, win));
    CHECK_ABORTED(MPI_Win_sync(win));
    CHECK_ABORTED(MPI_Win_unlock(0, win));
    CHECK_ABORTED(MPI_Win_unlock_all(win));
    CHECK_ABORTED(MPI_Win_post(clients, 0, win));
    CHECK_ABORTED(MPI_Win_test(win, &value));
    CHECK_ABORTED(MPI_Win_fence(0, win));
}

/* After a client has left in good order, the window serves those who do not need it. */
static void check_survivors_go_on(enum scene scene, const struct visit *visit, MPI_Win win)
{
    int type = scene == KEEPER_LEAVES_WITH_LOANS_RECALLED ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;

    CHECK_ABORTED(MPI_Probe(0, 0, visit->inter, MPI_STATUS_IGNORE));
    if (scene == LEAVES)
        CHECK_EQUAL(MPI_Win_lock_all(0, win), MPI_SUCCESS);
    if (scene != KEEPER_LEAVES)
        CHECK_EQUAL(MPI_Win_unlock_all(win), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Win_lock(type, 1, 0, win), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Win_unlock(1, win), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void play(enum scene scene)
{
    struct visit visit = visit_begin(1, scene);
    MPI_Group clients = group_of_side(&visit);
    MPI_Comm ordered;
    MPI_Win win;
    int *memory;

    /* MINIMPI_SHM=off leaves nothing to share between jobs. */
    if (scene == HOLDS_LOCK && !getenv("MINIMPI_SHM"))
        check_sharing(visit.merged);
    CHECK_EQUAL(MPI_Comm_split(visit.merged, 0, scene >= KEEPER_LEAVES && !is_client, &ordered), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, ordered, &memory, &win), MPI_SUCCESS);
    MPI_Comm_free(&ordered);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    if (is_client) {
        act_as_client(scene, &visit, win);
        return;
    }
    if (scene == HOLDS_ACCUMULATE_LOCK || scene == KEEPER_LEAVES_WITH_LOANS_RECALLED)
        MPI_Win_lock_all(0, win);
    CHECK_EQUAL(MPI_Barrier(visit.merged), MPI_SUCCESS);
    let_client_go(&visit);
    if (scene >= LEAVES)
        check_survivors_go_on(scene, &visit, win);
    CHECK_ABORTED(wait_in_vain(scene, clients, win));
    check_all_calls_fail(clients, win);
    CHECK_ABORTED(MPI_Win_free(&win));
    CHECK(win == MPI_WIN_NULL);
    MPI_Group_free(&clients);
    visit_end(&visit, scene < LEAVES_WITH_LOCK ? SIGKILL : 0);
}

int main(int argc, char **argv)
{
    long number = begin(argc, argv);

    for (enum scene scene = HOLDS_LOCK; scene < SCENES; scene++)
        if (!is_client || scene == number)
            play(scene);
    MPI_Finalize();
    /* A window that was never freed is no leak to report. */
    if (is_client)
        _exit(0);
    return 0;
}
