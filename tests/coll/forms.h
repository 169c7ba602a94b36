/* Calls a collective in any of its three forms. */
#ifndef TESTS_COLL_FORMS_H
#define TESTS_COLL_FORMS_H

#include "tests/harness/check.h"

enum form { BLOCKING, NONBLOCKING, PERSISTENT, FORMS };

static MPI_Request form_request;

/* Runs the request that a call has made, unless that call gave `error`. */
static inline int finish_form(enum form form, int error)
{
    if (error != MPI_SUCCESS)
        return error;
    if (form == PERSISTENT)
        MPI_Start(&form_request);
    error = MPI_Wait(&form_request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    if (form == PERSISTENT)
        MPI_Request_free(&form_request);
    CHECK(form_request == MPI_REQUEST_NULL);
    return error;
}

/* IN_FORM(form, Bcast, Ibcast, , arguments) is MPI_Bcast or one of its twins; `suffix` may be _c. */
#define IN_FORM(form, name, nonblocking_name, suffix, ...)                                                             \
    ((form) == BLOCKING                                                                                                \
         ? MPI_##name##suffix(__VA_ARGS__)                                                                             \
         : finish_form(form, (form) == NONBLOCKING                                                                     \
                                 ? MPI_##nonblocking_name##suffix(__VA_ARGS__, &form_request)                          \
                                 : MPI_##name##_init##suffix(__VA_ARGS__, MPI_INFO_NULL, &form_request)))

#endif
