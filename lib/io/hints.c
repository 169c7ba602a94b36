/* A value that makes no sense is left out, as hints may be. MPI_File_get_info shows what holds. */
#include "lib/coll/coll.h"
#include "lib/core/session.h"
#include "lib/core/text.h"
#include "lib/io/agreement.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    LOCAL_BUFFER_SIZE = 1 << 20,   /* small enough for the cache, since a node's own disk gains nothing from more */
    CLUSTER_BUFFER_SIZE = 4 << 20, /* the usual size of a parallel file system's requests */
    LARGEST_SIZE = 1 << 30
};

static const char *const choice_keys[] = {[FILE_READ] = "romio_cb_read", [FILE_WRITE] = "romio_cb_write"};
static const char *const choice_names[] = {
    [EXCHANGE_AUTOMATIC] = "automatic", [EXCHANGE_ALWAYS] = "enable", [EXCHANGE_NEVER] = "disable"};

/* Returns -1 unless the key has a number that is not negative. */
static long long number_of(const struct info *info, const char *key, int base)
{
    const char *text = info_get(info, key);
    size_t length = text ? text_trim(&text) : 0;
    char *end;

    if (length == 0)
        return -1;

    long long number = strtoll(text, &end, base);
    return end == text + length ? MAX(number, -1) : -1;
}

static void read_number(const struct info *info, const char *key, int *value)
{
    long long number = number_of(info, key, 10);

    if (number > 0)
        *value = (int)MIN(number, LARGEST_SIZE);
}

static void read_choice(const struct info *info, const char *key, enum exchange_choice *choice)
{
    const char *text = info_get(info, key);
    size_t length = text ? text_trim(&text) : 0;

    for (size_t i = 0; text && i < COUNT_OF(choice_names); i++)
        if (length == strlen(choice_names[i]) && strncasecmp(text, choice_names[i], length) == 0)
            *choice = (enum exchange_choice)i;
}

int hints_read(struct file_hints *hints, MPI_Info handle)
{
    const struct info *info;

    TRY(info_find(handle, "info", &info));
    read_number(info, "cb_nodes", &hints->aggregator_count);
    read_number(info, "cb_buffer_size", &hints->buffer_size);
    read_number(info, "cb_block_size", &hints->block_size);
    read_number(info, "striping_unit", &hints->striping_unit);
    hints->forbids_exchange = !info_get_switch(info, "collective_buffering", !hints->forbids_exchange);
    for (size_t i = 0; i < COUNT_OF(choice_keys); i++)
        read_choice(info, choice_keys[i], &hints->choices[i]);

    /* The block size is known from the open on, and then it is too late for permissions. */
    long long permissions = number_of(info, "file_perm", 8);
    if (hints->disk_block_size == 0 && permissions >= 0 && permissions <= ALLPERMS)
        hints->permissions = S_IFREG | (int)permissions;
    return MPI_SUCCESS;
}

int hints_adopt(struct file *file, struct file_hints hints)
{
    hints.disk_block_size = (int)MIN(MAX(file->disk.block_size, 1), LARGEST_SIZE);
    TRY(coll_bcast(file->comm, &hints, sizeof hints, 0));
    if (hints.aggregator_count != file->hints.aggregator_count)
        aggregators_clear(&file->aggregators);
    file->hints = hints;
    return MPI_SUCCESS;
}

size_t hints_block_size(const struct file *file)
{
    const struct file_hints *hints = &file->hints;
    int unit = hints->striping_unit ? hints->striping_unit : hints->disk_block_size;
    int size = MAX(file_spans_nodes(file) ? CLUSTER_BUFFER_SIZE : LOCAL_BUFFER_SIZE, unit);

    if (hints->buffer_size || hints->block_size)
        size = hints->buffer_size && hints->block_size ? MIN(hints->buffer_size, hints->block_size)
                                                       : hints->buffer_size + hints->block_size;
    return (size_t)(size > unit ? size - size % unit : size);
}

static int describe_exchange(struct file *file, struct info **info)
{
    const struct file_hints *hints = &file->hints;

    TRY(aggregators_choose(&file->aggregators, file->comm, hints->aggregator_count));
    TRY(info_set(info, "collective_buffering", hints->forbids_exchange ? "false" : "true"));
    for (size_t i = 0; i < COUNT_OF(choice_keys); i++)
        TRY(info_set(info, choice_keys[i], choice_names[hints_exchange(hints, (enum file_direction)i)]));
    TRY(info_set_number(info, "cb_nodes", file->aggregators.count));
    TRY(info_set_number(info, "cb_buffer_size", (long long)hints_block_size(file)));
    if (hints->block_size)
        TRY(info_set_number(info, "cb_block_size", (long long)hints_block_size(file)));
    return hints->striping_unit ? info_set_number(info, "striping_unit", hints->striping_unit) : MPI_SUCCESS;
}

static int describe(struct file *file, struct info **info)
{
    char permissions[16];

    if (strlen(file->disk.name) < MPI_MAX_INFO_VAL)
        TRY(info_set(info, "filename", file->disk.name));
    snprintf(permissions, sizeof permissions, "%04o", (unsigned)file->hints.permissions & ALLPERMS);
    if (file->hints.permissions)
        TRY(info_set(info, "file_perm", permissions));
    TRY(describe_exchange(file, info));
    return session_describe_memory(file->comm->session, info);
}

static int get_info(struct file *file, MPI_Info *info_used)
{
    struct info *info = NULL;
    int error = describe(file, &info);

    return info_give(info, error, info_used);
}

static int set_info(struct file *file, MPI_Info info)
{
    struct file_hints hints = file->hints;

    TRY(file_agree(file, hints_read(&hints, info), &(struct agenda){.step = FILE_STEP_SET_INFO}));
    return hints_adopt(file, hints);
}

#include "api/io/hints.inc"
