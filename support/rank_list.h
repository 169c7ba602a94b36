/* Lists of ranks, for reports. */
#ifndef SUPPORT_RANK_LIST_H
#define SUPPORT_RANK_LIST_H

#include <stddef.h>

enum { RANK_LIST_MAX = 96 };

/* Writes "rank 3" or "ranks 0-2,7" for ascending ranks, which may repeat. A long list is cut short. */
void rank_list_write(const int ranks[], size_t count, char text[RANK_LIST_MAX]);

#endif
