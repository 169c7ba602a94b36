/* Places in the program, for reports. Noting one is quick, and takes no lock and no memory. Naming it reads debug
 * information, which a helper does (tools/lines): so nothing is loaded until a report is written, and a damaged file
 * cannot harm the process that reports. */
#ifndef SUPPORT_PLACE_H
#define SUPPORT_PLACE_H

#include "support/ordered_map.h"

#include <sys/types.h>

enum { PLACE_MAX = 640, PLACE_FRAMES = 5, STACK_MAX = 40 };

/* A line of text that any process can name if it sees the same files, also after this one has gone. It is empty for no
 * place. Frames are separated by tabs, and the innermost comes first. A frame is one of
 *
 *     OFFSET SIZE PATH    an address as addr2line takes it, in a file of that size; both numbers are hexadecimal
 *     OFFSET              the same, in the file of the frame before
 *     =TEXT               one that has its name already, such as a script's line */
struct place {
    char text[PLACE_MAX];
};

/* Return addresses, the innermost first. */
struct stack {
    unsigned depth;
    const void *frames[STACK_MAX];
};

/* For `from`: the instruction that a signal has interrupted. */
#define FROM_SIGNAL ((const void *)1)

/* Takes up to `most` frames of this thread, starting with the return address `from`. If that is not on the stack it is
 * the only one, and this returns false. Like the next ones, it may be called from a signal handler. */
bool stack_capture(struct stack *stack, const void *from, unsigned most);

/* These append frames, as far as there is room. The last returns whether there was; its `path` is NULL for the
 * file of the frame before. */
void place_add_stack(struct place *place, const struct stack *stack);
void place_add_text(struct place *place, const char *text);
void place_add_frames(struct place *place, const char *frames);
bool place_add_code(struct place *place, uint64_t offset, const char *path);

struct place_frame {
    bool is_named; /* then `path` is the name */
    uint64_t offset, file_size;
    char path[PLACE_MAX];
};

/* Takes the next frame of a place's text. `frame` starts as zeros, and keeps the file from one call to the next. */
bool place_next_frame(const char **text, struct place_frame *frame);

/* A name is such as "heat.c:41 in exchange, called from heat.c:80 in step, from heat.c:97 in main". Without debug
 * information a frame is "exchange+0x4c (./heat, 0x123b)", and without symbols or the helper "0x123b (./heat)". */
#define PLACE_CALLERS ", called from "

/* The name of a place within the library starts with this, as in "in MPI_Test at heat.c:41 in exchange". */
#define PLACE_IN_CALL "in "

/* `names` starts as zeros, and the caller clears it. A name is valid until then, printable, and empty for no place.
 * Naming runs the helper, which takes some milliseconds, for all places that have been wanted so far. */
void place_want(struct ordered_map *names, const struct place *place);
const char *place_name(struct ordered_map *names, const struct place *place);

/* Stops the main thread of each of these processes for a moment, and notes where it is. A place stays empty where the
 * process is 0, or where the kernel forbids that. */
void places_sample(const pid_t processes[], struct place places[], size_t count);

#endif
