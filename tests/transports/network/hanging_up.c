/* A caller that hangs up before its first word does not leave its socket with the network, whatever errno holds. */
#include "tests/harness/check.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DESCRIPTORS = 256, PATIENCE_S = 20 };

static bool is_listening(int descriptor, struct sockaddr_in *address)
{
    int accepts;

    return getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &accepts, &(socklen_t){sizeof accepts}) == 0 && accepts &&
           getsockname(descriptor, (struct sockaddr *)address, &(socklen_t){sizeof *address}) == 0 &&
           address->sin_family == AF_INET;
}

static void hang_up_on(const struct sockaddr_in *address)
{
    int caller = socket(AF_INET, SOCK_STREAM, 0), flag;
    double deadline = MPI_Wtime() + PATIENCE_S;
    char byte;

    CHECK_EQUAL(connect(caller, (const struct sockaddr *)address, sizeof *address), 0);
    CHECK_EQUAL(shutdown(caller, SHUT_WR), 0);
    while (recv(caller, &byte, 1, MSG_DONTWAIT) != 0 && errno != ECONNRESET) {
        CHECK_THAT(MPI_Wtime() < deadline, "port %d keeps the connection", ntohs(address->sin_port));
        errno = EAGAIN;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    }
    close(caller);
}

int main(void)
{
    struct sockaddr_in address = {0};
    bool is_inherited[DESCRIPTORS]; /* Hydra leaves its own port open in the ranks */
    int ports = 0;

    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        is_inherited[descriptor] = is_listening(descriptor, &address);
    MPI_Init(NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++) {
        if (!is_inherited[descriptor] && is_listening(descriptor, &address)) {
            hang_up_on(&address);
            ports++;
        }
    }
    CHECK(ports > 0);
    return MPI_Finalize();
}
