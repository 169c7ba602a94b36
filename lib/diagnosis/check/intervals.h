/* A set of intervals that may overlap. It is intrusive, and each operation takes logarithmic time on average. */
#ifndef LIB_DIAGNOSIS_CHECK_INTERVALS_H
#define LIB_DIAGNOSIS_CHECK_INTERVALS_H

#include "lib/datatype/overlap.h"

struct interval {
    struct span span; /* not empty */
    int64_t reach;    /* the highest end in this subtree */
    struct interval *children[2];
};

/* All zeros is the empty set. */
struct intervals {
    struct interval *root;
};

void intervals_add(struct intervals *set, struct interval *interval);
void intervals_remove(struct intervals *set, struct interval *interval);

/* Gives the first `capacity` of those that meet the span, and returns how many it gave. */
size_t intervals_meeting(const struct intervals *set, struct span span, struct interval *found[], size_t capacity);

#endif
