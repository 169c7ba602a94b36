/* What a wait is for: the `kind` of a struct condition. The comments give the wait's argument. lib/diagnosis/describe.c
 * has a function for each. */
#ifndef LIB_CORE_WAIT_KIND_H
#define LIB_CORE_WAIT_KIND_H

enum wait_kind {
    WAIT_UNSPECIFIED,      /* that of progress_wait() */
    WAIT_REQUEST,          /* struct request */
    WAIT_ALL_REQUESTS,     /* struct remainder */
    WAIT_ANY_REQUEST,      /* struct search */
    WAIT_PROBE,            /* it begins with the pattern, a struct envelope */
    WAIT_COLLECTIVE,       /* the owner of its transfers */
    WAIT_ARENA,            /* struct arena_wait */
    WAIT_BUFFERED_SENDS,   /* unused */
    WAIT_ALL_SENDS,        /* unused */
    WAIT_TARGET_OPENING,   /* struct target */
    WAIT_WINDOW_LOCK,      /* it begins with a pointer to the struct target */
    WAIT_WINDOW_COMPLETES, /* struct window */
    WAIT_BACKGROUND,       /* unused; it ends when background threads have done their work */
    WAIT_KINDS
};

#endif
