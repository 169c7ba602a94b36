#include "tools/launch/letters.h"

#include "lib/diagnosis/mailbox.h"
#include "support/local_socket.h"
#include "support/process.h"
#include "support/system.h"
#include "tools/launch/records.h"
#include "tools/launch/waits.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { LETTERS_AT_ONCE = 1 << 16 }; /* a stranger that keeps connecting must not keep mpiexec from its job */

static int poller, listener;

int letters_open(uint64_t token)
{
    poller = epoll_create1(EPOLL_CLOEXEC);
    listener = mailbox_listen(token);
    if (poller < 0 || listener < 0 ||
        epoll_ctl(poller, EPOLL_CTL_ADD, listener, &(struct epoll_event){EPOLLIN, {.fd = listener}}) != 0)
        tool_fail(EXIT_FAILURE, "cannot open a socket for the ranks: %s", resource_error(errno));
    return poller;
}

/* The process may be the job's mpiexec, whatever has started that, or any process of the job. */
static bool is_meant(pid_t process)
{
    return !process || process_descends_from(getpid(), process) || process_descends_from(process, getpid());
}

/* A program that a rank runs has the rank's variables too. */
static struct rank *rank_of(const struct letter *letter, int socket)
{
    struct rank *rank = (unsigned)letter->entry.rank < (unsigned)job.size ? &job.ranks[letter->entry.rank] : NULL;

    return rank && (rank->membership != JOINED || !rank->member || rank->member == process_at_other_end(socket)) ? rank
                                                                                                                 : NULL;
}

static void read_letter(int socket)
{
    struct letter letter;
    int descriptor = -1;

    if (local_socket_receive(socket, &letter, sizeof letter, &descriptor, MSG_DONTWAIT) == sizeof letter) {
        struct rank *rank = rank_of(&letter, socket);

        wait_report_terminate(&letter.entry);
        if (letter.kind == LETTER_WHERE && local_socket_is_of_same_user(socket) && is_meant(letter.number)) {
            mailbox_limit_sending(socket);
            waits_answer(socket);
        } else if (rank && letter.kind == LETTER_RECORD && descriptor >= 0) {
            records_take(rank->number, letter.number, descriptor);
            descriptor = -1;
        } else if (rank && letter.kind == LETTER_CRASHED) {
            waits_note_crash(rank, letter.number, &letter.entry);
        } else if (rank && letter.kind == LETTER_INTERRUPTED) {
            waits_note_interruption(rank, &letter.entry.place);
        }
    }
    descriptor_close(&descriptor);
    epoll_ctl(poller, EPOLL_CTL_DEL, socket, NULL);
    close(socket);
}

/* An abstract socket has no permissions, so the check is here. A rank's wrapper may have changed its user. */
static void accept_writer(void)
{
    int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    if (socket < 0 && errno == EMFILE)
        epoll_ctl(poller, EPOLL_CTL_DEL, listener, NULL);
    if (socket >= 0 &&
        ((!local_socket_is_of_same_user(socket) && !process_descends_from(process_at_other_end(socket), getpid())) ||
         epoll_ctl(poller, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.fd = socket}}) != 0))
        close(socket);
}

void letters_serve(void)
{
    struct epoll_event event;

    for (int count = 0; count < LETTERS_AT_ONCE && epoll_wait(poller, &event, 1, 0) == 1; count++) {
        if (event.data.fd == listener)
            accept_writer();
        else
            read_letter(event.data.fd);
    }
}
