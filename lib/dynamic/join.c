/* MPI_Comm_join. Each side opens a port and writes its name to the user's socket; the one with the lower name accepts.
 * Then each writes how it has fared, which also ends the other's wait if it has failed. Exactly so much is read, and
 * the socket's flags are left alone. */
#include "lib/construct/introduce.h"
#include "lib/core/call.h"
#include "lib/core/text.h"
#include "lib/dynamic/port.h"
#include "progress/progress.h"
#include "progress/start.h"
#include "progress/watch.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#define MAGIC "minimpi join 1"

struct note {
    char magic[16];
    struct outcome outcome;
    char port_name[MPI_MAX_PORT_NAME];
};

/* The other side's next note, which a watch reads as it comes. */
struct reader {
    struct watch watch;
    struct note note;
    size_t size;
    int error;
};

static void read_more(struct watch *watch)
{
    struct reader *reader = CONTAINER_OF(watch, struct reader, watch);
    struct note *note = &reader->note;
    int socket = watch->descriptor;
    ssize_t count = recv(socket, (char *)note + reader->size, sizeof *note - reader->size, MSG_DONTWAIT);

    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    reader->size += (size_t)MAX(count, 0);
    if (count <= 0)
        reader->error = error_format_in("MPI_Comm_join", MPI_ERR_OTHER, "fd is %d, and reading from it fails: %s",
                                        socket, count < 0 ? strerror(errno) : "its other end is closed");
    else if (memcmp(note->magic, MAGIC, MIN(reader->size, sizeof MAGIC)) != 0)
        reader->error = error_format_in("MPI_Comm_join", MPI_ERR_OTHER,
                                        "fd is %d, and what comes from it is not from minimpi's MPI_Comm_join", socket);
    else if (reader->size < sizeof *note)
        return;
    else if (note->outcome.error_class != MPI_SUCCESS)
        reader->error = error_format_in("MPI_Comm_join", note->outcome.error_class, "the other side has failed: %.*s",
                                        (int)sizeof note->outcome.text, note->outcome.text);
    note->port_name[sizeof note->port_name - 1] = '\0';
    watch_stop(watch);
}

static int start_reading(struct reader *reader, int socket)
{
    *reader = (struct reader){0};
    watch_init(&reader->watch, read_more);
    return watch_start(&reader->watch, socket) ? MPI_SUCCESS : ERROR_OF_CAUSE(progress_problem());
}

static bool has_read(void *argument)
{
    const struct reader *reader = argument;

    return reader->watch.descriptor < 0;
}

static int write_note(int socket, int error, const char *port_name)
{
    struct note note = {.magic = MAGIC};

    outcome_of_error(error, &note.outcome);
    text_copy(note.port_name, port_name, sizeof note.port_name - 1);
    for (size_t done = 0; done < sizeof note;) {
        ssize_t count = send(socket, (char *)&note + done, sizeof note - done, MSG_DONTWAIT | MSG_NOSIGNAL);

        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return ERROR(MPI_ERR_OTHER, "fd is %d, and writing to it fails: %s", socket, strerror(errno));
        if (count < 0) {
            struct call call = call_suspend();

            poll(&(struct pollfd){socket, POLLOUT, 0}, 1, -1);
            call_resume(call);
        }
        done += (size_t)MAX(count, 0);
    }
    return MPI_SUCCESS;
}

/* Writes this side's note, and waits for the other's. Returns the first error of all. */
static int swap_notes(int socket, struct reader *reader, int error, const char *port_name)
{
    int write_error = write_note(socket, error, port_name);

    if (write_error != MPI_SUCCESS)
        watch_stop(&reader->watch);
    progress_wait(has_read, reader);
    TRY(error);
    TRY(write_error);
    return reader->error;
}

static int meet(int socket, struct comm *self, const char *own_name, const char *other_name, struct comm **comm)
{
    bool accepts = strcmp(own_name, other_name) < 0;
    struct reader reader;
    struct appointment appointment = {
        .origin = "an intercommunicator from MPI_Comm_join",
        .error = start_reading(&reader, socket),
        .port_name = accepts ? own_name : other_name,
        .deadline = NEVER,
        .objection = &reader.error,
    };
    int error = keep_appointment(self, accepts ? SERVER : CLIENT, &appointment, comm);

    return swap_notes(socket, &reader, error, "");
}

static int check_socket(int socket)
{
    struct sockaddr_storage address;
    int type;

    if (getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0 ||
        getpeername(socket, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        return ERROR(MPI_ERR_ARG, "fd is %d, but must be a connected socket: %s", socket, strerror(errno));
    if (type != SOCK_STREAM)
        return ERROR(MPI_ERR_ARG, "fd is %d, which is not a socket of the type SOCK_STREAM", socket);
    return MPI_SUCCESS;
}

static int join(int socket, MPI_Comm *intercomm)
{
    int error = clear_output(intercomm, "intercomm");
    struct comm *self = comm_lookup(MPI_COMM_SELF), *comm = NULL;
    struct port *port = NULL;
    struct reader reader;

    TRY(check_socket(socket));
    int read_error = start_reading(&reader, socket);
    if (error == MPI_SUCCESS)
        error = self ? read_error : ERROR(MPI_ERR_OTHER, "needs MPI_Init; with sessions alone, use MPI_Comm_connect");
    if (error == MPI_SUCCESS)
        error = port_open(&port);
    error = swap_notes(socket, &reader, error, port ? port_name_of(port) : "");
    if (error == MPI_SUCCESS)
        error = meet(socket, self, port_name_of(port), reader.note.port_name, &comm);
    if (port)
        port_close(port);
    if (error == MPI_SUCCESS)
        comm_give(comm, intercomm);
    else if (comm)
        comm_release(comm);
    return error;
}

#include "api/dynamic/join.inc"
