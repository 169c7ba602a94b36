/* The hints of a file. Those of rank 0 hold for all, so that the ranks never choose different paths. */
#ifndef LIB_IO_HINTS_H
#define LIB_IO_HINTS_H

#include "lib/core/info.h"
#include "lib/io/disk.h"

struct file;

enum exchange_choice { EXCHANGE_AUTOMATIC, EXCHANGE_ALWAYS, EXCHANGE_NEVER };

/* A number is 0 unless it was given. */
struct file_hints {
    int aggregator_count, buffer_size, block_size, striping_unit;
    int permissions; /* with S_IFREG, so that it is not 0 */
    int disk_block_size;
    int forbids_exchange;
    enum exchange_choice choices[2]; /* by direction */
};

/* Takes in the keys that the info has. Returns an error code. */
int hints_read(struct file_hints *hints, MPI_Info handle);

/* Collective: gives the file the hints of rank 0. Returns an error code. */
int hints_adopt(struct file *file, struct file_hints hints);

/* The bytes of the file that an aggregator owns at a time. Its ranges start at multiples of that. */
size_t hints_block_size(const struct file *file);

static inline enum exchange_choice hints_exchange(const struct file_hints *hints, enum file_direction direction)
{
    return hints->forbids_exchange ? EXCHANGE_NEVER : hints->choices[direction];
}

#endif
