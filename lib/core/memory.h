#ifndef LIB_CORE_MEMORY_H
#define LIB_CORE_MEMORY_H

/* Gives back what MPI_Free_mem has kept for later. For the runtime's last user. */
void memory_stop(void);

#endif
