#include "lib/io/conversion.h"

#include "lib/core/call.h"
#include "lib/core/runtime.h"
#include "lib/datatype/external32.h"
#include "progress/progress.h"

#include <stdlib.h>

enum { STAGE_SIZE = 2 * LARGEST_FILE_ELEMENT };

static bool has_user_function(const struct conversion *conversion)
{
    const struct representation *representation = conversion->representation;

    return representation->convert[conversion->direction] || representation->convert_large[conversion->direction];
}

static int measure_element(const struct conversion *conversion, const struct datatype *element, size_t *size)
{
    struct representation *representation = conversion->representation;

    TRY(representation_measure(representation, element, size));
    if (representation->kind == REPRESENTATION_REGISTERED && !has_user_function(conversion) &&
        *size != (size_t)element->size)
        return ERROR(MPI_ERR_CONVERSION, "\"%s\" has no conversion function, but gives %s %zu bytes instead of %lld",
                     representation->name, datatype_name(element), *size, (long long)element->size);
    return MPI_SUCCESS;
}

static int too_large(void)
{
    return ERROR(MPI_ERR_COUNT, "the size of the data in the file overflows 64 bits");
}

/* After this the representation knows every element, so nothing asks the user from a background thread. */
static int measure_item(const struct conversion *conversion, struct signature *walk, int64_t *total)
{
    TRY(signature_open(walk, conversion->type, 1));
    for (*total = 0; signature_advance(walk); walk->count = 0) {
        size_t size;

        TRY(measure_element(conversion, walk->element, &size));
        if (__builtin_mul_overflow(size, walk->count, &size) || __builtin_add_overflow(*total, size, total))
            return too_large();
    }
    return MPI_SUCCESS;
}

int conversion_open(struct conversion *conversion, MPI_Count count, size_t *size)
{
    struct signature walk;
    int64_t total = 0;
    int error = measure_item(conversion, &walk, &total);

    signature_close(&walk);
    TRY(error);
    if (__builtin_mul_overflow(total, count, &total))
        return too_large();
    *size = (size_t)total;
    conversion->capacity = MIN(*size, STAGE_SIZE);
    return signature_open(&conversion->walk, conversion->type, count);
}

void conversion_close(struct conversion *conversion)
{
    signature_close(&conversion->walk);
    free(conversion->stage);
}

/* A call of the user's function, for the elements in the stage. */
struct callback {
    struct task task;
    const struct conversion *conversion;
    size_t count;
    int code;
    bool has_returned;
};

static void call_user(struct task *task)
{
    struct callback *callback = CONTAINER_OF(task, struct callback, task);
    const struct conversion *conversion = callback->conversion;
    const struct representation *representation = conversion->representation;
    MPI_Datarep_conversion_function *convert = representation->convert[conversion->direction];
    MPI_Datarep_conversion_function_c *convert_large = representation->convert_large[conversion->direction];
    MPI_Datatype datatype = conversion->type->object.handle;

    conversion->type->object.handles++; /* the program may have freed its own */
    struct call call = call_suspend();
    int code = convert ? convert(conversion->buffer, datatype, (int)callback->count, conversion->stage,
                                 conversion->position, representation->state)
                       : convert_large(conversion->buffer, datatype, (MPI_Count)callback->count, conversion->stage,
                                       conversion->position, representation->state);
    call_resume(call);
    conversion->type->object.handles--;
    callback->code = code;
    callback->has_returned = true;
}

static bool has_returned(void *callback)
{
    return ((const struct callback *)callback)->has_returned;
}

/* A program that did not ask for MPI_THREAD_MULTIPLE does not expect its functions to run on a thread of ours. */
static int convert_by_user(struct conversion *conversion, size_t count)
{
    struct callback callback = {.conversion = conversion, .count = count};

    task_init(&callback.task, call_user);
    if (conversion->is_background && runtime.thread_level != MPI_THREAD_MULTIPLE) {
        callback.task.needs_application = true;
        progress_schedule(&callback.task);
        progress_wait(has_returned, &callback);
    } else {
        call_user(&callback.task);
    }
    conversion->position += (MPI_Offset)count;
    if (callback.code != MPI_SUCCESS)
        return ERROR(MPI_ERR_CONVERSION, "the %s conversion function of \"%s\" returned %d",
                     conversion->direction == FILE_WRITE ? "write" : "read", conversion->representation->name,
                     callback.code);
    return MPI_SUCCESS;
}

static void convert_run(const struct conversion *conversion, struct cursor *memory, size_t count, char *staged)
{
    const struct datatype *element = conversion->walk.element;
    bool is_write = conversion->direction == FILE_WRITE;
    size_t size = count * (size_t)element->size;

    if (conversion->representation->kind == REPRESENTATION_EXTERNAL32)
        external32_convert_elements(is_write ? PACKING : UNPACKING, memory, element, count, staged);
    else if (has_user_function(conversion))
        memory->position += size;
    else if (is_write)
        cursor_pack(memory, staged, size);
    else
        cursor_unpack(memory, staged, size);
}

int conversion_advance(struct conversion *conversion, struct cursor *memory, size_t *size)
{
    struct signature *walk = &conversion->walk;
    size_t used = 0, elements = 0;

    while (signature_advance(walk)) {
        size_t element_size;

        TRY(representation_measure(conversion->representation, walk->element, &element_size));
        size_t count = MIN(walk->count, (*size - used) / element_size);

        if (count == 0)
            break;
        convert_run(conversion, memory, count, conversion->stage + used);
        walk->count -= count;
        used += count * element_size;
        elements += count;
    }
    *size = used;
    lock_yield_if_wanted();
    return elements > 0 && has_user_function(conversion) ? convert_by_user(conversion, elements) : MPI_SUCCESS;
}
