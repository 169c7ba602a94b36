/* Values and fences through the launcher's name service, for ranks that have connected a second time.
 *
 * A PMIx server answers PMIx_Finalize before it notes it. Open MPI's and PRRTE's do that on another thread than the one
 * that sees the client hang up, which may therefore take the client for dead and count one rank less on the node for
 * good. PMIx_Fence then returns early or never. The name service does not go by that count. */
#ifndef LIB_PMI_PMIX_STORE_H
#define LIB_PMI_PMIX_STORE_H

#include "lib/pmi/pmix_library.h"

/* Gives PMIX_ERR_NOT_SUPPORTED, at every rank, if the launcher has no name service. Each round has its own keys. */
pmix_status_t pmix_store_open(const pmix_proc_t *self, uint32_t job_size, int round);

pmix_status_t pmix_store_put(const char *key, const pmix_value_t *value);
pmix_status_t pmix_store_fence(void);

/* The caller frees `*value` as one from PMIx_Get, also after a failure. */
pmix_status_t pmix_store_get(uint32_t rank, const char *key, pmix_value_t **value);

#endif
