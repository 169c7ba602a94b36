/* When a standstill is a deadlock, and the reports. */
#include "lib/diagnosis/diagnosis.h"

#include "lib/core/runtime.h"
#include "lib/diagnosis/account.h"
#include "lib/diagnosis/memo.h"
#include "lib/diagnosis/report.h"
#include "lib/dynamic/port.h"
#include "lib/io/io.h"
#include "lib/pmi/launcher.h"
#include "progress/settings.h"
#include "support/process.h"
#include "support/streams.h"

#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

static const void *identify(void)
{
    return &current_call;
}

static const char *describe(const struct long_wait waits[], unsigned count, void *bytes)
{
    struct account *account = bytes;
    bool are_known = describe_waits(waits, count, account);
    char fields[PMI_LINE_MAX];

    /* The job may be ended before this process runs again, and what it has printed shows how far it came. */
    streams_flush_output();
    wait_report_encode(&account->waits[0].entry, fields);
    launcher_tell_wait(fields);
    return are_known ? NULL : "its wait may end without a message";
}

static void withdraw(void)
{
    forget_retraction();
    launcher_tell_wait(NULL);
}

/* The standard lets no signal handler call MPI, but a program that has set itself an alarm has plans for it. */
static bool expects_alarm(void)
{
    struct itimerval timer;
    struct sigaction action;

    return getitimer(ITIMER_REAL, &timer) == 0 && timerisset(&timer.it_value) &&
           sigaction(SIGALRM, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

/* Below MPI_THREAD_MULTIPLE no thread may call while one waits, so an idle pool of them does not count. */
static bool may_other_threads_call(unsigned waiting_threads)
{
    enum { ENGINE_THREADS = 1 };

    if (runtime.thread_level != MPI_THREAD_MULTIPLE && !runtime.has_had_session && waiting_threads == 1)
        return false;
    return process_thread_count() != waiting_threads + ENGINE_THREADS + files_idle_threads();
}

static const char *find_doubt(unsigned waiting_threads)
{
    if (generalized_requests_are_pending())
        return "it has a generalized request to complete";
    if (cancellations_are_pending())
        return "it is cancelling a send";
    if (ports_are_open())
        return "it has a port open";
    if (may_other_threads_call(waiting_threads))
        return "it has other threads, which may call MPI";
    if (expects_alarm())
        return "it has set an alarm, and handles SIGALRM";
    return NULL;
}

static void add_wait(const struct node *node, const struct post *post, const struct wait_account *wait,
                     struct wait_report_entry *entry)
{
    *entry = wait->entry;
    entry->rank = post->rank;
    note_causes(node, wait, entry);
    if (*post->doubt)
        wait_report_note(entry, "this may be no deadlock: %s", post->doubt);
}

static size_t list_entries(const struct node *node, struct wait_report_entry entries[])
{
    size_t count = 0;

    for (const struct post *post = node->posts; post < node->posts + node->count; post++) {
        const struct account *account = account_in(post);

        for (unsigned i = 0; account && i < account->wait_count; i++)
            add_wait(node, post, &account->waits[i], &entries[count++]);
        if (!account) {
            entries[count] = (struct wait_report_entry){.rank = post->rank, .peer = NO_PEER};
            wait_report_append(&entries[count++],
                               post->posture == POSTURE_GONE ? "finalized" : WAIT_REPORT_NOT_WAITING);
        }
    }
    return count;
}

static void print_report(const char *headline, const struct post posts[], uint32_t count, bool is_deadlocked)
{
    assert(count > 0);
    struct node node = {posts, count, is_deadlocked, calloc(count, sizeof *node.ranks)};
    struct wait_report_entry *entries = calloc((size_t)count * ACCOUNT_WAITS, sizeof *entries);

    wait_report_print(headline, entries, posts && entries && node.ranks ? list_entries(&node, entries) : 0);
    free(entries);
    free(node.ranks);
}

static void end_standstill(const struct post posts[], uint32_t count)
{
    uint32_t waiting = 0;
    char headline[160];

    if (retract_one(posts, count) || !wait_table_claim(WAIT_TABLE_REPORT_DEADLOCK))
        return;
    for (uint32_t i = 0; i < count; i++)
        waiting += account_in(&posts[i]) != NULL;
    if (count == 1)
        snprintf(headline, sizeof headline, "minimpi: deadlock: the only rank is waiting and no message is on its way");
    else
        snprintf(headline, sizeof headline,
                 "minimpi: deadlock: all %u ranks are waiting%s and no message is on its way", count,
                 waiting < count ? " or have finalized," : "");
    print_report(headline, posts, count, true);
    launcher_abort(EXIT_FAILURE);
}

/* A server may wait for its clients as long as it likes. */
static bool only_accepts(const struct account *account)
{
    for (unsigned i = 0; i < account->wait_count; i++)
        if (strcmp(account->waits[i].call, "MPI_Comm_accept") != 0)
            return false;
    return true;
}

static void report_stall(const void *account, uint32_t local_size)
{
    char headline[200];

    if (only_accepts(account) || !wait_table_claim(WAIT_TABLE_REPORT_STALL))
        return;

    struct post *posts = wait_table_copy();
    snprintf(headline, sizeof headline,
             "minimpi: rank %d has waited %g s with no progress; the job goes on (see MINIMPI_STALL_SECONDS). %s:",
             runtime.rank, (double)settings.stall_milliseconds / 1000,
             local_size < (uint32_t)runtime.size ? "The ranks of its node" : "The ranks");
    print_report(headline, posts, local_size, false);
    free(posts);
}

void diagnosis_start(void)
{
    static const struct stall_observer observer = {identify, describe,       find_doubt,
                                                   withdraw, end_standstill, report_stall};

    memos_start();
    retractions_start();
    request_on_excess = report_live_requests;
    stall_observe(&observer);
}
