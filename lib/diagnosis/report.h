/* What MINIMPI_REPORT prints. */
#ifndef LIB_DIAGNOSIS_REPORT_H
#define LIB_DIAGNOSIS_REPORT_H

/* For MPI_Finalize, once nothing is on its way any more. */
void report_at_end(void);

/* Before the job is joined. */
void report_start(void);

#endif
