/* Bad input gives an error of the right class at once, writes nothing and leaves the window usable. */
#include "tests/window/paths.h"

enum { BYTES = 64 };

static void test_range(struct test_window *w)
{
    const char *text = w->path->flavor == MPI_WIN_FLAVOR_DYNAMIC ? "no memory attached" : "window has 64";
    long ones[9] = {-1, -1, -1, -1, -1, -1, -1, -1, -1}, old;
    MPI_Aint start = w->starts[w->next];
    MPI_Datatype downwards;
    MPI_Request request;
    int to = w->next;

    MPI_Type_vector(2, 1, -1, MPI_LONG, &downwards);
    MPI_Type_commit(&downwards);
    MPI_Win_set_errhandler(w->win, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(0, w->win);
    fetch_and_add(w, to, 0, 0);
    CHECK_ERROR(MPI_Put(ones, 9, MPI_LONG, to, start, 9, MPI_LONG, w->win), MPI_ERR_RMA_RANGE, text);
    CHECK_ERROR(MPI_Put(ones, 1, MPI_LONG, to, start + 57, 1, MPI_LONG, w->win), MPI_ERR_RMA_RANGE,
                start ? text : "offset 57");
    CHECK_ERROR(MPI_Put(ones, 1, MPI_LONG, to, start - 1, 1, MPI_LONG, w->win), MPI_ERR_RMA_RANGE, text);
    CHECK_ERROR(MPI_Put(ones, 2, MPI_LONG, to, start, 1, downwards, w->win), MPI_ERR_RMA_RANGE, text);
    CHECK_ERROR(MPI_Put(ones, 1, MPI_LONG, to, INT64_MAX, 1, MPI_LONG, w->win), MPI_ERR_RMA_RANGE, "target_disp");
    CHECK_ERROR(MPI_Rget(&old, 1, MPI_LONG, to, start + BYTES, 1, MPI_LONG, w->win, &request), MPI_ERR_RMA_RANGE, text);
    CHECK_ERROR(MPI_Accumulate(ones, 9, MPI_LONG, to, start, 9, MPI_LONG, MPI_SUM, w->win), MPI_ERR_RMA_RANGE, text);
    CHECK_ERROR(MPI_Fetch_and_op(ones, &old, MPI_LONG, to, start + 60, MPI_SUM, w->win), MPI_ERR_RMA_RANGE, text);
    CHECK_ERROR(MPI_Compare_and_swap(ones, ones, &old, MPI_LONG, to, start + 60, w->win), MPI_ERR_RMA_RANGE, text);
    CHECK_EQUAL(MPI_Win_unlock_all(w->win), MPI_SUCCESS);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(memcmp(w->memory, (char[BYTES]){0}, BYTES) == 0);
    MPI_Type_free(&downwards);
}

static int put_to(const struct test_window *w, int rank)
{
    static const int value = 1;

    return MPI_Put(&value, 1, MPI_INT, rank, w->starts[rank], 1, MPI_INT, w->win);
}

static void test_passive_order(struct test_window *w)
{
    CHECK_ERROR(put_to(w, w->next), MPI_ERR_RMA_SYNC, "no access epoch");
    CHECK_ERROR(MPI_Win_unlock(w->next, w->win), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_unlock_all(w->win), MPI_ERR_RMA_SYNC, "MPI_Win_lock_all");
    CHECK_ERROR(MPI_Win_flush(w->next, w->win), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_flush_local_all(w->win), MPI_ERR_RMA_SYNC, "not locked");
    MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win);
    CHECK_EQUAL(put_to(w, w->next), MPI_SUCCESS);
    CHECK_ERROR(put_to(w, w->rank), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_flush(w->rank, w->win), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_unlock(w->rank, w->win), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, w->next, 0, w->win), MPI_ERR_RMA_SYNC, "already");
    CHECK_ERROR(MPI_Win_lock_all(0, w->win), MPI_ERR_RMA_SYNC, "MPI_Win_unlock");
    CHECK_ERROR(MPI_Win_fence(0, w->win), MPI_ERR_RMA_SYNC, "MPI_Win_unlock");
    CHECK_ERROR(MPI_Win_free(&w->win), MPI_ERR_RMA_SYNC, "MPI_Win_unlock");
    MPI_Win_unlock(w->next, w->win);
    CHECK_ERROR(put_to(w, w->next), MPI_ERR_RMA_SYNC, "no access epoch");
    MPI_Win_lock_all(0, w->win);
    CHECK_ERROR(MPI_Win_unlock(w->rank, w->win), MPI_ERR_RMA_SYNC, "MPI_Win_unlock_all");
    MPI_Win_unlock_all(w->win);
}

