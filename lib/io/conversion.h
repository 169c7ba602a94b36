/* Converting the data of one access to or from its representation, a bounded stage at a time. Functions that return int
 * give an error code. */
#ifndef LIB_IO_CONVERSION_H
#define LIB_IO_CONVERSION_H

#include "lib/datatype/cursor.h"
#include "lib/datatype/signature.h"
#include "lib/io/disk.h"
#include "lib/io/representation.h"

struct conversion {
    struct representation *representation;
    enum file_direction direction;
    void *buffer;
    struct datatype *type;
    bool is_background;
    struct signature walk;
    MPI_Offset position; /* in elements */
    char *stage;
    size_t capacity;
};

/* For a conversion whose first four members are set. Gives the bytes that `count` items have in the file. It may call
 * the user. The caller keeps the type alive, and closes the conversion either way. */
int conversion_open(struct conversion *conversion, MPI_Count count, size_t *size);
void conversion_close(struct conversion *conversion);

/* Converts the next elements of `memory`, as many as `*size` bytes of the stage hold, and gives their bytes there. */
int conversion_advance(struct conversion *conversion, struct cursor *memory, size_t *size);

#endif
