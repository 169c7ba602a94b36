/* Transparent huge pages under the buffers that keep coming back. A cross-memory call pins every page that it touches,
 * which on small pages costs about as much as the copy. The callers take turns: nothing here locks. */
#ifndef SUPPORT_HUGE_PAGES_H
#define SUPPORT_HUGE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

size_t huge_page_size(void);

/* Counts one transfer of a buffer by cross-memory calls. Memory that has carried enough to pay for it becomes a huge
 * page, if all of that page has been touched and neither the system nor the process has turned them off. Returns
 * whether most of the buffer has come back, and has that still before it. */
bool huge_pages_note_use(const void *buffer, size_t size);

#endif
