/* Reports of deadlocks and of long waits. */
#ifndef LIB_DIAGNOSIS_DIAGNOSIS_H
#define LIB_DIAGNOSIS_DIAGNOSIS_H

/* For the runtime: before any frame arrives. */
void diagnosis_start(void);

#endif
