/* minimpi-where: asks the user's running jobs where their ranks are. */
#include "lib/diagnosis/mailbox.h"
#include "support/lines.h"
#include "support/local_socket.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/tool.h"

#include <signal.h>
#include <stdlib.h>

enum { SECONDS_TO_ANSWER = 30, LISTINGS = 3 };

static const char usage[] =
    "Usage: minimpi-where [PID]\n"
    "Prints where every rank of a running job is, on all its hosts, and leaves the job running.\n"
    "PID is one of its ranks or its launcher. Without it, all your jobs that have a rank on this host are asked.\n";

struct inquiry {
    int process;
    int answers, silences;
    uint64_t *tokens; /* a socket is listed once more for each of its connections */
    size_t count;
};

static void ask(struct inquiry *inquiry, uint64_t token)
{
    struct timeval patience = {.tv_sec = SECONDS_TO_ANSWER};
    int mailbox = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    struct letter letter = {.kind = LETTER_WHERE, .number = inquiry->process};
    struct sockaddr_un address;
    socklen_t size = local_socket_address(token, MAILBOX_ROLE, &address);
    char text[PIPE_BUF];
    ssize_t count = 0;

    mailbox_limit_sending(mailbox);
    setsockopt(mailbox, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(mailbox, (struct sockaddr *)&address, size) != 0 || !local_socket_is_of_same_user(mailbox)) {
        close(mailbox);
        return;
    }
    pid_t listener = process_at_other_end(mailbox);
    bool is_stopped = process_is_stopped(listener);
    if (!is_stopped && send(mailbox, &letter, sizeof letter, MSG_NOSIGNAL) > 0)
        for (bool is_first = true; (count = recv(mailbox, text, sizeof text, 0)) > 0; is_first = false) {
            inquiry->answers += is_first;
            fwrite(text, 1, (size_t)count, stdout);
        }
    if ((is_stopped && (!inquiry->process || process_descends_from(listener, inquiry->process))) ||
        (count < 0 && errno == EAGAIN)) {
        tool_warn("process %d, which answers for a job, %s", listener, is_stopped ? "is stopped" : "does not answer");
        inquiry->silences++;
    }
    close(mailbox);
}

/* The line ends with the socket's name. */
static bool note_mailbox(char *line, void *argument)
{
    struct inquiry *inquiry = argument;
    const char *name = strstr(line, " @minimpi-");
    char *end;
    uint64_t token = name ? strtoull(name + strlen(" @minimpi-"), &end, 16) : 0;

    if (!name || strcmp(end, "-" MAILBOX_ROLE) != 0)
        return false;
    for (size_t i = 0; i < inquiry->count; i++)
        if (inquiry->tokens[i] == token)
            return false;
    inquiry->tokens = tool_extend(inquiry->tokens, inquiry->count, sizeof token);
    inquiry->tokens[inquiry->count++] = token;
    return false;
}

int main(int count, char **arguments)
{
    static struct inquiry inquiry;

    if (count == 2 && (strcmp(arguments[1], "--help") == 0 || strcmp(arguments[1], "-h") == 0)) {
        fputs(usage, stdout);
        tool_finish();
    }
    if (count > 2 || (count == 2 && (!pmi_parse_number(arguments[1], &inquiry.process) || inquiry.process <= 0)))
        tool_fail(STATUS_USAGE, "the only argument is the number of a process; see --help");
    if (inquiry.process && kill(inquiry.process, 0) != 0)
        tool_fail(EXIT_FAILURE, errno == ESRCH ? "there is no process %d" : "process %d is another user's",
                  inquiry.process);
    /* Linux resumes this list by position after each page, and so skips a socket if one before it has closed meanwhile.
     */
    for (int listing = 0; listing < LISTINGS; listing++)
        find_line("/proc/net/unix", note_mailbox, &inquiry);
    for (size_t i = 0; i < inquiry.count; i++)
        ask(&inquiry, inquiry.tokens[i]);
    if (inquiry.silences)
        return EXIT_FAILURE;
    if (!inquiry.answers && inquiry.process)
        tool_fail(EXIT_FAILURE, "process %d is of no job of yours that has a running rank on this host",
                  inquiry.process);
    if (!inquiry.answers)
        tool_fail(EXIT_FAILURE, "no job of yours has a running rank on this host");
    tool_finish();
}
