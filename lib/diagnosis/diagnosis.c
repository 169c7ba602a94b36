/* When a standstill is a deadlock, and the reports. */
#include "lib/diagnosis/diagnosis.h"

#include "lib/core/origin.h"
#include "lib/core/runtime.h"
#include "lib/diagnosis/account.h"
#include "lib/diagnosis/memo.h"
#include "lib/diagnosis/report.h"
#include "lib/diagnosis/survey.h"
#include "lib/pmi/launcher.h"
#include "progress/settings.h"
#include "support/message.h"
#include "support/streams.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS_ALWAYS_COMPARED = 1024 };

static const void *identify(void)
{
    return &current_call;
}

static void *locate(void)
{
    struct place *place = malloc(sizeof *place);

    if (place)
        call_locate_current(place);
    return place;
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

static const char *whereabouts(const struct post *post)
{
    if (!post->process)
        return "no answer from its node";
    return post->posture == POSTURE_GONE ? "finalized" : *post->account ? WAIT_REPORT_RUNNING : WAIT_REPORT_NOT_WAITING;
}

/* Comparing the accounts takes each rank a pass over all, so in a very large job the last ones go without causes. */
static size_t list_entries(const struct node *node, struct wait_report_entry entries[])
{
    uint64_t deadline = clock_now() + SECOND;
    struct wait_report_entry *entry = entries;

    for (const struct post *post = node->posts; post < node->posts + node->count; post++) {
        const struct account *account = account_in(post);

        for (unsigned i = 0; account && i < account->wait_count; i++, entry++) {
            *entry = account->waits[i].entry;
            entry->rank = post->rank;
            if (post < node->posts + RANKS_ALWAYS_COMPARED || clock_now() < deadline)
                note_causes(node, &account->waits[i], entry);
            if (*post->doubt)
                wait_report_note(entry, "this may be no deadlock: %s", post->doubt);
        }
        if (account)
            continue;
        *entry = (struct wait_report_entry){.rank = post->rank, .peer = NO_PEER};
        if (post->posture == POSTURE_UNKNOWN)
            snprintf(entry->place.text, PLACE_MAX, "%.*s", PLACE_MAX - 1, post->account);
        wait_report_append(entry++, "%s", whereabouts(post));
    }
    return (size_t)(entry - entries);
}

void print_posts(int socket, const char *headline, const struct post posts[], uint32_t count, bool is_deadlocked)
{
    assert(count > 0);
    struct node node = {posts, count, is_deadlocked, calloc(count, sizeof *node.ranks)};
    size_t room = count;

    for (uint32_t i = 0; posts && i < count; i++)
        room += account_in(&posts[i]) && account_in(&posts[i])->wait_count > 1 ? ACCOUNT_WAITS : 0;

    struct wait_report_entry *entries = calloc(room, sizeof *entries);
    wait_report_write(socket, headline, entries, posts && entries && node.ranks ? list_entries(&node, entries) : 0);
    free(entries);
    free(node.ranks);
}

static void end_job(struct task *task)
{
    (void)task;
    launcher_abort(EXIT_FAILURE);
}

static void end_standstill(const struct post posts[], uint32_t count)
{
    static struct task ending;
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
    print_posts(0, headline, posts, count, true);
    if (settings.check)
        message_print("under --check a standard send waits for its receive, and a collective for all its ranks. MPI "
                      "allows both, so a program that needs either to return early may hang on any library");
    /* A profile cannot be gathered from within a frame's handler. */
    if (!channels.is_dispatching)
        end_job(NULL);
    task_init(&ending, end_job);
    progress_schedule(&ending);
}

/* If a rank has come to doubt since it was counted, a later survey decides. */
static void take_posts(const struct findings *findings)
{
    for (uint32_t rank = 0; rank < own_job->size; rank++)
        if (findings->posts[rank].posture < POSTURE_STUCK)
            return;
    stall_stir();
    end_standstill(findings->posts, own_job->size);
}

static void take_verdict(const struct findings *findings)
{
    if (findings->is_standstill)
        survey_start(QUESTION_POSTS, take_posts);
}

static void ask_other_nodes(void)
{
    survey_start(QUESTION_STANDSTILL, take_verdict);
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
    print_posts(0, headline, posts, local_size, false);
    free(posts);
}

void diagnosis_start(void)
{
    static const struct stall_observer observer = {identify, locate,         describe,        find_doubt,
                                                   withdraw, end_standstill, ask_other_nodes, report_stall};

    memos_start();
    surveys_start();
    retractions_start();
    report_start();
    stall_observe(&observer);
}

void diagnosis_joined(void)
{
    inquiries_open();
}

void diagnosis_leave(void)
{
    surveys_stop();
    inquiries_close();
}
