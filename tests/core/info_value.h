#ifndef TESTS_CORE_INFO_VALUE_H
#define TESTS_CORE_INFO_VALUE_H

#include "tests/harness/check.h"

/* With an `expected` of NULL, the key must not be set. */
static inline bool info_has(MPI_Info info, const char *key, const char *expected)
{
    char value[MPI_MAX_INFO_VAL + 1];
    int size = sizeof value, flag;

    CHECK_EQUAL(MPI_Info_get_string(info, key, &size, value, &flag), MPI_SUCCESS);
    return expected ? flag && strcmp(value, expected) == 0 : !flag;
}

#endif
