/* Notes about receives from MPI_ANY_SOURCE that another sender could have matched. */
#ifndef LIB_DIAGNOSIS_CHECK_RACES_H
#define LIB_DIAGNOSIS_CHECK_RACES_H

#include "lib/diagnosis/check/messages.h"

/* `others` are the announcements that are still unmatched. */
void races_note_match(const struct request *receive, struct spot *spot, const struct announcement *message,
                      const struct list *others);

/* `clock` was the sender's. `receive` is the posted one that the message will match, or NULL. */
void races_note_arrival(const struct announcement *message, int32_t clock, const struct request *receive);

/* For calls that may order the ranks without passing the clock on. */
void races_forget(void);

#endif
