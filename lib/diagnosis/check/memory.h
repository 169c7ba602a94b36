/* Whether the program still has some memory. The functions give NULL if nothing speaks against that, and otherwise
 * what to say after the memory's name, such as "has been freed". */
#ifndef LIB_DIAGNOSIS_CHECK_MEMORY_H
#define LIB_DIAGNOSIS_CHECK_MEMORY_H

#include "lib/datatype/cursor.h"

/* Asks AddressSanitizer, if the program has it. */
const char *memory_poisoned(struct cursor cursor);

/* Takes a system call. */
const char *memory_unmapped(struct cursor cursor);

/* For a thread that is in a watched call. */
const char *memory_out_of_scope(struct cursor cursor);

/* For contiguous memory that is mapped. It knows only small blocks of glibc's allocator, by their start. */
const char *memory_freed(struct cursor cursor);

/* Whether the address is in the stack of this thread, which is running on that. */
bool memory_is_on_stack(uintptr_t address);

void memory_start_checking(void);

#endif
