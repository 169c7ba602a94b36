#include "lib/pmi/pmi_connect.h"

#include "lib/pmi/launcher_client.h"
#include "lib/pmi/pmi_variables.h"
#include "lib/pmi/pmi_wire.h"
#include "support/descriptor.h"
#include "support/internet.h"
#include "support/lines.h"
#include "support/process.h"
#include "support/system.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MARK_MAX = 200 };

bool pmi_is_available(void)
{
    return *pmi_variable("PMI_FD") || *pmi_variable("PMI_PORT");
}

/* A rank of another launcher leaves a mark that its descendants can see in /proc: an empty mapping, named after the
 * rank. Unlike a variable or a descriptor, that is nothing the program could notice. */
static void name_mark(char mark[MARK_MAX])
{
    snprintf(mark, MARK_MAX, "minimpi-rank(%s,%s,%s,%s,%s,%.80s)", pmi_variable("PMI_RANK"), pmi_variable("PMI_FD"),
             pmi_variable("PMI_ID"), pmi_variable("PMI_PORT"), pmi_variable("PMIX_RANK"),
             pmi_variable("PMIX_NAMESPACE"));
}

void pmi_leave_mark(void)
{
    char mark[MARK_MAX];

    name_mark(mark);
    int file = NEW_DESCRIPTOR(memfd_create(mark, MFD_CLOEXEC));
    if (file >= 0) {
        (void)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file, 0);
        close(file);
    }
}

static bool has_mark(char *line, void *mark)
{
    return strstr(line, mark) != NULL;
}

bool pmi_descends_from_rank(void)
{
    char mark[MARK_MAX], maps[32];

    name_mark(mark);
    for (pid_t process = getppid(); process > 0; process = process_parent(process)) {
        snprintf(maps, sizeof maps, "/proc/%d/maps", process);
        if (find_line(maps, has_mark, mark))
            return true;
    }
    return false;
}

/* Returns a connected socket, or -1 with errno set. */
static int connect_to(const struct sockaddr *address, socklen_t length)
{
    int connection = NEW_DESCRIPTOR(socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0));

    if (connection < 0)
        return -1;
    while (connect(connection, address, length) != 0 && errno != EISCONN)
        if (errno != EINTR)
            return socket_abandon(connection);
    return connection;
}

void pmi_admit_siblings(pid_t launcher)
{
    if (launcher > 1)
        prctl(PR_SET_PTRACER, (unsigned long)launcher, 0, 0, 0);
}

static int launcher_socket(void)
{
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    int connection;

    if (!pmi_parse_number(pmi_variable("PMI_FD"), &connection) ||
        getpeername(connection, (struct sockaddr *)&peer, &length) != 0)
        return -1;
    return connection;
}

bool pmi_is_innermost(void)
{
    return launcher_socket() >= 0 || *pmi_variable("PMI_PORT");
}

static int inherited_socket(void)
{
    int connection = launcher_socket();

    if (connection < 0)
        return -1;
    fcntl(connection, F_SETFD, FD_CLOEXEC);
    fcntl(connection, F_SETFL, fcntl(connection, F_GETFL) & ~O_NONBLOCK);
    return connection;
}

static int connect_to_tcp_port(const char *host_and_tcp_port, int *connection)
{
    const char *colon = strrchr(host_and_tcp_port, ':');
    struct addrinfo *addresses;
    char host[NI_MAXHOST];

    if (!colon)
        return FAILURE(MPI_ERR_OTHER, "PMI_PORT is \"%s\", not HOST:PORT", host_and_tcp_port);
    snprintf(host, sizeof host, "%.*s", (int)(colon - host_and_tcp_port), host_and_tcp_port);
    int failure = getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (failure)
        return FAILURE(MPI_ERR_OTHER, "cannot find the launcher at PMI_PORT=%s: %s", host_and_tcp_port,
                       gai_strerror(failure));
    for (const struct addrinfo *address = addresses; address && *connection < 0; address = address->ai_next)
        *connection = connect_to(address->ai_addr, address->ai_addrlen);
    failure = errno;
    freeaddrinfo(addresses);
    if (*connection < 0)
        return FAILURE(MPI_ERR_OTHER, "cannot reach the launcher at PMI_PORT=%s: %s", host_and_tcp_port,
                       resource_error(failure));
    return MPI_SUCCESS;
}

/* Our mpiexec's ranks also come here, when a wrapper has put them in another network namespace. */
static int connect_as_standard(enum pmi_route *route, int *connection)
{
    if ((*connection = inherited_socket()) >= 0) {
        *route = PMI_ROUTE_DESCRIPTOR;
    } else if (pmi_descends_from_rank()) {
        return MPI_SUCCESS;
    } else if (*pmi_variable("PMI_PORT")) {
        TRY(connect_to_tcp_port(pmi_variable("PMI_PORT"), connection));
        *route = PMI_ROUTE_PORT;
    } else {
        return FAILURE(MPI_ERR_OTHER,
                       "cannot reach the launcher: PMI_FD is %s, which is no open socket. A wrapper must keep that "
                       "descriptor open; to run alone, unset PMI_FD and PMI_SIZE",
                       pmi_variable("PMI_FD"));
    }
    pmi_leave_mark();
    return MPI_SUCCESS;
}

int pmi_connect(enum pmi_route *route, int *connection)
{
    *route = PMI_ROUTE_NONE;
    *connection = -1;
    if (!pmi_is_available())
        return MPI_SUCCESS;

    const char *name = pmi_own_socket_name();
    if (name) {
        struct sockaddr_un address;
        socklen_t length = pmi_own_address(name, &address);

        *connection = connect_to((struct sockaddr *)&address, length);
        if (*connection < 0 && errno != ECONNREFUSED)
            return FAILURE(MPI_ERR_OTHER, "cannot connect to mpiexec: %s", resource_error(errno));
    }
    if (*connection >= 0)
        *route = PMI_ROUTE_OWN;
    else
        TRY(connect_as_standard(route, connection));
    if (*connection >= 0)
        pmi_admit_siblings(process_at_other_end(*connection));
    return MPI_SUCCESS;
}
