/* Answers minimpi-where, in the first rank of each node. Under our own mpiexec, that does. */
#include "lib/core/runtime.h"
#include "lib/diagnosis/account.h"
#include "lib/diagnosis/mailbox.h"
#include "lib/diagnosis/survey.h"
#include "progress/start.h"
#include "progress/watch.h"
#include "support/descriptor.h"
#include "support/internet.h"
#include "support/local_socket.h"
#include "support/process.h"

#include <errno.h>
#include <unistd.h>

#define FOR_LETTER (2 * SECOND)
#define FOR_ANSWERS (10 * SECOND)

/* One asker at a time: the listener rests meanwhile. */
static struct watch listener, asker;
static int listening = -1, asking = -1;

static void part(void)
{
    watch_stop(&asker);
    if (asking < 0)
        return;
    socket_hang_up(asking);
    asking = -1;
    watch_start(&listener, listening);
}

static void conclude(const struct findings *findings)
{
    char headline[WHERE_HEADLINE_MAX];

    where_headline(headline, getpid(), program_invocation_short_name, runtime.size);
    if (asking >= 0)
        print_posts(asking, headline, findings->posts, own_job->size, false);
    part();
}

static bool is_meant(pid_t process)
{
    for (uint32_t i = 0; process && i < wait_table_size(); i++)
        if (process_descends_from(wait_table_process(i), process))
            return true;
    return !process;
}

static void serve_asker(struct watch *unused)
{
    static const char busy[] = "an earlier question is still out, or the job is ending\n";
    struct letter letter;

    (void)unused;
    if (asker.descriptor < 0) {
        survey_cut_short(QUESTION_WHEREABOUTS);
        return;
    }
    if (recv(asking, &letter, sizeof letter, MSG_DONTWAIT) != sizeof letter || letter.kind != LETTER_WHERE ||
        !is_meant(letter.number)) {
        part();
        return;
    }
    watch_stop(&asker);
    watch_set_deadline(&asker, clock_now() + FOR_ANSWERS);
    if (!survey_start(QUESTION_WHEREABOUTS, conclude)) {
        send(asking, busy, sizeof busy - 1, MSG_NOSIGNAL);
        part();
    }
}

static void accept_asker(struct watch *unused)
{
    int socket = NEW_DESCRIPTOR(accept4(listening, NULL, NULL, SOCK_CLOEXEC));

    (void)unused;
    if (socket < 0) {
        /* Out of descriptors, it would be called again at once. */
        bool rests = listener.descriptor >= 0 && errno != EAGAIN;

        watch_stop(&listener);
        watch_start(&listener, rests ? -1 : listening);
        watch_set_deadline(&listener, rests ? clock_now() + SECOND : NEVER);
    } else if (!local_socket_is_of_same_user(socket) || !watch_start(&asker, socket)) {
        close(socket);
    } else {
        asking = socket;
        mailbox_limit_sending(socket);
        watch_set_deadline(&asker, clock_now() + FOR_LETTER);
        watch_stop(&listener);
    }
}

/* A job that cannot be asked runs all the same. */
void inquiries_open(void)
{
    uint64_t token;

    watch_init(&listener, accept_asker);
    watch_init(&asker, serve_asker);
    if (wait_table_rank(0) != runtime.rank || mailbox_find() || !progress_random(&token, sizeof token))
        return;
    listening = mailbox_listen(token);
    if (listening >= 0 && !watch_start(&listener, listening))
        inquiries_close();
}

void inquiries_close(void)
{
    part();
    watch_stop(&listener);
    socket_hang_up(listening);
    listening = -1;
}
