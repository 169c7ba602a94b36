/* Whether the program still has some memory. The functions give NULL if nothing speaks against that, and otherwise
 * what to say after the memory's name, such as "has been freed". */
#ifndef LIB_DIAGNOSIS_CHECK_MEMORY_H
#define LIB_DIAGNOSIS_CHECK_MEMORY_H

#include "lib/datatype/cursor.h"
#include "lib/diagnosis/check/finding.h"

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

/* The program's own memory in a window. */
struct lent_memory {
    struct cursor cursor; /* not empty */
    const struct spot *lender;
    bool may_look_freed; /* so that look means nothing */
};

#define KEEP_WINDOW_MEMORY "keep it until MPI_Win_free or MPI_Win_detach has returned"

struct lent_memory memory_lend(struct cursor cursor, const struct spot *lender);

/* All of the above but the scope, so that any thread may ask. */
const char *lent_memory_gone(const struct lent_memory *memory);

void memory_start_checking(void);

#endif
