/* What the user does with a type's handle: commit, free, name it and attach attributes. */
#include "lib/core/attribute.h"
#include "lib/core/call.h"
#include "lib/core/text.h"
#include "lib/datatype/derived.h"

#include <stdlib.h>

static int commit(struct datatype *type)
{
    type->is_committed = true;
    return MPI_SUCCESS;
}

bool datatype_is_permanent(const struct datatype *type)
{
    return type->is_predefined || combiner_is_fortran(type->recipe->combiner);
}

static int free_handle(struct datatype *type, MPI_Datatype *datatype)
{
    if (datatype_is_permanent(type))
        return ERROR(MPI_ERR_TYPE, "datatype is %s, which is predefined and cannot be freed",
                     type->is_predefined ? datatype_name(type) : "a Fortran kind");

    /* A delete function may free the handle itself, so the type is held meanwhile. */
    datatype_retain(type);

    int error = type->object.handles == 1 ? attribute_delete_all(&type->object) : MPI_SUCCESS;

    if (!error && type->object.handles > 0) {
        type->object.handles--;
        type->object.references--;
    }
    if (!error)
        *datatype = MPI_DATATYPE_NULL;
    datatype_release(type);
    return error;
}

static const char *current_name(const struct datatype *type)
{
    if (type->given_name)
        return type->given_name;
    return type->is_predefined ? type->standard_name : "";
}

const char *datatype_name(const struct datatype *type)
{
    if (*current_name(type))
        return current_name(type);
    return type->is_predefined ? type->standard_name : "a derived datatype";
}

static int get_name(MPI_Datatype datatype, char *name, int *length)
{
    const char *text = "MPI_DATATYPE_NULL";
    struct datatype *type;

    if (datatype != MPI_DATATYPE_NULL) {
        TRY(datatype_find(datatype, "datatype", &type));
        text = current_name(type);
    }
    return text_get_name(text, name, "type_name", length);
}

static struct object *find_valid(const void *handle)
{
    return (struct object *)datatype_lookup((MPI_Datatype)handle);
}

void datatype_start(void)
{
    object_finders[OBJECT_DATATYPE].valid = find_valid;
}

void datatype_stop(void)
{
    fortran_types_stop();
    for (size_t i = 0; i < PREDEFINED_DATATYPES; i++) {
        if (predefined_datatypes[i]) {
            free(predefined_datatypes[i]->given_name);
            predefined_datatypes[i]->given_name = NULL;
            attribute_discard_all(&predefined_datatypes[i]->object);
        }
    }
}

#include "api/datatype/handles.inc"
