/* Rank 0 fetches the ranks' files piece by piece, and feeds them to the helper. The others stay until that has
 * finished, since a launcher may end the job when one of them does.
 *
 * Ranks come here at different times if they use sessions, and some never do. So whoever waits asks for the other's
 * state now and then, which its engine can give, and gives up only on one that is silent. */
#include "lib/diagnosis/profile/internal.h"
#include "lib/diagnosis/profile/outputs.h"
#include "support/message.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE = 256 << 10 };

#define ASKING_PERIOD SECOND
#define PATIENCE (30 * SECOND)
#define URGENT_PATIENCE (5 * SECOND)

struct state_note {
    uint32_t kind;
    uint8_t wants_answer, is_sealed, is_urgent, is_over;
    uint64_t sizes[RECORD_FILES];
};

/* A NOTE_PIECE has the bytes after this. */
struct piece_note {
    uint32_t kind, file;
    uint64_t offset, size;
};

struct member {
    bool is_sealed;
    uint64_t sizes[RECORD_FILES];
};

static struct {
    bool is_running, is_urgent, is_over;
    uint64_t heard;         /* when one that is waited for last spoke */
    char *piece;            /* allocated at the start, since memory may be what the job has run out of */
    struct member *members; /* the rest is only for rank 0 */
    int sealed;
    const struct peer *source; /* of the piece that is `wanted`, until that has come */
    struct piece_note wanted;
} gathering;

static THREAD_LOCAL bool is_rescuer;

bool gather_start(void)
{
    bool is_first = recorder.header->rank == 0;

    memset(&gathering, 0, sizeof gathering);
    gathering.piece = malloc(PIECE);
    gathering.members = is_first ? calloc((size_t)recorder.header->job_size, sizeof *gathering.members) : NULL;
    return gathering.piece && (gathering.members || !is_first);
}

void gather_stop(void)
{
    free(gathering.piece);
    free(gathering.members);
    memset(&gathering, 0, sizeof gathering);
}

static void tell_state(int rank, bool wants_answer)
{
    const struct record_header *header = recorder.header;
    struct state_note note = {NOTE_STATE,          wants_answer,      recorder.is_sealed,
                              gathering.is_urgent, gathering.is_over, {header->sizes[0], header->sizes[1]}};

    memo_send(&own_job->peers[rank], MEMO_PROFILE, &note, sizeof note, NULL, 0);
    if (wants_answer)
        channel_await(&own_job->peers[rank]);
}

static void take_state(int rank, const struct state_note *note)
{
    struct member *member = gathering.members ? &gathering.members[rank] : NULL;

    if (note->is_urgent && !gathering.is_urgent) {
        gathering.is_urgent = true;
        profile_seal();
        if (member)
            rescue_wake();
    }
    if (!member || !member->is_sealed)
        gathering.heard = clock_now();
    if (member && note->is_sealed && !member->is_sealed) {
        *member = (struct member){true, {note->sizes[0], note->sizes[1]}};
        gathering.sealed++;
    }
    gathering.is_over |= !member && note->is_over;
    if (note->wants_answer)
        tell_state(rank, false);
}

static void give_piece(struct peer *peer, struct piece_note note)
{
    if (note.file >= RECORD_FILES || note.size > PIECE)
        return;
    if (pread(recorder.files[note.file], gathering.piece, note.size, (off_t)note.offset) != (ssize_t)note.size)
        memset(gathering.piece, 0, note.size);
    note.kind = NOTE_PIECE;
    memo_send(peer, MEMO_PROFILE, &note, sizeof note, gathering.piece, note.size);
    gathering.heard = clock_now();
}

void gather_take(struct peer *peer, const void *bytes, size_t size)
{
    const struct piece_note *note = bytes;

    if (!gathering.piece || size < sizeof *note)
        return;
    if (note->kind == NOTE_STATE && size == sizeof(struct state_note)) {
        take_state(rank_of_peer(peer), bytes);
    } else if (note->kind == NOTE_FETCH) {
        give_piece(peer, *note);
    } else if (peer == gathering.source && size - sizeof *note == gathering.wanted.size) {
        memcpy(gathering.piece, note + 1, gathering.wanted.size);
        gathering.source = NULL;
    }
}

