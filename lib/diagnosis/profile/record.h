/* What a rank records, and tools/profile reads. A rank has two files. Its tables are a header and the items that follow
 * it, all updated in place, so they can be read however the process ends. Its trace is an array of events. */
#ifndef LIB_DIAGNOSIS_PROFILE_RECORD_H
#define LIB_DIAGNOSIS_PROFILE_RECORD_H

#include "progress/settings.h"
#include "support/clock.h"
#include "support/place.h"
#include "support/system.h"

/* Its last byte counts the changes of this file's formats. */
#define RECORD_MAGIC UINT64_C(0x6d696e696d706901)

enum record_file { RECORD_TABLES, RECORD_TRACE, RECORD_FILES };

/* The `number` of a LETTER_RECORD. One mpiexec may see several jobs, one after the other. */
static inline int record_letter_number(uint64_t job, int file)
{
    return (int)(job % (INT32_MAX / RECORD_FILES)) * RECORD_FILES + file;
}

enum { NO_RANK = -1 };

/* The processor's own counter, which takes half as long to read as the clock. */
static inline uint64_t ticks_now(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_now();
#endif
}

/* The counters of two cores may differ by a little. */
static inline uint64_t ticks_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}

/* Two of these say what a tick is. */
struct moment {
    uint64_t ticks, clock;
};

/* The best of a few tries, since the thread may lose its core between two readings. */
static inline struct moment moment_now(void)
{
    struct moment best = {0};
    uint64_t least = UINT64_MAX;

    for (int i = 0; i < 4; i++) {
        uint64_t before = ticks_now(), clock = clock_now(), span = ticks_between(before, ticks_now());

        if (span < least) {
            least = span;
            best = (struct moment){before + span / 2, clock};
        }
    }
    return best;
}

/* When this node's clock showed `clock`, that of rank 0 was `lead` ahead. Both are zero if it was not measured. */
struct clock_reading {
    uint64_t clock;
    int64_t lead;
};

/* The time during which something holds. `since` is zero while it does not. */
struct stopwatch {
    uint64_t ticks, since;
};

struct record_header {
    uint64_t magic;
    uint64_t sizes[RECORD_FILES]; /* the bytes in use */
    struct stopwatch measured;    /* MPI_Pcontrol has not turned it off */
    struct stopwatch in_mpi;      /* some thread is in a call */
    uint64_t job;
    int32_t rank, job_size;
    int32_t node;                     /* the first rank on its node */
    uint64_t epoch;                   /* by the clock, before any rank of the job had joined it */
    struct moment start, end;         /* `end` is zero until the record is sealed */
    struct clock_reading readings[2]; /* at the start and the end, by the first rank of a node */
    uint8_t has_finished;             /* it has left its job in the ordinary way */
    uint8_t is_secondary;             /* the files that the settings name belong to another job */
    uint8_t are_tables_full, is_trace_cut;
    uint8_t has_rdma_device;
    char network[32], host[72], program[256];
    char profile[SETTING_TEXT_MAX], trace[SETTING_TEXT_MAX]; /* "off", "on" or an absolute path */
    struct processors processors;
};

enum item_kind { ITEM_SITE = 1, ITEM_THREAD, ITEM_PAIR, ITEM_WAIT };

struct item {
    uint32_t kind;
};

/* Class 0 is for no bytes, and class N for those from 2^(N-1) up to the next. The last has no end. */
enum { SIZE_CLASSES = 34 };

static inline unsigned size_class(uint64_t bytes)
{
    return bytes ? (unsigned)MIN(64 - __builtin_clzll(bytes), SIZE_CLASSES - 1) : 0;
}

enum site_kind {
    SITE_OTHER,
    SITE_SEND,
    SITE_RECEIVE,
    SITE_COLLECTIVE,
    SITE_ONE_SIDED,
    SITE_FILE,
    SITE_COMPLETION, /* a Wait or Test, which repeats the bytes of the sends and receives that it completes */
    SITE_KINDS
};

/* One function, called from one place. The bytes of a request belong to the site that made it. */
struct record_site {
    struct item item;
    uint32_t number;            /* from 0, in the order of the items */
    uint8_t kind;               /* enum site_kind; MPI_Sendrecv is a send */
    uint8_t role, is_intricate; /* the library's own notes */
    uint64_t calls, ticks;
    uint64_t sent, received;
    uint64_t smallest, largest;
    uint64_t waited; /* nanoseconds, which are part of `ticks` */
    uint64_t sizes[SIZE_CLASSES];
    char function[48];
    struct place place;
};

/* What a thread is doing, so that a call which never returns still counts. */
struct record_thread {
    struct item item;
    uint64_t began;   /* its outermost call, in ticks; zero outside MPI */
    uint64_t idle_at; /* when that call last reported some waiting */
    uint32_t site;
    int32_t awaited; /* by that waiting, or NO_RANK */
};

struct flow {
    uint64_t messages, bytes;
};

/* What this rank has sent or put to another, and what it has fetched from that one's windows. */
struct record_pair {
    struct item item;
    int32_t rank;
    struct flow sent, fetched;
};

/* The part of a site's waiting that was for one rank. */
struct record_wait {
    struct item item;
    uint32_t site;
    int32_t rank;
    uint64_t nanoseconds;
};

/* The comments name the members that each kind has besides its time and thread. Ranks are those of the job. */
enum event_kind {
    EVENT_NONE,
    EVENT_ENTER,      /* site */
    EVENT_LEAVE,      /* waited, for `rank`; `number` counts the calls, if tests that found nothing have been merged */
    EVENT_SEND,       /* rank, tag, comm, bytes, request; `number` is the sender's own for the message */
    EVENT_RECEIVE,    /* the same; `number` is zero if the sender did not record it */
    EVENT_POST,       /* request: a receive has been started */
    EVENT_SENT,       /* request: a send has been completed */
    EVENT_CANCELLED,  /* request */
    EVENT_COLLECTIVE, /* comm, bytes, received; `rank` is the root within the communicator. The call is blocking */
    EVENT_MEMBERS,    /* comm: from its rank `number` on, `count` members start at `rank` and lie `stride` apart */
    EVENT_PAUSE,
    EVENT_RESUME,
};

struct event {
    uint64_t ticks;
    uint16_t kind, thread;
    union {
        int32_t rank;
        uint32_t site;
    };
    union {
        uint64_t bytes, waited, count;
    };
    uint64_t comm; /* the same number in all members; zero for the world, and for messages between groups */
    union {
        uint64_t request; /* zero in a blocking call */
        uint64_t received;
    };
    union {
        int32_t tag, stride;
    };
    uint32_t number;
};

#endif
