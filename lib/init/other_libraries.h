/* All MPI libraries have the same symbols, so a process may have only one. */
#ifndef LIB_INIT_OTHER_LIBRARIES_H
#define LIB_INIT_OTHER_LIBRARIES_H

int other_libraries_check(void);

#endif
