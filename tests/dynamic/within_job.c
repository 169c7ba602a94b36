/* The two halves of one job connect, in a session, with a port name as an editor might have saved it. */
#include "tests/dynamic/jobs.h"

/* The process stays in its job after its last session, but nobody would accept at a port that it has left open. */
static void check_port_closes_with_session(MPI_Session session)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Info info = info_with("timeout", "20");

    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Session_finalize(&session);
    MPI_Init(NULL, NULL);
    return_errors();
    CHECK_ERROR(MPI_Comm_connect(port, info, 0, MPI_COMM_SELF, &(MPI_Comm){0}), MPI_ERR_PORT, "it is closed");
    MPI_Info_free(&info);
    MPI_Finalize();
}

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
    check_port_closes_with_session(session);
    return 0;
}
