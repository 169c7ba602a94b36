/* What the bytes of a cursor are, and exactly where. */
#ifndef LIB_DIAGNOSIS_CHECK_CONTENTS_H
#define LIB_DIAGNOSIS_CHECK_CONTENTS_H

#include "lib/datatype/cursor.h"
#include "support/hash.h"

/* A program may send bytes that it never set, and valgrind would blame it for our look at them. */
uint64_t as_defined(uint64_t value);

uint64_t contents_checksum(struct cursor cursor);

/* Of its size and its first kilobyte, and never 0. Operations that overlap do no harm while they write the same data,
 * and benchmarks and tests count on that; they are told from the others by this. */
uint64_t contents_digest(struct cursor cursor);

/* These two never err towards yes. They look at the first 262,144 runs of each cursor. */
bool contents_overlap(struct cursor a, struct cursor b);
bool contents_overlap_themselves(struct cursor cursor);

#endif
