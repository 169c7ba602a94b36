/* Finding a call's origin with its callers, without unwinding the stack each time. */
#ifndef LIB_DIAGNOSIS_CHECK_CALLERS_H
#define LIB_DIAGNOSIS_CHECK_CALLERS_H

#include "lib/core/watch.h"

/* As origin_find(), for the call that this thread is beginning. */
struct origin *callers_find(const struct watched_call *call);

void callers_start(void);
void callers_stop(void);

#endif
