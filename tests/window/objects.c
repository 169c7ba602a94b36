/* Windows over any memory and communicator, their attributes, names and hints, and thousands of them at once. */
#include "tests/window/paths.h"

static int deletions;

static int count_deletion(MPI_Win win, int keyval, void *value, void *extra)
{
    (void)win, (void)keyval, (void)extra;
    deletions += *(int *)value;
    return MPI_SUCCESS;
}

static void *attribute(MPI_Win win, int keyval)
{
    void *value;
    int flag;

    MPI_Win_get_attr(win, keyval, &value, &flag);
    CHECK(flag);
    return value;
}

static void check_hint(MPI_Win win, const char *key, const char *expected)
{
    char value[64];
    MPI_Info info;
    int flag;

    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &flag);
    CHECK_THAT(expected ? flag && strcmp(value, expected) == 0 : !flag, "%s is wrong", key);
    MPI_Info_free(&info);
}

static void test_queries(struct test_window *w)
{
    bool is_dynamic = w->path->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    static int one = 1;
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Info info = info_with("no_locks", "true");
    int keyval, length;

    CHECK(attribute(w->win, MPI_WIN_BASE) == (is_dynamic ? MPI_BOTTOM : w->memory));
    CHECK_EQUAL(*(MPI_Aint *)attribute(w->win, MPI_WIN_SIZE), is_dynamic ? 0 : 24);
    CHECK_EQUAL(*(int *)attribute(w->win, MPI_WIN_DISP_UNIT), 1);
    CHECK_EQUAL(*(int *)attribute(w->win, MPI_WIN_CREATE_FLAVOR), w->path->flavor);
    CHECK_EQUAL(*(int *)attribute(w->win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &keyval, NULL);
    MPI_Win_set_attr(w->win, keyval, &one);
    CHECK(attribute(w->win, keyval) == &one);
    MPI_Win_free_keyval(&keyval);

    MPI_Win_get_name(w->win, name, &length);
    CHECK_EQUAL(length, 0);
    MPI_Win_set_name(w->win, " halo  ");
    MPI_Win_get_name(w->win, name, &length);
    CHECK(length == 5 && strcmp(name, " halo") == 0);

    check_hint(w->win, "no_locks", "false");
    MPI_Info_set(info, "unknown", "1");
    MPI_Win_set_info(w->win, info);
    MPI_Info_free(&info);
    check_hint(w->win, "no_locks", "true");
    check_hint(w->win, "unknown", NULL);
    check_hint(w->win, "accumulate_ordering", "rar,raw,war,waw");
    if (w->path->access)
        check_hint(w->win, "minimpi_access", w->path->access);
}

/* The ranks are reversed, each has its own unit, and the communicator is freed first. */
static void test_memory(long *memory)
{
    int size = size_of(MPI_COMM_WORLD), rank = size - 1 - rank_in(MPI_COMM_WORLD), next = (rank + 1) % size, in_group;
    long value = rank + 1;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Win win;

    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm);
    MPI_Win_create(memory, 2 * sizeof value, rank % 2 ? 8 : 4, MPI_INFO_NULL, comm, &win);
    MPI_Comm_free(&comm);
    MPI_Win_get_group(win, &group);
    MPI_Group_rank(group, &in_group);
    MPI_Group_free(&group);
    CHECK_EQUAL(in_group, rank);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
    MPI_Put(&value, 1, MPI_LONG, next, next % 2 ? 1 : 2, 1, MPI_LONG, win);
    MPI_Win_unlock(next, win);
    MPI_Win_free(&win);
    CHECK_EQUAL(memory[1], (rank + size - 1) % size + 1);
}

static void test_alignment(void)
{
    MPI_Info info = info_with("mpi_minimum_memory_alignment", "1048576");
    MPI_Win win;
    char *base;

    MPI_Win_allocate(100, 1, info, MPI_COMM_WORLD, &base, &win);
    CHECK_EQUAL((uintptr_t)base % 1048576, 0);
    base[99] = 1;
    MPI_Win_free(&win);
    MPI_Info_free(&info);
}

/* More than there may be descriptors. */
static void test_many(void)
{
    enum { WINDOWS = 1500 };
    static MPI_Win windows[WINDOWS];
    static int cells[WINDOWS];
    int next = (rank_in(MPI_COMM_WORLD) + 1) % size_of(MPI_COMM_WORLD);
    long before = resident_kib();

    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_create(&cells[i], sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[i]);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, windows[i]);
        MPI_Put(&i, 1, MPI_INT, next, 0, 1, MPI_INT, windows[i]);
        MPI_Win_unlock(next, windows[i]);
    }
    CHECK_THAT(SANITIZED || resident_kib() - before < 12L * WINDOWS, "%ld KiB", resident_kib() - before);
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_free(&windows[i]);
        CHECK_EQUAL(cells[i], i);
    }
}

int main(void)
{
    static long in_static[2];
    long on_stack[2] = {0}, *from_mpi;

    MPI_Init(NULL, NULL);
    on_each_path(24, test_queries);
    CHECK_EQUAL(deletions, COUNT_OF(paths) - !is_one_node());
    test_memory(in_static);
    test_memory(on_stack);
    MPI_Alloc_mem(1 << 20, MPI_INFO_NULL, &from_mpi);
    test_memory(from_mpi + 1000);
    MPI_Free_mem(from_mpi);
    test_alignment();
    test_many();
    return MPI_Finalize();
}