static void test_order(struct test_window *w)
{
    MPI_Group origin = group_of(1, &w->previous), target = group_of(1, &w->next);

    MPI_Win_set_errhandler(w->win, MPI_ERRORS_RETURN);
    test_passive_order(w);
    MPI_Win_fence(0, w->win);
    put_to(w, w->next);
    CHECK_ERROR(MPI_Win_flush(w->next, w->win), MPI_ERR_RMA_SYNC, "not locked");
    CHECK_ERROR(MPI_Win_lock_all(0, w->win), MPI_ERR_RMA_SYNC, "MPI_Win_fence");
    MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    CHECK_ERROR(put_to(w, w->next), MPI_ERR_RMA_SYNC, "no access epoch");
    CHECK_ERROR(MPI_Win_complete(w->win), MPI_ERR_RMA_SYNC, "MPI_Win_start");
    CHECK_ERROR(MPI_Win_wait(w->win), MPI_ERR_RMA_SYNC, "MPI_Win_post");
    MPI_Win_post(origin, 0, w->win);
    CHECK_ERROR(MPI_Win_post(origin, 0, w->win), MPI_ERR_RMA_SYNC, "MPI_Win_wait");
    MPI_Win_start(target, 0, w->win);
    CHECK_ERROR(MPI_Win_start(target, 0, w->win), MPI_ERR_RMA_SYNC, "MPI_Win_complete");
    CHECK_ERROR(put_to(w, w->rank), MPI_ERR_RMA_SYNC, "not in the group");
    MPI_Win_complete(w->win);
    MPI_Win_wait(w->win);
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

static void test_arguments(void)
{
    MPI_Group world;
    MPI_Win win;
    int *base, v[2] = {0};

    MPI_Win_allocate(BYTES, 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    CHECK_ERROR(MPI_Win_post(world, 0, win), MPI_ERR_GROUP, "not in the window");
    MPI_Group_free(&world);
    CHECK_ERROR(MPI_Win_lock(5, 0, 0, win), MPI_ERR_LOCKTYPE, "lock_type is 5");
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win), MPI_ERR_RANK, "rank is 1");
    CHECK_ERROR(MPI_Win_fence(MPI_MODE_NOCHECK, win), MPI_ERR_ASSERT, "assert");
    CHECK_ERROR(MPI_Win_attach(win, v, sizeof v), MPI_ERR_RMA_FLAVOR, "dynamic");
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
    CHECK_ERROR(MPI_Put(v, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_WIN_NULL), MPI_ERR_WIN, "MPI_WIN_NULL");
    CHECK_ERROR(MPI_Put(v, 1, MPI_INT, -5, 0, 1, MPI_INT, win), MPI_ERR_RANK, "target_rank is -5");
    CHECK_ERROR(MPI_Put(v, -1, MPI_INT, 0, 0, -1, MPI_INT, win), MPI_ERR_COUNT, "-1");
    CHECK_ERROR(MPI_Put(NULL, 1, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_ERR_BUFFER, "origin_addr");
    CHECK_ERROR(MPI_Put(v, 1, MPI_INT, 0, 0, 1, MPI_DATATYPE_NULL, win), MPI_ERR_TYPE, "target_datatype");
    CHECK_ERROR(MPI_Put(v, 2, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_ERR_TRUNCATE, "8 bytes");
    CHECK_ERROR(MPI_Get(v, 1, MPI_INT, 0, 0, 2, MPI_INT, win), MPI_ERR_TRUNCATE, "8 bytes");
    CHECK_ERROR(MPI_Rput(v, 1, MPI_INT, 0, 0, 1, MPI_INT, win, NULL), MPI_ERR_ARG, "request");
    CHECK_ERROR(MPI_Accumulate(v, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_NO_OP, win), MPI_ERR_OP, "MPI_NO_OP");
    CHECK_ERROR(MPI_Accumulate(v, 1, MPI_FLOAT, 0, 0, 1, MPI_FLOAT, MPI_BXOR, win), MPI_ERR_OP, "MPI_BXOR");
    CHECK_EQUAL(MPI_Get_accumulate(v, 0, MPI_BYTE, v + 1, 0, MPI_BYTE, 0, 0, 0, MPI_BYTE, MPI_SUM, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Accumulate(v, 1, MPI_FLOAT, 0, 0, 1, MPI_INT, MPI_SUM, win), MPI_ERR_TYPE, "MPI_FLOAT");
    CHECK_ERROR(MPI_Fetch_and_op(v, NULL, MPI_INT, 0, 0, MPI_SUM, win), MPI_ERR_BUFFER, "result_addr");
    CHECK_ERROR(MPI_Fetch_and_op(v, v + 1, MPI_INT, 0, 0, MPI_OP_NULL, win), MPI_ERR_OP, "MPI_OP_NULL");
    CHECK_ERROR(MPI_Compare_and_swap(v, v, v + 1, MPI_FLOAT, 0, 0, win), MPI_ERR_TYPE, "MPI_FLOAT");
    MPI_Win_unlock(0, win);

    MPI_Win freed = win;
    MPI_Win_free(&win);
    CHECK_ERROR(MPI_Win_fence(0, freed), MPI_ERR_WIN, "freed");
}

/* Only rank 1 is at fault, and every rank hears of it. */
static void test_creation(void)
{
    bool is_bad = rank_in(MPI_COMM_WORLD) == 1;
    MPI_Info info = info_with("minimpi_access", is_bad ? "fast" : "auto");
    MPI_Aint huge = is_bad ? (MPI_Aint)1 << 44 : 8;
    long memory, *base;
    MPI_Win win;

    CHECK_ERROR(MPI_Win_allocate(huge, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_NO_MEM,
                is_bad ? "17592186044416" : "rank 1");
    CHECK(win == MPI_WIN_NULL);
    if (is_one_node()) {
        CHECK_ERROR(MPI_Win_allocate_shared(huge, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_NO_MEM,
                    "shared");
        CHECK_ERROR(MPI_Win_allocate_shared(INT64_MAX, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_NO_MEM,
                    "");
    } else {
        CHECK_ERROR(MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win), MPI_ERR_RMA_SHARED,
                    "on another node");
    }
    CHECK_ERROR(MPI_Win_create(&memory, is_bad ? -8 : 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_SIZE,
                is_bad ? "size is -8" : "rank 1");
    CHECK_ERROR(MPI_Win_create(&memory, 8, !is_bad, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_DISP, "");
    CHECK_ERROR(MPI_Win_create(NULL, is_bad, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_BASE, "");
    CHECK_ERROR(MPI_Win_create_dynamic(info, MPI_COMM_WORLD, &win), MPI_ERR_INFO_VALUE, is_bad ? "messages" : "rank 1");
    CHECK_ERROR(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, is_bad ? NULL : &win), MPI_ERR_ARG,
                is_bad ? "win is NULL" : "rank 1");
    CHECK_ERROR(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_NULL, &win), MPI_ERR_COMM, "MPI_COMM_NULL");
    MPI_Info_free(&info);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    on_each_path(BYTES, test_range);
    on_each_path(BYTES, test_order);
    test_arguments();
    test_creation();
    return MPI_Finalize();
}
