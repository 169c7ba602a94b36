/* Data representations: how large each predefined type is in a file, and so where a datatype's parts lie there.
 * Functions that return int give an error code. */
#ifndef LIB_IO_REPRESENTATION_H
#define LIB_IO_REPRESENTATION_H

#include "lib/datatype/datatype.h"

enum { LARGEST_FILE_ELEMENT = 1 << 20 };

enum representation_kind { REPRESENTATION_NATIVE, REPRESENTATION_EXTERNAL32, REPRESENTATION_REGISTERED };

struct representation {
    char name[MPI_MAX_DATAREP_STRING];
    enum representation_kind kind;
    struct representation *next;

    /* The user's. The conversions are by direction, and NULL where the bytes stay as they are. */
    MPI_Datarep_conversion_function *convert[2];
    MPI_Datarep_conversion_function_c *convert_large[2];
    MPI_Datarep_extent_function *get_extent;
    void *state;
    uint32_t *extents; /* by predefined handle; 0 until the user has been asked */
};

extern INTERNAL struct representation native_representation;

int representation_find(const char *name, struct representation **representation);

/* The bytes of a predefined type in the file. It asks the user only the first time. */
int representation_measure(struct representation *representation, const struct datatype *element, size_t *size);

/* Gives a reference to a type whose bytes lie where those of `type` do in the file. It may call the user. */
int representation_lay_out(struct representation *representation, struct datatype *type, struct datatype **layout);

#endif
