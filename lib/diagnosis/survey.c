#include "lib/diagnosis/survey.h"

#include "lib/coll/teams.h"
#include "lib/comm/context.h"
#include "lib/core/runtime.h"
#include "lib/diagnosis/account.h"
#include "lib/diagnosis/memo.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

enum { FAN = 8, BLOCK = 64, BLOCKS = (sizeof(struct post) + BLOCK - 1) / BLOCK };

enum step {
    STEP_QUESTION,
    STEP_POST,  /* the blocks of one post that are not all zeros follow */
    STEP_ANSWER /* a node's last */
};

/* Nodes are numbered from that of the rank that asks. */
struct slip {
    uint8_t step, question;
    uint32_t asker;       /* its node, as the job numbers them */
    uint32_t asked_nodes; /* an answer: how many the node has passed the question on to */
    uint32_t still_ranks; /* likewise: its size if it stands still, and else 0 */
    uint64_t balance;     /* likewise: see wait_table.h */
    uint32_t rank;        /* a post's */
    uint8_t has_block[(BLOCKS + 7) / 8];
};

static struct survey {
    uint32_t owed; /* answers; the question is out while there are any */
    uint32_t still_ranks;
    uint64_t balance;
    struct post *posts;
    void (*conclude)(const struct findings *findings); /* NULL once it has been called */
} surveys[QUESTIONS];

static struct group *job; /* NULL until there is a survey */
static bool is_leaving;

static const struct placement *find_nodes(void)
{
    job = job ? job : group_of_job(NULL);
    return job ? teams_placement(job) : NULL;
}

static uint32_t own_number(const struct slip *slip)
{
    const struct placement *nodes = job->placement;

    return (rank_table_at(&nodes->nodes, (uint32_t)runtime.rank) + nodes->firsts.size - slip->asker) %
           nodes->firsts.size;
}

static void send_to(uint32_t number, const struct slip *slip, const void *rest, size_t size)
{
    const struct rank_table *firsts = &job->placement->firsts;
    struct peer *peer = &own_job->peers[rank_table_at(firsts, (number + slip->asker) % firsts->size)];

    memo_send(peer, MEMO_SURVEY, slip, sizeof *slip, rest, size);
    channel_await(peer);
}

void survey_cut_short(enum question question)
{
    struct survey *survey = &surveys[question];
    void (*conclude)(const struct findings *findings) = survey->conclude;
    struct findings findings = {survey->still_ranks == own_job->size && survey->balance == 0, survey->posts};

    survey->conclude = NULL;
    survey->posts = NULL;
    for (uint32_t rank = 0; findings.posts && rank < own_job->size; rank++)
        findings.posts[rank].rank = (int)rank;
    if (conclude)
        conclude(&findings);
    free(findings.posts);
}

static size_t block_size(size_t block)
{
    return MIN(sizeof(struct post) - block * BLOCK, BLOCK);
}

static void unpack(const struct slip *slip, const char *bytes, size_t size, struct post *post)
{
    for (size_t block = 0; block < BLOCKS && size > 0; block++) {
        size_t length = slip->has_block[block / 8] >> block % 8 & 1 ? MIN(block_size(block), size) : 0;

        memcpy((char *)post + block * BLOCK, bytes, length);
        bytes += length;
        size -= length;
    }
}

static void pass_up(const struct slip *slip, const void *rest, size_t size)
{
    struct survey *survey = &surveys[slip->question];

    if (own_number(slip) > 0) {
        send_to((own_number(slip) - 1) / FAN, slip, rest, size);
    } else if (slip->step == STEP_POST) {
        if (survey->posts && slip->rank < own_job->size)
            unpack(slip, rest, size, &survey->posts[slip->rank]);
    } else {
        survey->still_ranks += slip->still_ranks;
        survey->balance += slip->balance;
        survey->owed += slip->asked_nodes - 1;
        if (survey->owed == 0)
            survey_cut_short(slip->question);
    }
}

static void pass_post(struct slip slip, const struct post *post)
{
    static const char zeros[BLOCK];
    static char bytes[sizeof *post];
    size_t size = 0;

    slip.step = STEP_POST;
    slip.rank = (uint32_t)post->rank;
    for (size_t block = 0; block < BLOCKS; block++) {
        const char *part = (const char *)post + block * BLOCK;

        if (memcmp(part, zeros, block_size(block)) != 0) {
            slip.has_block[block / 8] |= 1U << block % 8;
            memcpy(bytes + size, part, block_size(block));
            size += block_size(block);
        }
    }
    pass_up(&slip, bytes, size);
}

