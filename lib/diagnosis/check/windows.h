/* The calls on windows: their memory, their assertions, and which accesses each synchronisation completes. */
#ifndef LIB_DIAGNOSIS_CHECK_WINDOWS_H
#define LIB_DIAGNOSIS_CHECK_WINDOWS_H

#include "lib/diagnosis/check/record.h"

/* For any call that has or makes a window. The second comes after collective_begin(), where there is one. */
void window_call_begin(struct watched_call *call);
void window_call_agreed(struct watched_call *call);

/* `record` is that of an access, which this takes over, or NULL. */
void window_call_end(struct watched_call *call, struct record *record);

void window_checks_start(void);
void window_checks_stop(void);

#endif
