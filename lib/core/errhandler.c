#include "lib/core/errhandler.h"

#include "lib/core/call.h"
#include "lib/core/front.h"
#include "lib/core/watch.h"

#include <stdlib.h>

struct errhandler {
    struct object object;
    enum object_kind kind;         /* of the objects that it suits */
    errhandler_function *function; /* NULL in the predefined ones, which suit every kind and are not counted */
};

static struct errhandler errors_are_fatal = {.object.handle = MPI_ERRORS_ARE_FATAL};
static struct errhandler errors_abort = {.object.handle = MPI_ERRORS_ABORT};
static struct errhandler errors_return = {.object.handle = MPI_ERRORS_RETURN};
static struct errhandler default_for_files = {.object.handle = MPI_ERRORS_RETURN};

struct object null_file = {.handle = MPI_FILE_NULL, .errhandler = &default_for_files};

bool errhandler_is_default_for_files(const struct object *file)
{
    return file->errhandler == &default_for_files;
}

static bool is_users(const struct errhandler *handler)
{
    return handler && handler != &errors_are_fatal && handler != &errors_abort && handler != &errors_return &&
           handler != &default_for_files;
}

static int find_any_handler(MPI_Errhandler handle, struct errhandler **handler)
{
    if (handle == MPI_ERRORS_ARE_FATAL)
        *handler = &errors_are_fatal;
    else if (handle == MPI_ERRORS_ABORT)
        *handler = &errors_abort;
    else if (handle == MPI_ERRORS_RETURN)
        *handler = &errors_return;
    else
        *handler = object_find(handle, OBJECT_ERRHANDLER);
    return *handler ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_ERRHANDLER, "errhandler"));
}

int errhandler_find(MPI_Errhandler handle, enum object_kind kind, struct errhandler **handler)
{
    TRY(find_any_handler(handle, handler));
    if (is_users(*handler) && (*handler)->kind != kind)
        return ERROR(MPI_ERR_ERRHANDLER, "errhandler was created for %s, and not for %s", object_noun((*handler)->kind),
                     object_noun(kind));
    return MPI_SUCCESS;
}

struct errhandler *errhandler_retain(struct errhandler *handler)
{
    if (is_users(handler))
        handler->object.references++;
    return handler;
}

void errhandler_release(struct errhandler *handler)
{
    if (!is_users(handler) || --handler->object.references > 0)
        return;
    object_unregister(&handler->object);
    free(handler);
}

struct error_target errhandler_target_of(const struct object *object)
{
    const struct errhandler *handler = object->errhandler ? object->errhandler : &errors_are_fatal;

    return (struct error_target){.handle = object->handle,
                                 .kind = handler->kind,
                                 .function = handler->function,
                                 .is_fatal = handler == &errors_are_fatal || handler == &errors_abort};
}

/* Before MPI 4.0 these errors went to MPI_COMM_WORLD, and many programs set a handler on that alone. */
static struct error_target target_without_object(void)
{
    const struct object *self = object_lookup(MPI_COMM_SELF, OBJECT_COMM);
    const struct object *world = object_lookup(MPI_COMM_WORLD, OBJECT_COMM);

    if (self && self->errhandler)
        return errhandler_target_of(self);
    return world ? errhandler_target_of(world) : (struct error_target){.is_fatal = true};
}

struct error_target errhandler_target(const void *handle)
{
    static const enum object_kind owners[] = {OBJECT_COMM, OBJECT_WINDOW, OBJECT_SESSION, OBJECT_FILE};

    if (handle == MPI_FILE_NULL && call_is_allowed)
        return errhandler_target_of(&null_file);
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        const struct object *object = object_lookup(handle, owners[i]);

        if (object)
            return errhandler_target_of(object);
    }
    return target_without_object();
}

int errhandler_invoke(struct error_target target, int code, int cause)
{
    if (target.is_fatal)
        error_abort(cause);
    if (!target.function)
        return code;

    watch_end_early(code);

    int given = code;
    struct call call = call_suspend();
    if (minimpi_front.call_errhandler)
        minimpi_front.call_errhandler(target.function, target.kind, target.handle, &code);
    else if (target.kind == OBJECT_COMM)
        ((MPI_Comm_errhandler_function *)target.function)(&(MPI_Comm){target.handle}, &code);
    else if (target.kind == OBJECT_WINDOW)
        ((MPI_Win_errhandler_function *)target.function)(&(MPI_Win){target.handle}, &code);
    else if (target.kind == OBJECT_SESSION)
        ((MPI_Session_errhandler_function *)target.function)(&(MPI_Session){target.handle}, &code);
    else
        ((MPI_File_errhandler_function *)target.function)(&(MPI_File){target.handle}, &code);
    call_resume(call);
    return target.kind == OBJECT_FILE ? code : given;
}

static int find_owner(enum object_kind kind, const void *handle, struct object **owner)
{
    /* Language bindings set the handler of every communicator as soon as they have its handle. */
    *owner = object_finders[kind].pending ? object_finders[kind].pending(handle) : NULL;
    if (*owner)
        return MPI_SUCCESS;
    if (kind != OBJECT_FILE)
        return object_find_argument(handle, kind, owner);
    *owner = handle == MPI_FILE_NULL ? &null_file : object_find(handle, kind);
    if (*owner)
        return MPI_SUCCESS;
    call_blame(&null_file);
    return error_nonzero(object_reject(handle, kind, "file"));
}

static int create_handler(enum object_kind kind, errhandler_function *function, MPI_Errhandler *handle)
{
    if (!function)
        return ERROR(MPI_ERR_ARG, "the handler function is NULL");
    TRY(check_pointer(handle, "errhandler"));

    struct errhandler *handler = object_new(sizeof *handler, OBJECT_ERRHANDLER);
    if (!handler)
        return ERROR_NO_MEMORY();
    handler->kind = kind;
    handler->function = function;
    *handle = handler->object.handle;
    return MPI_SUCCESS;
}

static int free_handler(MPI_Errhandler *handle)
{
    struct errhandler *handler;

    TRY(check_pointer(handle, "errhandler"));
    TRY(find_any_handler(*handle, &handler));
    if (is_users(handler))
        handler->object.handles--;
    errhandler_release(handler);
    *handle = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

static int set_handler(enum object_kind kind, const void *owner_handle, MPI_Errhandler handle)
{
    struct object *owner;
    struct errhandler *handler;

    TRY(find_owner(kind, owner_handle, &owner));
    TRY(errhandler_find(handle, kind, &handler));
    errhandler_attach(owner, handler);
    return MPI_SUCCESS;
}

static int get_handler(enum object_kind kind, const void *owner_handle, MPI_Errhandler *handle)
{
    struct object *owner;

    TRY(find_owner(kind, owner_handle, &owner));
    TRY(check_pointer(handle, "errhandler"));

    struct errhandler *handler = owner->errhandler ? owner->errhandler : &errors_are_fatal;
    *handle = is_users(handler) ? object_hand_out(&handler->object) : handler->object.handle;
    return MPI_SUCCESS;
}

static int call_handler(enum object_kind kind, const void *owner_handle, int code)
{
    struct object *owner;

    TRY(find_owner(kind, owner_handle, &owner));
    errhandler_invoke(errhandler_target_of(owner), code, code);
    return MPI_SUCCESS;
}

#include "api/core/errhandler.inc"