/* The rescuer cannot sleep in the usual way: the thread that watches for frames may be the one that is aborting. */
static bool wait_until(bool (*done)(void *unused), uint64_t deadline)
{
    if (!is_rescuer)
        return done(NULL) || progress_wait_until(done, NULL, deadline);
    while (!done(NULL) && clock_now() < deadline) {
        bool is_busy = progress_catch_up();

        progress_test();
        lock_release();
        if (!is_busy)
            usleep(100);
        lock_acquire();
    }
    return done(NULL);
}

static uint64_t patience(void)
{
    return gathering.is_urgent ? URGENT_PATIENCE : PATIENCE;
}

/* Time in which this process was stopped itself does not count against the others. */
static bool wait_while_answered(bool (*done)(void *unused), void (*ask)(void))
{
    for (uint64_t silence = 0; silence < patience();) {
        uint64_t asked = clock_now();

        ask();
        if (wait_until(done, asked + ASKING_PERIOD))
            return true;
        silence = gathering.heard >= asked ? 0 : silence + ASKING_PERIOD;
    }
    return false;
}

static bool is_over(void *unused)
{
    (void)unused;
    return gathering.is_over;
}

static bool are_all_sealed(void *unused)
{
    (void)unused;
    return gathering.sealed == recorder.header->job_size - 1;
}

static bool has_piece(void *unused)
{
    (void)unused;
    return !gathering.source;
}

static bool is_flushed(void *unused)
{
    (void)unused;
    return channel_is_flushed();
}

static void ask_first_rank(void)
{
    tell_state(0, true);
}

static void ask_unsealed(void)
{
    for (int rank = 1; rank < recorder.header->job_size; rank++)
        if (!gathering.members[rank].is_sealed)
            tell_state(rank, true);
}

static bool fetch_piece(int rank, struct piece_note wanted)
{
    struct peer *peer = &own_job->peers[rank];

    gathering.wanted = wanted;
    gathering.source = peer;
    memo_send(peer, MEMO_PROFILE, &wanted, sizeof wanted, NULL, 0);
    channel_await(peer);
    bool has_come = wait_until(has_piece, clock_now() + patience());
    gathering.source = NULL;
    return has_come;
}

/* The helper may be slow to take it, and the engine must answer the others meanwhile. */
static void feed_unlocked(struct feed *feed, const void *bytes, uint64_t size)
{
    lock_release();
    if (bytes)
        feed_write(feed, bytes, size);
    else
        feed_copy(feed, -1, size);
    lock_acquire();
}

static void feed_member(struct feed *feed, int rank)
{
    const uint64_t *sizes = gathering.members[rank].sizes;
    bool is_answering = true;

    feed_unlocked(feed, sizes, RECORD_FILES * sizeof *sizes);
    for (uint32_t file = 0; file < RECORD_FILES; file++)
        for (uint64_t offset = 0; offset < sizes[file] && feed->socket >= 0; offset += PIECE) {
            struct piece_note wanted = {NOTE_FETCH, file, offset, MIN(PIECE, sizes[file] - offset)};

            is_answering = is_answering && fetch_piece(rank, wanted);
            feed_unlocked(feed, is_answering ? gathering.piece : NULL, wanted.size);
        }
    if (!is_answering)
        message_print("rank %d has stopped answering, so its profile or trace is incomplete", rank);
}

static void feed_helper(void)
{
    struct feed feed;

    if (!feed_open(&feed, recorder.header, false))
        return;
    lock_release();
    feed_record(&feed, recorder.header->sizes, recorder.files);
    lock_acquire();
    for (int rank = 1; rank < recorder.header->job_size; rank++)
        if (gathering.members[rank].is_sealed)
            feed_member(&feed, rank);
    lock_release();
    feed_close(&feed);
    lock_acquire();
}

static void lead(void)
{
    wait_while_answered(are_all_sealed, ask_unsealed);
    feed_helper();
    gathering.is_over = true;
    for (int rank = 1; rank < recorder.header->job_size; rank++)
        if (gathering.members[rank].is_sealed)
            tell_state(rank, false);
    wait_until(is_flushed, clock_now() + URGENT_PATIENCE);
}

void gather(bool is_urgent)
{
    is_rescuer = is_urgent;
    gathering.is_urgent |= is_urgent;
    profile_seal();
    if (gathering.is_running) {
        wait_until(is_over, NEVER);
        return;
    }
    gathering.is_running = true;
    if (gathering.members)
        lead();
    else if (!wait_while_answered(is_over, ask_first_rank))
        message_print("rank 0 does not answer, so this rank is missing from the profile or trace");
    gathering.is_over = true;
}
