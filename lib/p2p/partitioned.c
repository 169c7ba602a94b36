/* Partitioned communication. Each send partition is a message of its own, which leaves when it is marked ready.
 *
 * The initialising calls are matched by a greeting from the sender, which says how it has cut the data and which tags
 * its partitions carry. Greetings and partitions travel on the collective plane, under source numbers that no rank
 * has, so that they match nothing else. */

/* The symbols take the ABI's int: a caller may leave anything in the upper half of its register. */
#define MINIMPI_ABI_PROTOTYPES

#include "lib/core/info.h"
#include "lib/p2p/arguments.h"
#include "support/list.h"

#include <limits.h>
#include <stdlib.h>

struct greeting {
    uint64_t partitions, partition_size;
    uint64_t first_tag;
};

enum part_state { PART_IDLE, PART_STARTED, PART_FINISHED };

struct partitioned {
    struct request *request; /* the user's; NULL once that is freed */
    bool is_send;
    int partitions;           /* the user's */
    struct greeting greeting; /* the sender's cut */
    struct list tags;         /* among the holders of tags, or on no list */
    struct request hello;     /* carries it */
    uint8_t *states;          /* enum part_state, by send partition; NULL at a receiver that has not been greeted */
    uint64_t unfinished;      /* send partitions, in this round */
    int error;                /* that makes every round fail */
};

/* The tags of the live sends, in order. New ones are taken from `next_tag` on, and `next_holder` is the first send
 * above that. */
static struct list tag_holders = LIST_EMPTY(tag_holders), *next_holder = &tag_holders;
static uint64_t next_tag;

/* Finds a run of tags that no live send has. Going round delays the reuse of those that were just given back. */
static int take_tags(struct partitioned *partitioned)
{
    struct greeting *cut = &partitioned->greeting;

    for (int wraps = 0; wraps < 2; next_holder = next_holder->next) {
        bool is_end = next_holder == &tag_holders;
        struct greeting held = is_end ? (struct greeting){.first_tag = INT_MAX}
                                      : CONTAINER_OF(next_holder, struct partitioned, tags)->greeting;

        if (next_tag + cut->partitions <= held.first_tag) {
            cut->first_tag = next_tag;
            next_tag += cut->partitions;
            list_append(next_holder, &partitioned->tags);
            return MPI_SUCCESS;
        }
        next_tag = is_end ? 0 : held.first_tag + held.partitions;
        wraps += is_end;
    }
    return ERROR(MPI_ERR_OTHER, "partitions is %d, but the partitioned sends of a process may have only %d in all",
                 partitioned->partitions, INT_MAX);
}

static void give_back_tags(struct partitioned *partitioned)
{
    if (next_holder == &partitioned->tags)
        next_holder = next_holder->next;
    list_remove(&partitioned->tags);
}

static void finish_round(struct partitioned *partitioned)
{
    struct request *request = partitioned->request;

    if (!partitioned->is_send) {
        request->source = request->peer_rank;
        request->tag = request->peer_rank == MPI_PROC_NULL ? MPI_ANY_TAG : request->route.envelope.tag;
        request->bytes =
            MIN(request->cursor.size, partitioned->greeting.partitions * partitioned->greeting.partition_size);
    }
    if (partitioned->error != MPI_SUCCESS)
        request->error = partitioned->error;
    request_complete(request);
}

static void finish_part(struct partitioned *partitioned, uint64_t index, int error)
{
    partitioned->states[index] = PART_FINISHED;
    if (error != MPI_SUCCESS)
        partitioned->request->error = error;
    if (--partitioned->unfinished == 0)
        finish_round(partitioned);
}

static void on_part_complete(struct request *part)
{
    struct partitioned *partitioned = part->owner;
    uint64_t index = (uint64_t)part->route.envelope.tag - partitioned->greeting.first_tag;
    int error = part->error;

    request_free(part);
    finish_part(partitioned, index, error);
}

static void start_part(struct partitioned *partitioned, uint64_t index)
{
    const struct request *request = partitioned->request;
    struct route route = request->route;
    struct cursor cursor = request->cursor;
    struct request *part = request->peer_rank == MPI_PROC_NULL ? NULL : request_new_internal();

    partitioned->states[index] = PART_STARTED;
    if (!part) {
        finish_part(partitioned, index, request->peer_rank == MPI_PROC_NULL ? MPI_SUCCESS : ERROR_NO_MEMORY());
        return;
    }
    part->on_complete = on_part_complete;
    part->owner = partitioned;
    part->call = request->call;
    cursor.position = MIN(index * partitioned->greeting.partition_size, cursor.size);
    cursor.size = MIN(cursor.position + partitioned->greeting.partition_size, cursor.size);
    route.envelope.source = partition_source(route.envelope.source);
    route.envelope.tag = (int)(partitioned->greeting.first_tag + index);
    if (partitioned->is_send)
        send_start(part, &route, &cursor, SEND_STANDARD);
    else
        receive_start(part, route.envelope, &cursor);
}

