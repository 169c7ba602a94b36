/* cmocka, with what it needs included first, and the seeded numbers and patterns of the MPI tests. */
#ifndef TESTS_SUPPORT_UNIT_H
#define TESTS_SUPPORT_UNIT_H

#include "tests/harness/check.h"

#include <setjmp.h>
#include <stddef.h>

#include <cmocka.h>

#endif
