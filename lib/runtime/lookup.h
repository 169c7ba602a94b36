/* Handles of any kind, for the functions that serve communicators, datatypes, windows and sessions alike. */
#ifndef LIB_RUNTIME_LOOKUP_H
#define LIB_RUNTIME_LOOKUP_H

#include "lib/comm/comm.h"
#include "lib/datatype/datatype.h"

/* Like object_find(), but it also knows the predefined communicators and datatypes, which start with their object. */
static inline struct object *object_lookup(const void *handle, enum object_kind kind)
{
    if (kind == OBJECT_COMM)
        return (struct object *)comm_lookup((MPI_Comm)handle);
    if (kind == OBJECT_DATATYPE)
        return (struct object *)datatype_lookup((MPI_Datatype)handle);
    return object_find(handle, kind);
}

/* An error calls the argument what the standard does. */
static inline int object_find_argument(const void *handle, enum object_kind kind, struct object **object)
{
    static const char *const arguments[OBJECT_KINDS] = {
        [OBJECT_COMM] = "comm", [OBJECT_DATATYPE] = "datatype", [OBJECT_WINDOW] = "win", [OBJECT_SESSION] = "session"};

    *object = object_lookup(handle, kind);
    return *object ? MPI_SUCCESS : error_nonzero(object_reject(handle, kind, arguments[kind]));
}

#endif
