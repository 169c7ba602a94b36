#include "lib/diagnosis/mailbox.h"

#include "lib/pmi/pmi_variables.h"
#include "support/descriptor.h"
#include "support/local_socket.h"
#include "support/process.h"
#include "support/system.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static struct sockaddr_un address;
static socklen_t address_size;
static int rank;

bool mailbox_find(void)
{
    const char *name = pmi_own_socket_name();

    if (!name || !take_word(&name, "minimpi-") || !pmi_parse_number(pmi_variable("PMI_RANK"), &rank))
        return false;
    address_size = local_socket_address(strtoull(name, NULL, 16), MAILBOX_ROLE, &address);
    return true;
}

/* Once mpiexec has gone, anybody may take the name. */
static bool is_launcher(int socket)
{
    return local_socket_is_of_same_user(socket) || process_descends_from(getpid(), process_at_other_end(socket));
}

bool mailbox_send(struct letter *letter, int descriptor)
{
    int mailbox = NEW_DESCRIPTOR(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));

    letter->entry.rank = rank;
    mailbox_limit_sending(mailbox);

    bool is_sent = TEMP_FAILURE_RETRY(connect(mailbox, (struct sockaddr *)&address, address_size)) == 0 &&
                   is_launcher(mailbox) &&
                   local_socket_send(mailbox, letter, sizeof *letter, descriptor, 0) == sizeof *letter;
    descriptor_close(&mailbox);
    return is_sent;
}

int mailbox_listen(uint64_t token)
{
    return local_socket_open(token, MAILBOX_ROLE, SOCK_SEQPACKET | SOCK_NONBLOCK);
}

void mailbox_limit_sending(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 2}, sizeof(struct timeval));
}

void where_headline(char text[WHERE_HEADLINE_MAX], pid_t process, const char *program, int size)
{
    snprintf(text, WHERE_HEADLINE_MAX, "the job of process %d (%.100s, %d rank%s):", process, program, size,
             size == 1 ? "" : "s");
}
