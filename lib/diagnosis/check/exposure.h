/* A window as a target: what the origins say that they do to it. An access is open, and conflicts with others, until
 * the target's fence or MPI_Win_wait, or in a passive epoch until its origin closes it. */
#ifndef LIB_DIAGNOSIS_CHECK_EXPOSURE_H
#define LIB_DIAGNOSIS_CHECK_EXPOSURE_H

#include "lib/diagnosis/check/finding.h"
#include "lib/diagnosis/check/memory.h"
#include "lib/diagnosis/check/memos.h"
#include "lib/window/window.h"

enum access_kind { ACCESS_GET, ACCESS_PUT, ACCESS_ATOMIC_READ, ACCESS_ATOMIC_WRITE, ACCESS_KINDS };

/* What an origin closes. */
enum closing { CLOSE_NOTHING, CLOSE_FETCHES, CLOSE_ACCESSES, CLOSE_LOCK };

/* For CHECK_MEMO_ACCESS, the bytes follow as struct span. CHECK_MEMO_CLOSE is answered by a CHECK_MEMO_CLOSED. */
struct window_memo {
    struct memo_head head;
    uint32_t context, spot;             /* the first is the target's */
    uint8_t kind;                       /* enum access_kind, or enum closing */
    uint8_t epoch;                      /* enum epoch */
    uint8_t fetches;                    /* so a local completion closes it */
    uint8_t is_brief;                   /* the end of its request closes it, so it is compared but not kept */
    uint8_t is_exclusive, is_unchecked; /* of a lock; the second is MPI_MODE_NOCHECK, and also for a start */
    uint16_t unused;
    uint64_t digest;   /* of a put: of its data, and where that starts */
    uint64_t question; /* which the answer repeats */
};

/* Grows whenever an origin says that it has written to any window. */
extern INTERNAL uint64_t exposure_writes;

/* These two close the accesses of a fence or of a post, and say what is asserted about the next ones. */
void exposure_fence(const struct window *window, const struct spot *spot, int assertions);
void exposure_post(const struct window *window, const struct spot *spot, int assertions, const struct group *origins);

/* After MPI_Win_wait. */
void exposure_close(const struct window *window);

/* It must stay until the next. */
void exposure_lend(uint32_t context, const struct lent_memory *memory);
void exposure_forget(uint32_t context);

void exposures_start(void);
void exposures_stop(void);

#endif
