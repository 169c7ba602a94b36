/* The calls that need more than their arguments converted. The API table names them as `front`. They take and give what
 * the library does. `code` is what its function has just returned, and `function` is a PMPI_ name. */
#ifndef FRONTS_ADAPTERS_H
#define FRONTS_ADAPTERS_H

#include "fronts/front.h"

/* callbacks.c */
void call_operation(procedure *function, void *in, void *inout, void *length, MPI_Datatype datatype);
void call_errhandler(procedure *function, enum object_kind kind, void *handle, int *code);
int make_keyval(const char *function, enum object_kind kind, procedure *copy, procedure *delete, int *keyval,
                void *extra_state);
int make_generalized(const char *function, procedure *query, procedure *release, procedure *cancel, void *extra_state,
                     MPI_Request *request);
int wrap_datarep(bool is_large, const char *function, const char *name, procedure *read, procedure *write,
                 procedure *extent, void *extra_state);
#define make_datarep(...) wrap_datarep(false, __VA_ARGS__)
#define make_datarep_c(...) wrap_datarep(true, __VA_ARGS__)

/* errors.c */
int classify_error(int code, int *error_class);
int describe_error(int code, char *text, int *length);

/* queries.c */
int convert_attribute(int code, int keyval, void *value, const int *flag);
int convert_contents(int code, MPI_Datatype datatype, int integers[]);
int name_front(int code, char *version, int *length);
int replace_version(int code, int *major, int *minor, int new_major, int new_minor);

/* removed.c */
int get_upper_bound(MPI_Datatype datatype, MPI_Aint *bound);
int make_struct(const char *function, int count, const int lengths[], const MPI_Aint places[],
                const MPI_Datatype types[], MPI_Datatype *made);

/* No program has both large counts and the markers of MPI-1. */
#define make_struct_c(function, ...) NATIVE(MPI_Type_create_struct_c)(__VA_ARGS__)

#endif
