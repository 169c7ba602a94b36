#include "lib/core/info.h"

#include "lib/core/call.h"
#include "lib/core/environment.h"
#include "lib/core/text.h"
#include "support/ordered_map.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

struct info {
    struct object object; /* zeros in one of the library's own */
    struct ordered_map pairs;
};

/* MPI_INFO_ENV. It is made when it is first used. */
static struct info *environment;

const char *info_get(const struct info *info, const char *key)
{
    return info ? ordered_map_get(&info->pairs, key) : NULL;
}

bool info_get_switch(const struct info *info, const char *key, bool fallback)
{
    const char *value = info_get(info, key);

    return value && strcasecmp(value, fallback ? "false" : "true") == 0 ? !fallback : fallback;
}

int info_set(struct info **info, const char *key, const char *value)
{
    if (!*info)
        *info = calloc(1, sizeof **info);
    return *info && ordered_map_set(&(*info)->pairs, key, value) ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

int info_set_number(struct info **info, const char *key, long long value)
{
    char text[24];

    snprintf(text, sizeof text, "%lld", value);
    return info_set(info, key, text);
}

static bool is_listed(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys != NULL;
}

int info_merge(struct info **info, const struct info *source, const char *const *keys)
{
    for (uint32_t i = 0; source && i < source->pairs.count; i++) {
        const char *key = ordered_map_key_at(&source->pairs, i);

        if (!keys || is_listed(key, keys))
            TRY(info_set(info, key, info_get(source, key)));
    }
    return MPI_SUCCESS;
}

void info_destroy(struct info *info)
{
    if (!info)
        return;
    ordered_map_clear(&info->pairs);
    free(info);
}

int info_give(struct info *info, int error, MPI_Info *handle)
{
    if (error == MPI_SUCCESS && !info) {
        info = calloc(1, sizeof *info);
        if (!info)
            return ERROR_NO_MEMORY();
    }
    if (error == MPI_SUCCESS)
        error = object_register(&info->object, OBJECT_INFO);
    if (error == MPI_SUCCESS)
        *handle = info->object.handle;
    else
        info_destroy(info);
    return error;
}

int info_give_description(int (*describe)(struct info **info), MPI_Info *handle)
{
    struct info *info = NULL;
    int error = describe(&info);

    return info_give(info, error, handle);
}

int info_hand_out(const struct info *source, MPI_Info *handle)
{
    struct info *copy = NULL;
    int error = info_merge(&copy, source, NULL);

    return info_give(copy, error, handle);
}

static int info_find_object(MPI_Info handle, const char *argument, struct info **info)
{
    if (handle == MPI_INFO_ENV) {
        int error = environment ? MPI_SUCCESS : environment_describe(&environment, 0, NULL);

        if (error != MPI_SUCCESS) {
            info_destroy(environment);
            environment = NULL;
        }
        *info = environment;
        return error;
    }
    *info = object_find(handle, OBJECT_INFO);
    return *info ? MPI_SUCCESS : error_nonzero(object_reject(handle, OBJECT_INFO, argument));
}

int info_find(MPI_Info handle, const char *argument, const struct info **info)
{
    struct info *found = NULL;

    if (handle != MPI_INFO_NULL)
        TRY(info_find_object(handle, argument, &found));
    *info = found;
    return MPI_SUCCESS;
}

static int check_key(const char *key)
{
    if (!key || !*key)
        return ERROR(MPI_ERR_INFO_KEY, "key is %s", key ? "empty" : "NULL");
    if (strlen(key) >= MPI_MAX_INFO_KEY)
        return ERROR(MPI_ERR_INFO_KEY, "key \"%.32s...\" has %zu characters, and the limit is %d", key, strlen(key),
                     MPI_MAX_INFO_KEY - 1);
    return MPI_SUCCESS;
}

static int free_handle(struct info *info, MPI_Info *handle)
{
    if (*handle == MPI_INFO_ENV)
        return ERROR(MPI_ERR_INFO, "info is MPI_INFO_ENV, which cannot be freed");
    object_unregister(&info->object);
    info_destroy(info);
    *handle = MPI_INFO_NULL;
    return MPI_SUCCESS;
}

static int set_key(struct info *info, const char *key, const char *value)
{
    TRY(check_key(key));
    if (!value)
        return ERROR(MPI_ERR_INFO_VALUE, "value is NULL");
    if (strlen(value) > MPI_MAX_INFO_VAL)
        return ERROR(MPI_ERR_INFO_VALUE, "value has %zu characters, and the limit is %d", strlen(value),
                     MPI_MAX_INFO_VAL);
    return info_set(&info, key, value);
}

static int delete_key(struct info *info, const char *key)
{
    TRY(check_key(key));
    if (!ordered_map_delete(&info->pairs, key))
        return ERROR(MPI_ERR_INFO_NOKEY, "key is \"%s\", which is not set", key);
    return MPI_SUCCESS;
}

/* What the three ways to read a key share. `*text` is NULL if it is not set. */
static int read_key(const struct info *info, const char *key, int *flag, const char **text)
{
    TRY(check_key(key));
    *text = info_get(info, key);
    *flag = *text != NULL;
    return MPI_SUCCESS;
}

static int get_value(const struct info *info, const char *key, int limit, char *value, int *flag)
{
    const char *text;

    TRY(read_key(info, key, flag, &text));
    if (limit < 0)
        return ERROR(MPI_ERR_ARG, "valuelen is %d", limit);
    if (text)
        text_copy(value, text, (size_t)limit);
    return MPI_SUCCESS;
}

static int get_string(const struct info *info, const char *key, int *size, char *value, int *flag)
{
    const char *text;

    TRY(read_key(info, key, flag, &text));
    TRY(text_check_buffer(value, "value", size, "buflen"));
    if (text)
        text_hand_out(text, value, size);
    return MPI_SUCCESS;
}

static int get_length(const struct info *info, const char *key, int *length, int *flag)
{
    const char *text;

    TRY(read_key(info, key, flag, &text));
    if (text)
        *length = (int)strlen(text);
    return MPI_SUCCESS;
}

static int get_key(const struct info *info, int n, char *key)
{
    if (n < 0 || (uint32_t)n >= info->pairs.count)
        return ERROR(MPI_ERR_ARG, "n is %d, but the info object has %u keys", n, info->pairs.count);
    text_copy(key, ordered_map_key_at(&info->pairs, (uint32_t)n), MPI_MAX_INFO_KEY - 1);
    return MPI_SUCCESS;
}

#include "api/core/info.inc"
