/* The two halves of one job connect, in a session, with a port name as an editor might have saved it. */
#include "tests/dynamic/jobs.h"

int main(void)
{
    char port[MPI_MAX_PORT_NAME], saved[MPI_MAX_PORT_NAME + 16];
    MPI_Session session;
    MPI_Comm half, inter;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Comm all = session_world(session);
    MPI_Comm_split(all, rank_in(all) % 2, 0, &half);
    if (rank_in(all) == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, all);
    snprintf(saved, sizeof saved, "\xEF\xBB\xBF \t%s \r\n", port);
    for (int round = 0; round < 3; round++) {
        if (rank_in(all) % 2 == 0)
            MPI_Comm_accept(saved, MPI_INFO_NULL, 0, half, &inter);
        else
            inter = connect_to(saved, half);
        CHECK_EQUAL(size_of(inter) + remote_size_of(inter), size_of(all));
        check_all_pairs(inter, 1000);
        MPI_Comm_disconnect(&inter);
    }
    if (rank_in(all) == 0)
        MPI_Close_port(saved);
    MPI_Comm_free(&half);
    MPI_Comm_free(&all);
    return MPI_Session_finalize(&session);
}
