/* A callback may call MPI on the same object, and so may another thread while it runs. So an attribute stays on its
 * list while its delete function runs, marked as leaving, and copies are made from a snapshot. */
#include "lib/core/attribute.h"

#include "lib/core/call.h"
#include "lib/core/error_class.h"
#include "lib/core/runtime.h"
#include "support/keyed_queue.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct keyval {
    struct object object;  /* each attribute holds a reference */
    enum object_kind kind; /* of the objects that it suits */
    attribute_callback *copy, *delete;
    void *extra_state;
    bool owns_state, takes_integers;
};

struct attribute {
    struct attribute *next;
    struct attribute **link; /* what points to it; NULL while it is on no list */
    struct keyed_node node;  /* in `attached`, if the list is an object's */
    struct keyval *key;
    void *value;
    bool is_integer; /* `value` holds an MPI_Aint */
    bool is_leaving; /* its delete function is running, and the caller of that will free it */
};

/* The attributes of all objects, by object and key. Those two have several only if a delete function set another. */
static struct keyed_queue attached;

static int number_of(const struct keyval *key)
{
    return (int)(uintptr_t)key->object.handle;
}

static bool is_predefined_for_comms(int number)
{
    return number >= MPI_TAG_UB && number <= MPI_UNIVERSE_SIZE;
}

/* It also finds a key that the user has freed while attributes still use it, since their callbacks are given it. */
static int find_key(int number, enum object_kind kind, struct keyval **key)
{
    bool is_comm_key = is_predefined_for_comms(number);

    if (number == MPI_KEYVAL_INVALID)
        return ERROR(MPI_ERR_KEYVAL, "keyval is MPI_KEYVAL_INVALID");
    if (is_comm_key || (number >= MPI_WIN_BASE && number <= MPI_WIN_MODEL))
        return ERROR(MPI_ERR_KEYVAL, "keyval is %d, a predefined key that can only be read, from %s", number,
                     object_noun(is_comm_key ? OBJECT_COMM : OBJECT_WINDOW));
    *key = id_table_find(&object_tables[OBJECT_KEYVAL],
                         id_of_handle(object_handle_from_int(number, OBJECT_KEYVAL), OBJECT_KEYVAL));
    if (!*key)
        return ERROR(MPI_ERR_KEYVAL, "keyval is %d, which is not an attribute key, or has been freed", number);
    if ((*key)->kind != kind)
        return ERROR(MPI_ERR_KEYVAL, "keyval is %d, a key for %s and not for %s", number, object_noun((*key)->kind),
                     object_noun(kind));
    return MPI_SUCCESS;
}

static void release_key(struct keyval *key)
{
    if (--key->object.references > 0)
        return;
    object_unregister(&key->object);
    if (key->owns_state)
        free(key->extra_state);
    free(key);
}

int keyval_create(enum object_kind kind, attribute_callback *copy, attribute_callback *delete, int *keyval,
                  void *extra_state, enum key_maker maker)
{
    TRY(check_pointer(keyval, "keyval"));

    struct keyval *key = object_new(sizeof *key, OBJECT_KEYVAL);
    if (!key)
        return ERROR_NO_MEMORY();
    *key =
        (struct keyval){key->object, kind, copy, delete, extra_state, maker != KEY_OF_PROGRAM, maker == KEY_OF_FORTRAN};
    *keyval = number_of(key);
    return MPI_SUCCESS;
}

