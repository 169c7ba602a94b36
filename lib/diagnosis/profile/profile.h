/* MINIMPI_PROFILE and MINIMPI_TRACE. */
#ifndef LIB_DIAGNOSIS_PROFILE_PROFILE_H
#define LIB_DIAGNOSIS_PROFILE_PROFILE_H

/* Before the job is joined. Returns an error code. */
int profile_start(void);
void profile_joined(void);

/* While frames still move. */
void profile_stop(void);

#endif
