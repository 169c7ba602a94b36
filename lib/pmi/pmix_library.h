/* What the parts of the PMIx client share. */
#ifndef LIB_PMI_PMIX_LIBRARY_H
#define LIB_PMI_PMIX_LIBRARY_H

#include "lib/pmi/launcher_client.h"

#include <pmix.h>

/* For a value. A launcher would otherwise wait for ever for a key that nobody has published. */
enum { PMIX_PATIENCE_SECONDS = 60 };

/* A function of the library that the client has loaded. Every version since 2.0 has those that are asked for. */
void *pmix_find_function(const char *name);
#define PMIX_FUNCTION(name) ((__typeof__(name) *)pmix_find_function(#name))

/* What the launcher said about the job at its start, or 0. */
int pmix_job_number(const char *key);

uint32_t pmix_hash(const char *name);

extern const struct launcher_services pmix_services;

/* The library has been finalized, which drops its event handlers. */
void pmix_services_forget(void);

#endif
