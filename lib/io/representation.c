/* A type's layout in a file comes from its own constructors, with runs of bytes in place of the predefined types. So
 * displacements that count elements are scaled, and those in bytes are not, as the standard asks. */
#include "lib/io/representation.h"

#include "lib/core/call.h"
#include "lib/datatype/derived.h"
#include "support/keyed_queue.h"

#include <stdlib.h>
#include <string.h>

static struct representation external32 = {"external32", REPRESENTATION_EXTERNAL32, .next = NULL};
static struct representation internal = {"internal", REPRESENTATION_NATIVE, .next = &external32};
struct representation native_representation = {"native", REPRESENTATION_NATIVE, .next = &internal};

/* ---- Names ---- */

/* Those of the user follow external32, and last as long as the process. */
static struct representation *lookup(const char *name)
{
    struct representation *representation = &native_representation;

    while (representation &&
           (representation->kind == REPRESENTATION_REGISTERED ? strcmp(representation->name, name)
                                                              : strcasecmp(representation->name, name)) != 0)
        representation = representation->next;
    return representation;
}

int representation_find(const char *name, struct representation **representation)
{
    TRY(check_pointer(name, "datarep"));
    *representation = lookup(name);
    if (!*representation)
        return ERROR(MPI_ERR_UNSUPPORTED_DATAREP,
                     "datarep is \"%.128s\", which is not native, internal, external32 or registered", name);
    return MPI_SUCCESS;
}

#define REGISTER(...)                                                                                                  \
    add(datarep, (struct representation){.get_extent = dtype_file_extent_fn, .state = extra_state, __VA_ARGS__})

static int add(const char *name, struct representation given)
{
    TRY(check_pointer(name, "datarep"));
    if (!*name || strlen(name) >= sizeof given.name)
        return ERROR(MPI_ERR_ARG, "datarep has %zu characters, but must have 1 to %zu", strlen(name),
                     sizeof given.name - 1);
    if (!given.get_extent)
        return ERROR(MPI_ERR_ARG, "dtype_file_extent_fn is NULL");
    if (lookup(name))
        return ERROR(MPI_ERR_DUP_DATAREP, "datarep is \"%s\", which exists already", name);

    struct representation *added = calloc(1, sizeof *added + PREDEFINED_DATATYPES * sizeof *added->extents);
    if (!added)
        return ERROR_NO_MEMORY();
    *added = given;
    memcpy(added->name, name, strlen(name) + 1);
    added->kind = REPRESENTATION_REGISTERED;
    added->extents = (uint32_t *)(added + 1);
    added->next = external32.next;
    external32.next = added;
    return MPI_SUCCESS;
}

/* ---- Sizes ---- */

static int ask_extent(const struct representation *representation, const struct datatype *element, uint32_t *known)
{
    MPI_Datatype handle = element->object.handle;
    MPI_Aint extent = 0;
    struct call call = call_suspend();
    int code = representation->get_extent(handle, &extent, representation->state);

    call_resume(call);
    if (code != MPI_SUCCESS)
        return ERROR(MPI_ERR_CONVERSION, "the extent function of \"%s\" returned %d for %s", representation->name, code,
                     datatype_name(element));
    if (extent <= 0 || extent > LARGEST_FILE_ELEMENT)
        return ERROR(extent == MPI_UNDEFINED ? MPI_ERR_VALUE_TOO_LARGE : MPI_ERR_CONVERSION,
                     "the extent function of \"%s\" gave %lld for %s, but an extent is 1 to %d bytes",
                     representation->name, (long long)extent, datatype_name(element), LARGEST_FILE_ELEMENT);
    *known = (uint32_t)extent;
    return MPI_SUCCESS;
}

int representation_measure(struct representation *representation, const struct datatype *element, size_t *size)
{
    if (representation->kind != REPRESENTATION_REGISTERED) {
        *size = (size_t)(representation->kind == REPRESENTATION_NATIVE ? element->size : element->external_size);
        return MPI_SUCCESS;
    }

    uint32_t *known = &representation->extents[(uintptr_t)element->object.handle - FIRST_PREDEFINED_DATATYPE];
    if (*known == 0)
        TRY(ask_extent(representation, element, known));
    *size = *known;
    return MPI_SUCCESS;
}

/* ---- Layouts ---- */

static const int *integers(struct argument argument)
{
    return argument.numbers.values;
}

