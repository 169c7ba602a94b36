/* Finds the PMI-1 launcher that the environment names. The environment is only read, so the programs that a rank runs
 * inherit it, and have to be told from the rank itself. */
#ifndef LIB_PMI_PMI_CONNECT_H
#define LIB_PMI_PMI_CONNECT_H

#include <stdbool.h>
#include <sys/types.h>

enum pmi_route {
    PMI_ROUTE_NONE,       /* no launcher started this process */
    PMI_ROUTE_OWN,        /* the socket of our mpiexec, which itself tells a rank from its children */
    PMI_ROUTE_DESCRIPTOR, /* PMI_FD */
    PMI_ROUTE_PORT,       /* PMI_PORT */
};

bool pmi_is_available(void);

/* For a process that has the variables of PMIx too. A PMIx launcher closes the PMI_FD of an outer launcher, and our
 * mpiexec removes an outer PMIX_RANK. */
bool pmi_is_innermost(void);

/* A rank of any launcher but our mpiexec leaves a mark, by which its descendants know that they are not the rank. */
void pmi_leave_mark(void);
bool pmi_descends_from_rank(void);

/* Under Yama, cross-memory calls need leave. Naming the launcher gives it to the launcher's descendants alone. */
void pmi_admit_siblings(pid_t launcher);

/* Returns an error code. Unless the route is none, `*connection` is a blocking socket that is closed on exec. */
int pmi_connect(enum pmi_route *route, int *connection);

#endif
