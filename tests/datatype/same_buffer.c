/* A fetching accumulate whose two buffers are the same sends what the buffer held at the start. */
#include "tests/window/paths.h"

enum { LARGE = 100000 };

static MPI_Datatype spaced;

/* `stride` is 1 for consecutive longs, or 2. */
static MPI_Datatype type_of(int stride)
{
    return stride == 1 ? MPI_LONG : spaced;
}

static long *numbers_from(long first, int stride, int count)
{
    long *data = allocate((2 * (size_t)count + 8) * sizeof *data);

    for (long i = 0; i < count; i++)
        data[i * stride] = first + i;
    return data;
}

static void check_and_free(long *data, long first, int stride, int count)
{
    for (long i = 0; i < count; i++)
        CHECK_EQUAL(data[i * stride], first + i);
    free(data);
}

static void check_accumulate(struct test_window *w, long first, long old, int count, int out, int in)
{
    long *data = numbers_from(first, out, count);

    MPI_Get_accumulate(data, count, type_of(out), data, count, type_of(in), w->next, w->starts[w->next], count,
                       MPI_LONG, MPI_REPLACE, w->win);
    MPI_Win_flush(w->next, w->win);
    check_and_free(data, old, in, count);
}

static void check_window(struct test_window *w)
{
    MPI_Aint start = w->starts[w->next];
    long *data = numbers_from(10, 1, LARGE), value = 5;

    MPI_Win_lock_all(0, w->win);
    MPI_Put(data, LARGE, MPI_LONG, w->next, start, LARGE, MPI_LONG, w->win);
    MPI_Win_flush(w->next, w->win);
    free(data);
    check_accumulate(w, 20, 10, LARGE, 1, 1);
    check_accumulate(w, 30, 20, LARGE, 2, 2);
    check_accumulate(w, 31, 30, LARGE, 1, 2);
    check_accumulate(w, 32, 31, LARGE, 2, 1);
    check_accumulate(w, 40, 32, 1, 1, 1);
    MPI_Fetch_and_op(&value, &value, MPI_LONG, w->next, start, MPI_SUM, w->win);
    MPI_Win_flush(w->next, w->win);
    CHECK_EQUAL(value, 40);
    MPI_Compare_and_swap(&value, &(long){45}, &value, MPI_LONG, w->next, start, w->win);
    MPI_Win_flush(w->next, w->win);
    CHECK_EQUAL(value, 45);
    MPI_Compare_and_swap(&(long){7}, &value, &value, MPI_LONG, w->next, start, w->win);
    MPI_Win_flush(w->next, w->win);
    CHECK_EQUAL(value, 40);
    CHECK_EQUAL(fetch_and_add(w, w->next, 0, 0), 40);
    MPI_Win_unlock_all(w->win);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Type_create_resized(MPI_LONG, 0, 2 * sizeof(long), &spaced);
    MPI_Type_commit(&spaced);
    on_each_path(LARGE * sizeof(long), check_window);
    MPI_Type_free(&spaced);
    MPI_Finalize();
    return 0;
}
