/* Reports of deadlocks and of long waits. */
#ifndef LIB_DIAGNOSIS_DIAGNOSIS_H
#define LIB_DIAGNOSIS_DIAGNOSIS_H

/* For the runtime: before any frame arrives. */
void diagnosis_start(void);

/* Once the job has been joined, and before progress_stop(). In a job on a network the second waits for all ranks. */
void diagnosis_joined(void);
void diagnosis_leave(void);

#endif
