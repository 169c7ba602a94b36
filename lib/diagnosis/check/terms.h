/* What the ranks of a collective call must agree on. */
#ifndef LIB_DIAGNOSIS_CHECK_TERMS_H
#define LIB_DIAGNOSIS_CHECK_TERMS_H

#include "lib/comm/comm.h"
#include "lib/diagnosis/check/finding.h"
#include "lib/diagnosis/check/summary.h"

enum { NO_OPERATION = 0xFF };

struct terms {
    uint16_t family;
    uint8_t manner;
    uint8_t is_sound;  /* otherwise the call should fail here, and only the two above mean anything */
    uint8_t operation; /* enum operation, or NO_OPERATION */
    uint8_t has_data;  /* otherwise the last two mean nothing */
    uint16_t unused;
    int32_t root;       /* MPI_UNDEFINED if there is none to compare */
    int32_t assertions; /* those that all must give or none */
    char operation_name[16];
    uint64_t counts; /* a hash of an array of counts that all ranks give */
    struct summary data;
};

/* In the calls with a count for each rank: what this one sends to another, and takes from it. */
struct exchange_terms {
    struct summary sent, taken;
};

/* Also compares what this rank sends with what it takes from itself. */
struct terms terms_of(const struct watched_call *call, const struct comm *comm, struct spot *spot);

/* For a call whose terms are sound: whether rank `from` tells rank `to` of their exchange. */
bool terms_have_exchange(const struct watched_call *call, const struct comm *comm, int from, int to);
struct exchange_terms terms_of_exchange(const struct watched_call *call, const struct comm *comm, int rank);

/* `where` is the communicator's name. */
void terms_compare(const struct terms *ours, struct spot *here, const struct terms *theirs, const struct spot *there,
                   const char *where);
void exchanges_compare(const struct exchange_terms *ours, struct spot *here, const struct exchange_terms *theirs,
                       const struct spot *there);

#endif
