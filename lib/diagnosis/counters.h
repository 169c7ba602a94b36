/* The counters, as minimpi.h and the tool interface offer them. */
#ifndef LIB_DIAGNOSIS_COUNTERS_H
#define LIB_DIAGNOSIS_COUNTERS_H

#include <stdint.h>

struct counter {
    const char *name, *meaning;
    int class; /* one of MPI_T_PVAR_CLASS_ */
    const uint64_t *value;
    uint64_t (*read)(void); /* if it has no `value` */
};

int counter_count(void);

/* NULL for a number that is none of MPIX_COUNTER_. */
const struct counter *counter_at(int number);

static inline uint64_t counter_read(const struct counter *counter)
{
    return counter->value ? *counter->value : counter->read();
}

#endif
