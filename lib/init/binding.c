#include "lib/init/binding.h"

#include "lib/comm/topology.h"
#include "lib/core/attribute.h"
#include "lib/core/status.h"
#include "lib/p2p/request.h"

#include <stdlib.h>

/* A linker lets a shared library's definition take the place of a common block only if it has a value. Compilers align
 * common blocks for their widest vectors. */
EXPORTED _Alignas(CACHE_LINE) MPI_Fint minimpi_constants_[SPECIAL_CONSTANTS] = {MPI_ANY_SOURCE, MPI_ANY_TAG};

int minimpi_fail(const char *function, const void *handle, int error_class, const char *text)
{
    call_enter(function, NULL);
    return call_fail(handle, ERROR(error_class, "%s", text));
}

/* An entry point in the name of another function. */
#define CALL_AS(function, handle, body)                                                                                \
    (call_enter(function, NULL), call_leave(handle, call_is_allowed ? (body) : call_refuse()))

int minimpi_create_keyval(const char *function, enum object_kind kind, void (*copy)(void), void (*delete)(void),
                          int *keyval, void *extra_state, enum key_maker maker)
{
    return CALL_AS(function, NULL, keyval_create(kind, copy, delete, keyval, extra_state, maker));
}

int minimpi_set_attribute(const char *function, enum object_kind kind, void *handle, int keyval, MPI_Aint value)
{
    return CALL_AS(function, handle, attribute_set_integer(kind, handle, keyval, value));
}

int minimpi_get_attribute(const char *function, enum object_kind kind, void *handle, int keyval, MPI_Aint *value,
                          int *flag)
{
    return CALL_AS(function, handle, attribute_get_integer(kind, handle, keyval, value, flag));
}

struct comm_shape minimpi_comm_shape(MPI_Comm handle)
{
    struct comm_shape shape = {.rank = MPI_UNDEFINED};

    lock_acquire();
    const struct comm *comm = comm_lookup(handle);
    if (comm)
        shape = (struct comm_shape){.rank = comm->rank, .peers = comm->remote_size};
    if (comm && comm->topology) {
        shape.indegree = comm->topology->indegree;
        shape.outdegree = comm->topology->outdegree;
    }
    lock_release();
    return shape;
}

struct datatype_shape minimpi_datatype_shape(MPI_Datatype handle)
{
    struct datatype_shape shape = {0};

    lock_acquire();
    const struct datatype *type = datatype_lookup(handle);
    if (type && type->is_committed) {
        const struct datatype *element = type->element;

        if (element && element->format.kind == ELEMENT_PAIR)
            element = element->format.value == element->format.index ? element->format.value : NULL;
        shape = (struct datatype_shape){type->size,
                                        type->extent,
                                        type->true_lower_bound,
                                        type->true_extent,
                                        element ? element->object.handle : MPI_DATATYPE_NULL,
                                        element ? element->size : 1};
    }
    lock_release();
    return shape;
}

size_t minimpi_datatype_runs(MPI_Datatype handle, MPI_Count count, size_t *position, struct iovec *runs,
                             size_t capacity)
{
    lock_acquire();
    struct cursor cursor = cursor_of(NULL, count, datatype_lookup(handle));

    cursor.position = *position;
    size_t size = cursor_remaining(&cursor), listed = size ? cursor_runs(&cursor, runs, capacity, &size) : 0;
    *position = cursor.position;
    lock_release();
    return listed;
}

/* It takes the place of the request's class, and passes each call on to that. */
struct escort {
    struct request_class class;
    const struct request_class *inner;
    const struct escort_calls *calls;
    void *argument;
    bool is_under_way;
};

static struct escort *escort_of(const struct request *request)
{
    return CONTAINER_OF(request->class, struct escort, class);
}

static int start_escorted(struct request *request)
{
    struct escort *escort = escort_of(request);

    escort->calls->starting(escort->argument);
    escort->is_under_way = true;
    return escort->inner->start(request);
}

static int query_escorted(struct request *request, MPI_Status *status)
{
    struct escort *escort = escort_of(request);

    if (escort->is_under_way)
        escort->calls->ended(escort->argument);
    escort->is_under_way = false;
    if (escort->inner->query)
        return escort->inner->query(request, status);
    status_set(status, request->source, request->tag, request->bytes);
    return request->error;
}

static int destroy_escorted(struct request *request)
{
    struct escort *escort = escort_of(request);

    request->class = escort->inner;
    int error = request->class->destroy ? request->class->destroy(request) : MPI_SUCCESS;
    escort->calls->freed(escort->argument);
    free(escort);
    return error;
}

struct escort *minimpi_escort_new(const struct escort_calls *calls)
{
    struct escort *escort = malloc(sizeof *escort);

    if (escort)
        escort->calls = calls;
    return escort;
}

void minimpi_escort_attach(struct escort *escort, MPI_Request handle, void *argument)
{
    lock_acquire();
    struct request *request = request_lookup(handle);

    *escort = (struct escort){*request->class, request->class, escort->calls, argument, !request->class->start};
    escort->class.start = escort->inner->start ? start_escorted : NULL;
    escort->class.query = query_escorted;
    escort->class.destroy = destroy_escorted;
    request->class = &escort->class;
    lock_release();
}
