/* The variables by which a PMI-1 launcher makes itself known. */
#ifndef LIB_PMI_PMI_VARIABLES_H
#define LIB_PMI_PMI_VARIABLES_H

/* Returns "" for one that is not set. Those of our own mpiexec are found even if a wrapper has cleared the environment,
 * as `env -i` does, since each rank would otherwise take itself for the whole job. */
const char *pmi_variable(const char *name);

/* The name of our mpiexec's socket, if that is the innermost launcher, and otherwise NULL. */
const char *pmi_own_socket_name(void);

#endif