static void begin_round(struct partitioned *partitioned)
{
    uint64_t count = partitioned->greeting.partitions;

    if (count == 0) {
        finish_round(partitioned);
        return;
    }
    partitioned->unfinished = count;
    memset(partitioned->states, PART_IDLE, count);
    for (uint64_t i = 0; !partitioned->is_send && i < count; i++)
        start_part(partitioned, i);
}

static bool knows_cut(const struct partitioned *partitioned)
{
    return partitioned->is_send || partitioned->hello.state == REQUEST_COMPLETE;
}

static int start(struct request *request)
{
    if (knows_cut(request->data))
        begin_round(request->data);
    return MPI_SUCCESS;
}

static void discard(struct partitioned *partitioned)
{
    give_back_tags(partitioned);
    free(partitioned->states);
    free(partitioned);
}

static void on_greeting_complete(struct request *hello)
{
    struct partitioned *partitioned = hello->owner;

    if (!partitioned->request) {
        discard(partitioned);
        return;
    }
    if (partitioned->is_send)
        return;
    partitioned->error = hello->error;
    partitioned->states = calloc(partitioned->greeting.partitions + 1, 1);
    if (!partitioned->states) {
        partitioned->error = ERROR_NO_MEMORY();
        partitioned->greeting.partitions = 0;
    }
    if (partitioned->request->state == REQUEST_ACTIVE)
        begin_round(partitioned);
}

/* A greeting that is still on its way keeps its place in the order of matching, and frees the rest when it ends. */
static int destroy(struct request *request)
{
    struct partitioned *partitioned = request->data;

    partitioned->request = NULL;
    if (partitioned->hello.state != REQUEST_ACTIVE)
        discard(partitioned);
    return MPI_SUCCESS;
}

static const struct request_class partitioned_class = {
    .start = start, .destroy = destroy, .forbids_free_while_active = true, .is_partitioned = true};

static void greet(struct partitioned *partitioned)
{
    struct route route = partitioned->request->route;
    struct cursor cursor = cursor_of_bytes(&partitioned->greeting, sizeof partitioned->greeting);
    struct request *hello = &partitioned->hello;

    request_init(hello);
    hello->on_complete = on_greeting_complete;
    hello->owner = partitioned;
    route.envelope.source = greeting_source(route.envelope.source);
    if (partitioned->request->peer_rank == MPI_PROC_NULL)
        request_complete(hello);
    else if (partitioned->is_send)
        send_start(hello, &route, &cursor, SEND_STANDARD);
    else
        receive_start(hello, route.envelope, &cursor);
}

static int check_whole(const void *buffer, int partitions, MPI_Count count, MPI_Datatype datatype, int rank, int tag,
                       MPI_Comm comm, bool is_send, struct operation *operation)
{
    MPI_Count total;

    if (partitions < 0)
        return ERROR(MPI_ERR_ARG, "partitions is %d", partitions);
    TRY(check_count(count, "count"));
    if (__builtin_mul_overflow(count, partitions, &total))
        return ERROR(MPI_ERR_COUNT, "%d partitions with a count of %lld are too large", partitions, (long long)count);
    /* Neither side may use a wildcard, so a send's checks serve for both. */
    TRY(check_send(buffer, total, datatype, rank, tag, comm, is_send ? &send_names : &receive_names, operation));
    if (!is_send)
        operation->route = (struct route){NULL, pattern_from(operation->comm, PLANE_P2P, rank, tag)};
    operation->route.envelope.context += PLANE_COLLECTIVE;
    return MPI_SUCCESS;
}

static int cut_into_partitions(struct partitioned *partitioned, size_t size)
{
    size_t count = (size_t)partitioned->partitions;

    partitioned->states = calloc(count + 1, 1);
    if (!partitioned->states)
        return ERROR_NO_MEMORY();
    if (count == 0)
        return MPI_SUCCESS;
    partitioned->greeting = (struct greeting){.partitions = count, .partition_size = size / count};
    return take_tags(partitioned);
}

