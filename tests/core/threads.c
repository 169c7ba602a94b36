/* Threads that fail, set attributes and use info objects at the same time each see their own results. */
#include "tests/core/info_value.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 500 };

static int shared_key;
static atomic_int live_values;
static _Thread_local MPI_Comm blamed;

static void note_comm(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    blamed = *comm;
}

static int drop_value(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)state;
    free(value);
    live_values--;
    return MPI_SUCCESS;
}

static void *work(void *argument)
{
    MPI_Comm comm = argument;

    for (int round = 0; round < ROUNDS; round++) {
        int error_class;
        MPI_Info info;

        blamed = MPI_COMM_NULL;
        MPI_Error_class(MPI_Send(NULL, 0, MPI_INT, 9, 0, comm), &error_class);
        CHECK(error_class == MPI_ERR_RANK && blamed == comm);
        live_values++;
        MPI_Comm_set_attr(MPI_COMM_WORLD, shared_key, allocate(1));
        MPI_Info_create(&info);
        MPI_Info_set(MPI_Info_fromint(MPI_Info_toint(info)), "key", "value");
        CHECK(info_has(info, "key", "value"));
        MPI_Info_free(&info);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    MPI_Comm comms[THREADS];
    MPI_Errhandler handler;
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_create_errhandler(note_comm, &handler);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, drop_value, &shared_key, NULL);
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
        MPI_Comm_set_errhandler(comms[i], handler);
        CHECK(pthread_create(&threads[i], NULL, work, comms[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        MPI_Comm_free(&comms[i]);
    }
    /* Every value but the last was replaced, and so deleted exactly once. */
    CHECK_EQUAL(live_values, 1);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, shared_key);
    MPI_Comm_free_keyval(&shared_key);
    MPI_Errhandler_free(&handler);
    MPI_Finalize();
    return 0;
}
