/* The calls whose attributes or callbacks mean something else in Fortran. The API table names them as `adapter`. */
#ifndef FORTRAN_ADAPTERS_H
#define FORTRAN_ADAPTERS_H

#include "fortran/abi.h"

/* They take the library's handles and keys, and return the ABI's codes. */

/* attributes.c */
int create_keyval(struct frame *frame, enum object_kind kind, procedure *copy, procedure *delete, int *keyval,
                  MPI_Aint extra_state, bool is_old);
int set_attribute(struct frame *frame, enum object_kind kind, void *handle, int keyval, MPI_Aint value);
int get_attribute(struct frame *frame, enum object_kind kind, void *handle, int keyval, MPI_Aint *value, int *flag);
int get_old_attribute(struct frame *frame, MPI_Comm comm, int keyval, MPI_Fint *value, int *flag);

/* callbacks.c */
int start_generalized(struct frame *frame, procedure *query, procedure *release, procedure *cancel,
                      const MPI_Aint *extra_state, abi_request *request);
int add_datarep(bool is_large, struct frame *frame, const char *name, procedure *read, procedure *write,
                procedure *extent, const MPI_Aint *extra_state);
#define register_datarep(...) add_datarep(false, __VA_ARGS__)
#define register_datarep_c(...) add_datarep(true, __VA_ARGS__)

#endif