/* This keeps the lock for some milliseconds a rank, so this process is found at its next call if it comes to one. */
static void sample_runners(struct post posts[], uint32_t count)
{
    pid_t *processes = calloc(count, sizeof *processes);
    struct place *places = calloc(count, sizeof *places);
    struct stack own;

    for (uint32_t i = 0; processes && i < count; i++)
        processes[i] = posts[i].posture == POSTURE_UNKNOWN ? posts[i].process : 0;
    if (processes && places)
        places_sample(processes, places, count);
    for (uint32_t i = 0; processes && places && i < count; i++) {
        /* A thread cannot be stopped while it waits for the helper. */
        if (processes[i] == thread_id() && stack_capture(&own, __builtin_return_address(0), STACK_MAX))
            place_add_stack(&places[i], &own);
        if (processes[i])
            memcpy(posts[i].account, &places[i], sizeof places[i]);
    }
    free(processes);
    free(places);
}

/* A node that moves spares those below it the question. Its answer goes up before any of theirs can. */
static void answer(const struct slip *question)
{
    uint32_t count = wait_table_size(), first_child = own_number(question) * FAN + 1;
    bool is_count = question->question == QUESTION_STANDSTILL;
    struct post *posts = is_count ? stall_copy_standstill() : wait_table_copy();
    struct slip slip = *question;

    for (uint32_t child = first_child; posts && child < MIN(first_child + FAN, job->placement->firsts.size); child++) {
        send_to(child, question, NULL, 0);
        slip.asked_nodes++;
    }
    if (posts && question->question == QUESTION_WHEREABOUTS)
        sample_runners(posts, count);
    for (uint32_t i = 0; posts && i < count; i++) {
        slip.still_ranks += is_count;
        slip.balance += posts[i].balance;
        if (!is_count)
            pass_post(*question, &posts[i]);
    }
    free(posts);
    slip.step = STEP_ANSWER;
    pass_up(&slip, NULL, 0);
}

static void on_memo(struct peer *peer, const void *bytes, size_t size)
{
    const struct slip *slip = bytes;

    if (!find_nodes())
        coll_out_of_memory("a survey of the job");
    if (size < sizeof *slip || slip->question >= QUESTIONS || slip->asker >= job->placement->firsts.size)
        channel_refuse(peer, "a survey that is malformed");
    if (slip->step == STEP_QUESTION)
        answer(slip);
    else
        pass_up(slip, slip + 1, size - sizeof *slip);
}

bool survey_start(enum question question, void (*conclude)(const struct findings *findings))
{
    struct survey *survey = &surveys[question];

    /* While the posts are being fetched, a standstill may be about to end by the retraction of a send. */
    if (is_leaving || survey->owed || (question == QUESTION_STANDSTILL && surveys[QUESTION_POSTS].owed) ||
        !find_nodes())
        return false;
    /* Pages that no block of a post falls in stay untouched. */
    struct post *posts = question == QUESTION_STANDSTILL ? NULL : calloc(own_job->size, sizeof *posts);
    if (question != QUESTION_STANDSTILL && !posts)
        return false;
    *survey = (struct survey){.owed = 1, .posts = posts, .conclude = conclude};
    answer(&(struct slip){STEP_QUESTION, (uint8_t)question,
                          .asker = rank_table_at(&job->placement->nodes, (uint32_t)runtime.rank)});
    return true;
}

void surveys_start(void)
{
    is_leaving = false;
    memo_handle(MEMO_SURVEY, on_memo);
}

static bool have_all_returned(void *unused)
{
    (void)unused;
    for (int question = 0; question < QUESTIONS; question++)
        if (surveys[question].owed)
            return false;
    return true;
}

/* A process that waits in the first barrier still counts in a standstill, as it must if the others wait for it. */
static void meet_twice(void)
{
    struct comm *comm = comm_new_on_context("the job", CONTEXT_RESERVED);

    job = job ? job : group_of_job(NULL);
    if (!comm || !job)
        coll_out_of_memory(call_name(current_call));
    comm_set_group(comm, job);
    coll_final_barrier(comm);
    is_leaving = true;
    progress_wait(have_all_returned, NULL);
    coll_final_barrier(comm);
    comm_release(comm);
}

void surveys_stop(void)
{
    if (stall_spans_network())
        meet_twice();
    is_leaving = true;
    group_release(job);
    job = NULL;
}
