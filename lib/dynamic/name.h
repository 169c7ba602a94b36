/* Service names. */
#ifndef LIB_DYNAMIC_NAME_H
#define LIB_DYNAMIC_NAME_H

/* Withdraws the names that this process has left published. */
void names_stop(void);

#endif
