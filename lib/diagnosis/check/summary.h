/* A type signature in a few bytes, which another rank can compare with its own. */
#ifndef LIB_DIAGNOSIS_CHECK_SUMMARY_H
#define LIB_DIAGNOSIS_CHECK_SUMMARY_H

#include "lib/datatype/datatype.h"

enum { SUMMARY_RUNS = 4, SUMMARY_TEXT = 176 };

struct summary {
    uint64_t size; /* in bytes */
    uint64_t hash; /* unless it `is_uniform` */
    /* Its first runs, for reports; the elements are handles, and zero after the last. */
    uint32_t counts[SUMMARY_RUNS];
    uint16_t elements[SUMMARY_RUNS];
    uint8_t is_uniform; /* it is `elements[0]` throughout, which is no pair */
    uint8_t is_untyped; /* it has MPI_BYTE or MPI_PACKED, and so matches whatever has its size */
    uint8_t goes_on;    /* after those runs */
    uint8_t unused[5];
};

enum likeness {
    SIGNATURES_MATCH,
    SIGNATURES_ARE_ALIKE, /* the elements have other names but the same bits here, as MPI_LONG and MPI_INT64_T */
    SIGNATURES_DIFFER
};

/* Of the first `size` bytes of any number of items. */
struct summary summary_of(struct datatype *type, uint64_t size);

enum likeness summaries_compare(const struct summary *a, const struct summary *b);

/* Such as "3 MPI_INT" or "{1 MPI_INT, 2 MPI_DOUBLE, ...} of 40 bytes". Returns `text`. */
const char *summary_describe(const struct summary *summary, char text[SUMMARY_TEXT]);

/* What to change, for the end of a finding and of a note. */
#define SIGNATURES_MUST_MATCH "the type signatures must match"
#define SIGNATURES_SHOULD_MATCH "these are the same on this machine, but the standard wants one datatype on both sides"

#endif
