/* What MINIMPI_REPORT prints. */
#ifndef LIB_DIAGNOSIS_REPORT_H
#define LIB_DIAGNOSIS_REPORT_H

#include <stddef.h>

/* For MPI_Finalize, once nothing is on its way any more. */
void report_at_end(void);

/* Says that more than `count` requests are alive, and where most come from. */
void report_live_requests(size_t count);

#endif
