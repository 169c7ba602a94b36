/* Converts arrays of handles, indices and strings. What is returned lasts as long as the frame, and is NULL if the
 * frame has a problem to report. A negative count converts nothing. */
#ifndef FORTRAN_ARGUMENTS_H
#define FORTRAN_ARGUMENTS_H

#include "fortran/abi.h"

abi_datatype *datatypes_to_c(struct frame *frame, const MPI_Fint values[], MPI_Count count);
abi_info *infos_to_c(struct frame *frame, const MPI_Fint values[], MPI_Count count);
abi_request *requests_to_c(struct frame *frame, const MPI_Fint values[], MPI_Count count);
MPI_Aint *old_aints_to_c(struct frame *frame, const MPI_Fint values[], MPI_Count count);

/* Room for datatypes that the call gives, none of them set. */
abi_datatype *datatypes_unset(struct frame *frame, MPI_Count count);

/* These store those that are set. `handles` may be NULL. */
void datatypes_store(MPI_Fint places[], const abi_datatype handles[], MPI_Count count);
void requests_store(MPI_Fint places[], const abi_request handles[], MPI_Count count);

/* Fortran counts from 1. The index and the count may be MPI_UNDEFINED. */
static inline MPI_Fint index_to_fortran(int index)
{
    return index == MPI_UNDEFINED ? index : index + 1;
}

void indices_to_fortran(MPI_Fint indices[], int count);

/* Both drop trailing blanks. The first also drops leading ones, which matter only in the names that a user gives. */
char *string_to_c(struct frame *frame, const char *text, size_t length);
char *name_to_c(struct frame *frame, const char *text, size_t length);

/* An array of `count` strings. */
char **strings_to_c(struct frame *frame, const char *texts, size_t length, int count);

/* An array of (count, *) strings, in which a blank one ends each row. Gives NULL for MPI_ARGVS_NULL and no rows. */
char ***argvs_to_c(struct frame *frame, const char *texts, size_t length, int count);

/* The same for one row, which is only read if it is `significant`. */
char **argv_to_c(struct frame *frame, const char *texts, size_t length, bool is_significant);

/* Pads with blanks, or cuts. */
void string_store(char *place, size_t length, const char *text);

/* How many characters the library may write for a string of this length, if the user says `limit`. */
static inline int string_limit(MPI_Fint limit, size_t length)
{
    return limit < 0 || (size_t)limit < length ? limit : (int)length;
}

#endif
