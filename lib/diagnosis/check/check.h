/* MINIMPI_CHECK. */
#ifndef LIB_DIAGNOSIS_CHECK_CHECK_H
#define LIB_DIAGNOSIS_CHECK_CHECK_H

/* Before the job is joined, and once no frame can arrive any more. */
void check_start(void);
void check_stop(void);

#endif
