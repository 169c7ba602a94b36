/* The buffers of one operation, from when it starts until the program learns that it has completed. */
#ifndef LIB_DIAGNOSIS_CHECK_BUFFERS_H
#define LIB_DIAGNOSIS_CHECK_BUFFERS_H

#include "lib/diagnosis/check/finding.h"

/* All zeros but the spot is an operation without any. */
struct buffers {
    struct spot *spot;
    struct use *uses;
    bool are_pending;
    /* These let it share a buffer with another operation, for as long as the data is the same. */
    bool are_of_message;
    uint64_t source; /* of a fetch: a hash of what it fetches; otherwise 0 */
};

/* Looks at the memory of each buffer of the call. Unless `buffers` is NULL, it also adds them to that. */
void buffers_gather(const struct watched_call *call, struct spot *spot, struct buffers *buffers);

/* The operation starts, at `here`. It may overlap neither itself nor one that is pending. */
void buffers_claim(struct buffers *buffers, struct spot *here);

/* From now on, what the operation reads must not change. */
void buffers_seal_read(struct buffers *buffers);

/* The same for the first `size` bytes of what it writes, which have all landed. */
void buffers_seal_written(struct buffers *buffers, size_t size);

/* For a receive that is still to be matched, and for when a message of this size is about to land in it. */
void buffers_seal_empty(struct buffers *buffers);
void buffers_note_match(struct buffers *buffers, size_t size);

/* The message that is about to land has this contents_digest(). */
void buffers_note_data(struct buffers *buffers, uint64_t digest);

/* The program has learnt of the completion, in the call that this thread is in. */
void buffers_complete(struct buffers *buffers);

/* Makes them no longer pending, without a look. The second also frees them. */
void buffers_release(struct buffers *buffers);
void buffers_clear(struct buffers *buffers);

#endif
