/* Windows need no MPI_COMM_WORLD, and work again in a later session. */
#include "tests/window/paths.h"

static void use_window(MPI_Comm comm)
{
    int rank = rank_in(comm), next = (rank + 1) % size_of(comm), memory = -1, flag;
    MPI_Info info = info_with("minimpi_access", "messages");
    char kinds[100];
    MPI_Win win;

    MPI_Win_create(&memory, sizeof memory, 1, info, comm, &win);
    MPI_Info_free(&info);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
    MPI_Put(&next, 1, MPI_INT, next, 0, 1, MPI_INT, win);
    MPI_Win_unlock(next, win);
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, "mpi_memory_alloc_kinds", &(int){sizeof kinds}, kinds, &flag);
    MPI_Info_free(&info);
    MPI_Win_free(&win);
    CHECK(memory == rank && flag && strstr(kinds, "mpi:win_allocate"));
}

int main(void)
{
    for (int round = 0; round < 2; round++) {
        MPI_Info info = info_with("mpi_memory_alloc_kinds", "mpi:win_allocate");
        MPI_Session session;

        MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Info_free(&info);
        MPI_Comm comm = session_world(session);
        use_window(comm);
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&session);
    }
    return 0;
}
