#include "support/place.h"

#include "support/code_file.h"
#include "support/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unwind.h>

struct capture {
    struct stack *stack;
    const void *from; /* NULL once it has been found */
    unsigned most, skipped;
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument)
{
    enum { SKIPPED_MAX = 200 };
    struct capture *capture = argument;
    int is_interrupted;
    /* A frame that a signal has interrupted has the address of an instruction, and not that after a call. */
    const char *address = (const char *)_Unwind_GetIPInfo(context, &is_interrupted);

    if (capture->from == FROM_SIGNAL ? is_interrupted : address == capture->from)
        capture->from = NULL;
    if (capture->from)
        return ++capture->skipped < SKIPPED_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
    if (!address)
        return _URC_END_OF_STACK;
    capture->stack->frames[capture->stack->depth++] = address + is_interrupted;
    return capture->stack->depth < capture->most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool stack_capture(struct stack *stack, const void *from, unsigned most)
{
    stack->depth = 0;
    _Unwind_Backtrace(take_frame, &(struct capture){stack, from, MIN(most, STACK_MAX), 0});
    if (stack->depth > 0)
        return true;
    *stack = (struct stack){from != FROM_SIGNAL, {from}};
    return false;
}

void place_add_frames(struct place *place, const char *frames)
{
    for (size_t size; *frames; frames += size + (frames[size] != '\0')) {
        size_t length = strlen(place->text);

        size = strcspn(frames, "\t");
        if (length + size + 2 > sizeof place->text)
            return;
        snprintf(place->text + length, sizeof place->text - length, "%s%.*s", length ? "\t" : "", (int)size, frames);
    }
}

void place_add_text(struct place *place, const char *text)
{
    char frame[PLACE_MAX - 2];

    snprintf(frame, sizeof frame, "=%s", text);
    make_printable(frame);
    place_add_frames(place, frame);
}

bool place_add_code(struct place *place, uint64_t offset, const char *path)
{
    char frame[PLACE_MAX];
    struct stat status;
    size_t length = strlen(place->text);

    if (path)
        snprintf(frame, sizeof frame, "%" PRIx64 " %" PRIx64 " %s", offset,
                 stat(path, &status) == 0 ? (uint64_t)status.st_size : 0, path);
    else
        snprintf(frame, sizeof frame, "%" PRIx64, offset);
    make_printable(frame);
    place_add_frames(place, frame);
    return place->text[length];
}

void place_add_stack(struct place *place, const struct stack *stack)
{
    struct code_file file = {0};

    for (unsigned i = 0; i < stack->depth; i++) {
        /* A return address may lie just past its function, or at the start of the next line. */
        uintptr_t address = (uintptr_t)stack->frames[i] - 1;
        bool is_new = address < file.start || address >= file.end;

        if (is_new && !code_file_find(address, &file))
            place_add_text(place, "code that is in no file");
        else if (!place_add_code(place, address - file.bias, is_new ? file.path : NULL))
            return;
    }
}

bool place_next_frame(const char **text, struct place_frame *frame)
{
    size_t size = strcspn(*text, "\t");
    const char *start = *text, *end = start + size;
    char *rest = (char *)start;

    if (!*start)
        return false;
    *text = end + (*end != '\0');
    frame->is_named = *start == '=';
    if (!frame->is_named)
        frame->offset = strtoull(start, &rest, 16);
    if (!frame->is_named && rest < end)
        frame->file_size = strtoull(rest, &rest, 16);
    if (rest < end)
        snprintf(frame->path, sizeof frame->path, "%.*s", (int)(end - rest - 1), rest + 1);
    return true;
}