/* Calls a type's constructor again, with other parts. */
static int remake(const struct recipe *recipe, const MPI_Datatype *parts, MPI_Datatype *made)
{
    const struct argument *given = recipe->arguments;

    switch (recipe->combiner) {
    case MPI_COMBINER_CONTIGUOUS:
        return create_contiguous(given[0].numbers, *parts, made);
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR:
        return create_vector(recipe->combiner, given[0].numbers, given[1].numbers, given[2].numbers, *parts, made);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
        return create_blocks(recipe->combiner, given[0].numbers, given[1].numbers, given[2].numbers, parts, made);
    case MPI_COMBINER_RESIZED:
        return create_resized(*parts, given[0].numbers, given[1].numbers, made);
    case MPI_COMBINER_SUBARRAY:
        return create_subarray(*integers(given[0]), given[1].numbers, given[2].numbers, given[3].numbers,
                               *integers(given[4]), *parts, made);
    case MPI_COMBINER_DARRAY:
        return create_darray(
            *integers(given[0]), *integers(given[1]), *integers(given[2]),
            &(struct distribution){given[3].numbers, integers(given[4]), integers(given[5]), integers(given[6])},
            *integers(given[7]), *parts, made);
    default: /* a duplicate, or a Fortran kind */
        return create_contiguous(INTEGERS(&(int){1}), *parts, made);
    }
}

/* Turns a constructor's handle into a reference. */
static struct datatype *take_back(MPI_Datatype handle)
{
    struct datatype *type = datatype_lookup(handle);

    type->object.handles = 0;
    return type;
}

/* The layouts that one call has made, by their types. A part may be shared at every level, and is laid out once. */
struct layouts {
    struct representation *representation;
    struct keyed_queue by_type;
    struct layout {
        struct keyed_node node;
        MPI_Datatype handle;
        struct layout *earlier;
    } * latest;
};

static int find_layout(struct layouts *layouts, const struct datatype *type, MPI_Datatype *handle);

static int make_layout(struct layouts *layouts, const struct datatype *type, MPI_Datatype *made)
{
    const struct recipe *recipe = type->recipe;
    int error = MPI_SUCCESS;
    size_t size;

    if (type->is_predefined) {
        TRY(representation_measure(layouts->representation, type, &size));
        return create_contiguous(INTEGERS(&(int){(int)size}), MPI_BYTE, made);
    }

    MPI_Datatype *parts = calloc((size_t)recipe->type_count + 1, sizeof(MPI_Datatype));
    if (!parts)
        return ERROR_NO_MEMORY();
    for (int64_t i = 0; i < recipe->type_count && error == MPI_SUCCESS; i++)
        error = find_layout(layouts, recipe->types[i], &parts[i]);
    if (error == MPI_SUCCESS)
        error = remake(recipe, parts, made);
    free(parts);
    return error;
}

static int find_layout(struct layouts *layouts, const struct datatype *type, MPI_Datatype *handle)
{
    struct queue_key key = {(uintptr_t)type, 0};
    struct keyed_node *known = *keyed_queue_place(&layouts->by_type, key);

    if (known) {
        *handle = CONTAINER_OF(known, struct layout, node)->handle;
        return MPI_SUCCESS;
    }
    TRY(make_layout(layouts, type, handle));

    struct layout *layout = malloc(sizeof *layout);
    if (!layout) {
        datatype_release(take_back(*handle));
        return ERROR_NO_MEMORY();
    }
    *layout = (struct layout){.handle = *handle, .earlier = layouts->latest};
    layouts->latest = layout;
    keyed_queue_add(&layouts->by_type, key, &layout->node);
    return MPI_SUCCESS;
}

int representation_lay_out(struct representation *representation, struct datatype *type, struct datatype **layout)
{
    if (representation->kind == REPRESENTATION_NATIVE) {
        datatype_retain(*layout = type);
        return MPI_SUCCESS;
    }

    struct layouts layouts = {.representation = representation};
    MPI_Datatype made = MPI_DATATYPE_NULL;

    keyed_queue_init(&layouts.by_type);
    int error = make_layout(&layouts, type, &made);

    if (error == MPI_SUCCESS)
        *layout = take_back(made);
    keyed_queue_clear(&layouts.by_type);
    for (struct layout *part; (part = layouts.latest); free(part)) {
        layouts.latest = part->earlier;
        datatype_release(take_back(part->handle));
    }
    return error;
}

#include "api/io/representation.inc"
