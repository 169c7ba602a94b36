/* The lines of a Python script that has called the library. Nothing is loaded for this: the interpreter's functions are
 * weak symbols, which Python has from 3.9 on. */
#ifndef SUPPORT_PYTHON_H
#define SUPPORT_PYTHON_H

#include "support/place.h"

__attribute__((weak, visibility("default"))) int Py_IsInitialized(void);

static inline bool python_is_linked(void)
{
    return Py_IsInitialized;
}

/* Whether this thread is one of an interpreter. */
bool python_is_running(void);

/* Appends up to so many of this thread's lines. It takes the interpreter's lock, so the caller must hold no other.
 * It appends none if another thread keeps that lock. */
void python_add_lines(struct place *place, unsigned most);

#endif