static int initialize(const void *buffer, int partitions, MPI_Count count, MPI_Datatype datatype, int rank, int tag,
                      MPI_Comm comm, MPI_Info info, bool is_send, MPI_Request *handle)
{
    struct operation operation;
    struct request *request;
    const struct info *hints;

    TRY(check_whole(buffer, partitions, count, datatype, rank, tag, comm, is_send, &operation));
    TRY(info_find(info, "info", &hints));

    struct partitioned *partitioned = calloc(1, sizeof *partitioned);
    if (!partitioned)
        return ERROR_NO_MEMORY();
    list_init(&partitioned->tags);
    partitioned->is_send = is_send;
    partitioned->partitions = partitions;
    int error = is_send ? cut_into_partitions(partitioned, operation.cursor.size) : MPI_SUCCESS;
    if (error == MPI_SUCCESS)
        error = operation_request(&operation, &partitioned_class, handle, &request);
    if (error != MPI_SUCCESS) {
        discard(partitioned);
        return error;
    }
    request->state = REQUEST_INACTIVE;
    request->data = partitioned;
    partitioned->request = request;
    greet(partitioned);
    return MPI_SUCCESS;
}

static int find(MPI_Request handle, bool is_send, struct partitioned **partitioned)
{
    struct request *request;

    TRY(request_find(handle, "request", &request));
    *partitioned = request->data;
    if (request->class == &partitioned_class && (*partitioned)->is_send == is_send)
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_REQUEST, "request is from %s, not from %s", call_name(request->call),
                 is_send ? "MPI_Psend_init" : "MPI_Precv_init");
}

static int check_partition(const struct partitioned *partitioned, int partition)
{
    if (partition >= 0 && partition < partitioned->partitions)
        return MPI_SUCCESS;
    return ERROR(MPI_ERR_ARG, "partition is %d, but the request has %d", partition, partitioned->partitions);
}

/* Marks `count` partitions ready: those of the list, or without one those from `first` on. */
static int mark_ready(MPI_Request handle, const int list[], int first, int64_t count)
{
    struct partitioned *partitioned;

    TRY(find(handle, true, &partitioned));
    if (partitioned->request->state == REQUEST_INACTIVE)
        return ERROR(MPI_ERR_REQUEST, "request is not active; call MPI_Start first");
    for (int i = 0; i < count; i++)
        TRY(check_partition(partitioned, list ? list[i] : first + i));
    for (int i = 0; i < count; i++) {
        int partition = list ? list[i] : first + i;

        if (partitioned->states[partition] != PART_IDLE)
            return ERROR(MPI_ERR_ARG, "partition %d is ready already", partition);
        start_part(partitioned, (uint64_t)partition);
    }
    return MPI_SUCCESS;
}

static int mark_range(int low, int high, MPI_Request handle)
{
    if (low > high)
        return ERROR(MPI_ERR_ARG, "partition_low is %d, which is above partition_high, %d", low, high);
    return mark_ready(handle, NULL, low, (int64_t)high - low + 1);
}

static int mark_list(int length, const int list[], MPI_Request handle)
{
    TRY(check_count(length, "length"));
    if (length > 0)
        TRY(check_pointer(list, "array_of_partitions"));
    return mark_ready(handle, list, 0, length);
}

/* Whether all the send partitions that overlap one of the receiver's have arrived. */
static bool has_arrived(const struct partitioned *partitioned, int partition)
{
    const struct greeting *cut = &partitioned->greeting;
    size_t size = partitioned->request->cursor.size / (size_t)partitioned->partitions, start = size * (size_t)partition;

    if (partitioned->request->state != REQUEST_ACTIVE)
        return true;
    if (!knows_cut(partitioned) || !cut->partition_size)
        return false;
    for (uint64_t i = start / cut->partition_size; i < cut->partitions && i * cut->partition_size < start + size; i++)
        if (partitioned->states[i] != PART_FINISHED)
            return false;
    return true;
}

static int test_arrived(MPI_Request handle, int partition, int *flag)
{
    struct partitioned *partitioned;

    TRY(check_pointer(flag, "flag"));
    *flag = true;
    if (handle == MPI_REQUEST_NULL)
        return MPI_SUCCESS;
    TRY(find(handle, false, &partitioned));
    TRY(check_partition(partitioned, partition));
    if (!has_arrived(partitioned, partition))
        progress_test();
    *flag = has_arrived(partitioned, partition);
    /* A part that was lost has ended too, but without its data. */
    return partitioned->request->state == REQUEST_INACTIVE ? MPI_SUCCESS : partitioned->request->error;
}

/* Every error of a call on a request goes to that request's handler. */
static int blame(MPI_Request handle, int error)
{
    struct request *request = error == MPI_SUCCESS ? NULL : request_lookup(handle);

    return request ? request_blame(request, error) : error;
}

#include "api/p2p/partitioned.inc"