int keyval_free(enum object_kind kind, int *keyval)
{
    struct keyval *key;

    TRY(check_pointer(keyval, "keyval"));
    TRY(find_key(*keyval, kind, &key));
    /* Libraries free a key from its delete function, which runs once for each object that has it. */
    if (key->object.handles > 0) {
        key->object.handles = 0;
        release_key(key);
    }
    *keyval = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

/* Returns one that is on no list, or NULL without memory. */
static struct attribute *new_attribute(struct keyval *key, void *value, bool is_integer)
{
    struct attribute *attribute = malloc(sizeof *attribute);

    if (attribute) {
        *attribute = (struct attribute){.key = key, .value = value, .is_integer = is_integer};
        key->object.references++;
    }
    return attribute;
}

/* The pointer to an integer serves as one to an int too, since Fortran's bindings are only built little-endian. */
static void *value_of(struct attribute *attribute, bool as_integer)
{
    return attribute->is_integer && !as_integer ? &attribute->value : attribute->value;
}

static void push(struct attribute **list, struct attribute *attribute)
{
    attribute->next = *list;
    attribute->link = list;
    if (*list)
        (*list)->link = &attribute->next;
    *list = attribute;
}

/* Removes and returns the attribute that `link` points to. */
static struct attribute *take(struct attribute **link)
{
    struct attribute *attribute = *link;

    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that free_attribute() unlinks through `link` */
    *link = attribute->next;
    if (attribute->next)
        attribute->next->link = link;
    attribute->link = NULL;
    return attribute;
}

static struct queue_key index_key(const struct object *object, const struct keyval *key)
{
    return (struct queue_key){(uintptr_t)object, (uint32_t)number_of(key)};
}

static void attach(struct object *object, struct attribute *attribute)
{
    if (!attached.buckets)
        keyed_queue_init(&attached);
    keyed_queue_add(&attached, index_key(object, attribute->key), &attribute->node);
    push(&object->attributes, attribute);
}

/* take() for the list of an object. */
static struct attribute *detach(struct attribute **link)
{
    struct attribute *attribute = take(link);

    keyed_queue_remove(&attached, &attribute->node);
    if (attached.keys == 0 && attached.buckets != attached.first_buckets)
        keyed_queue_clear(&attached);
    return attribute;
}

static void free_attribute(struct attribute *attribute)
{
    if (attribute->link)
        detach(attribute->link);
    release_key(attribute->key);
    free(attribute);
}

/* The next older attribute with the same object and key; after the oldest comes the newest. */
static struct attribute *older_twin(const struct keyed_node *node)
{
    return CONTAINER_OF(node->same_key.previous, struct attribute, node.same_key);
}

static struct attribute *newest_with_key(const struct object *object, const struct keyval *key)
{
    const struct keyed_node *oldest = object->attributes ? *keyed_queue_place(&attached, index_key(object, key)) : NULL;

    return oldest ? older_twin(oldest) : NULL;
}

static struct attribute *newest_staying_with_key(const struct object *object, const struct keyval *key)
{
    struct attribute *attribute = newest_with_key(object, key);

    while (attribute && attribute->is_leaving)
        attribute = attribute->node.is_oldest ? NULL : older_twin(&attribute->node);
    return attribute;
}

static struct attribute *newest_staying(const struct object *object)
{
    struct attribute *attribute = object->attributes;

    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that free_attribute() unlinks through `link` */
    while (attribute && attribute->is_leaving)
        attribute = attribute->next;
    return attribute;
}

/* The call returns the callback's own code, which may mean something to the user alone. */
static int callback_failed(const char *which, int number, int code)
{
    call_set_cause(ERROR(error_class_of(code), "the %s function of attribute key %d returned %d", which, number, code));
    return code;
}

static int call_delete(const struct keyval *key, void *owner, void *value)
{
    int number = number_of(key), code;

    if (!key->delete)
        return MPI_SUCCESS;

    struct call call = call_suspend();
    if (key->kind == OBJECT_COMM)
        code = ((MPI_Comm_delete_attr_function *)key->delete)(owner, number, value, key->extra_state);
    else if (key->kind == OBJECT_DATATYPE)
        code = ((MPI_Type_delete_attr_function *)key->delete)(owner, number, value, key->extra_state);
    else
        code = ((MPI_Win_delete_attr_function *)key->delete)(owner, number, value, key->extra_state);
    call_resume(call);
    return code;
}

/* Replaces the value with the duplicate's. Windows are never duplicated. */
static int call_copy(struct attribute *attribute, void *owner, int *is_copied)
{
    const struct keyval *key = attribute->key;
    void *in = value_of(attribute, key->takes_integers), *out = in;
    int number = number_of(key), code;

    if (key->copy == (attribute_callback *)MPI_COMM_DUP_FN) {
        *is_copied = true;
        return MPI_SUCCESS;
    }

    struct call call = call_suspend();
    if (key->kind == OBJECT_COMM)
        code = ((MPI_Comm_copy_attr_function *)key->copy)(owner, number, key->extra_state, in, &out, is_copied);
    else
        code = ((MPI_Type_copy_attr_function *)key->copy)(owner, number, key->extra_state, in, &out, is_copied);
    call_resume(call);
    /* If C has passed on the pointer to an integer, the duplicate has that integer. */
    if (out != &attribute->value) {
        attribute->value = out;
        attribute->is_integer = key->takes_integers;
    }
    return code;
}

/* `attribute` may be NULL. It stays if its delete function fails. */
static int delete_attribute(void *owner, struct attribute *attribute)
{
    if (!attribute)
        return MPI_SUCCESS;

    int number = number_of(attribute->key);
    attribute->is_leaving = true;
    int code = call_delete(attribute->key, owner, value_of(attribute, attribute->key->takes_integers));
    attribute->is_leaving = false;
    if (code == MPI_SUCCESS || !attribute->link)
        free_attribute(attribute);
    return code == MPI_SUCCESS ? code : callback_failed("delete", number, code);
}

/* The lock is released around a delete function, so after it the object may be gone, or have this key again. */
static int replace(void *handle, struct attribute *attribute)
{
    for (;;) {
        struct object *object;

        TRY(object_find_argument(handle, attribute->key->kind, &object));
        struct attribute *old = newest_staying_with_key(object, attribute->key);
        if (!old) {
            attach(object, attribute);
            return MPI_SUCCESS;
        }
        TRY(delete_attribute(handle, old));
    }
}

static int set_value(enum object_kind kind, void *handle, int keyval, void *value, bool is_integer)
{
    struct object *object;
    struct keyval *key;

    TRY(object_find_argument(handle, kind, &object));
    TRY(find_key(keyval, kind, &key));
    if (key->object.handles == 0)
        return ERROR(MPI_ERR_KEYVAL, "keyval is %d, a key that has been freed", keyval);

    struct attribute *attribute = new_attribute(key, value, is_integer);
    if (!attribute)
        return ERROR_NO_MEMORY();
    int error = replace(handle, attribute);
    if (error != MPI_SUCCESS)
        free_attribute(attribute);
    return error;
}

int attribute_set(enum object_kind kind, void *handle, int keyval, void *value)
{
    return set_value(kind, handle, keyval, value, false);
}

int attribute_set_integer(enum object_kind kind, void *handle, int keyval, MPI_Aint value)
{
    return set_value(kind, handle, keyval, (void *)value, true);
}

int attribute_delete(enum object_kind kind, void *handle, int keyval)
{
    struct object *object;
    struct keyval *key;

    TRY(object_find_argument(handle, kind, &object));
    TRY(find_key(keyval, kind, &key));
    return delete_attribute(handle, newest_staying_with_key(object, key));
}

/* Returns NULL for what the launcher did not tell. */
static const int *predefined_value(int keyval)
{
    static const int largest_tag = INT_MAX, io_rank = MPI_ANY_SOURCE, host_rank = MPI_PROC_NULL, clocks_agree = false;

    switch (keyval) {
    case MPI_TAG_UB:
        return &largest_tag;
    case MPI_IO:
        return &io_rank;
    case MPI_HOST:
        return &host_rank;
    case MPI_WTIME_IS_GLOBAL:
        return &clocks_agree;
    case MPI_APPNUM:
        return runtime.application_number >= 0 ? &runtime.application_number : NULL;
    case MPI_UNIVERSE_SIZE:
        return runtime.universe_size > 0 ? &runtime.universe_size : NULL;
    default:
        return &error_last_used_code;
    }
}

static int get_value(const struct object *object, enum object_kind kind, int keyval, bool as_integer, void *value,
                     int *flag)
{
    struct keyval *key;

    TRY(find_key(keyval, kind, &key));

    struct attribute *attribute = newest_with_key(object, key);
    *flag = attribute != NULL;
    if (attribute)
        memcpy(value, &(void *){value_of(attribute, as_integer)}, sizeof(void *));
    return MPI_SUCCESS;
}

int attribute_get(enum object_kind kind, void *handle, int keyval, void *value, int *flag)
{
    struct object *object;

    TRY(object_find_argument(handle, kind, &object));
    TRY(check_pointer(value, "attribute_val"));
    TRY(check_pointer(flag, "flag"));
    if (kind == OBJECT_COMM && is_predefined_for_comms(keyval)) {
        const int *predefined = predefined_value(keyval);

        *flag = predefined != NULL;
        if (predefined)
            memcpy(value, &predefined, sizeof predefined);
        return MPI_SUCCESS;
    }
    return get_value(object, kind, keyval, false, value, flag);
}

int attribute_get_integer(enum object_kind kind, void *handle, int keyval, MPI_Aint *value, int *flag)
{
    struct object *object;

    TRY(object_find_argument(handle, kind, &object));
    return get_value(object, kind, keyval, true, value, flag);
}

/* Lists the attributes that have a copy function, oldest first. */
static int take_snapshot(const struct object *object, struct attribute **snapshot)
{
    for (const struct attribute *attribute = object->attributes; attribute; attribute = attribute->next) {
        if (attribute->is_leaving || !attribute->key->copy)
            continue;
        struct attribute *copy = new_attribute(attribute->key, attribute->value, attribute->is_integer);
        if (!copy)
            return ERROR_NO_MEMORY();
        push(snapshot, copy);
    }
    return MPI_SUCCESS;
}

static int copy_attribute(void *original, struct attribute *attribute, struct object *duplicate)
{
    int number = number_of(attribute->key), is_copied = false;
    int code = call_copy(attribute, original, &is_copied);

    if (code == MPI_SUCCESS && is_copied)
        attach(duplicate, attribute);
    else
        free_attribute(attribute);
    if (code == MPI_SUCCESS)
        return code;
    /* The earlier copies may own memory, which only their delete functions can free. */
    (void)attribute_delete_all(duplicate);
    attribute_discard_all(duplicate);
    return callback_failed("copy", number, code);
}

int attribute_copy_all(struct object *original, struct object *duplicate)
{
    void *handle = original->handle;
    struct attribute *snapshot = NULL;
    int error = take_snapshot(original, &snapshot);

    while (error == MPI_SUCCESS && snapshot)
        error = copy_attribute(handle, take(&snapshot), duplicate);
    while (snapshot)
        free_attribute(take(&snapshot));
    return error;
}

int attribute_delete_all(struct object *object)
{
    for (struct attribute *attribute; (attribute = newest_staying(object));)
        TRY(delete_attribute(object->handle, attribute));
    return MPI_SUCCESS;
}

void attribute_discard_all(struct object *object)
{
    while (object->attributes) {
        struct attribute *attribute = detach(&object->attributes);

        if (!attribute->is_leaving)
            free_attribute(attribute);
    }
}
