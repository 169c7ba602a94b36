/* The file is cut into aligned blocks, which the aggregators own in turn, and a round is one block for each of them. In
 * a round, a rank sends every aggregator whose block its reach meets a summary, and then its pieces there and any data.
 * An aggregator takes those in batches of about a block, so its memory is bounded however much the ranks overlap.
 *
 * One round's messages travel while the disk works on another. After an error a rank touches no more data, but sends
 * and takes all its messages. */
#include "lib/io/exchange.h"

#include "lib/coll/coll.h"
#include "lib/io/independent.h"
#include "lib/io/pieces.h"
#include "lib/p2p/p2p.h"

#include <limits.h>
#include <stdlib.h>

enum {
    /* From this size on, a piece costs less to copy once more than to give a system call of its own... */
    LOCAL_LARGE_PIECE = 32 << 10,
    /* ...and between nodes, it shares few of the file system's locks with other pieces. */
    CLUSTER_LARGE_PIECE = 1 << 20,
    /* If the data is less than one part in so many of its range, the ranks look for rounds to skip. */
    SPARSE_RATIO = 8
};

enum { TAG_REQUEST, TAG_REPLY };

/* What a rank tells all others about its portion. */
struct reach {
    uint64_t low, high; /* equal if it has nothing */
    uint64_t size;
    MPI_Offset file_size; /* as an aggregator sees it, for a read */
    int rank, is_ordered;
};

/* What one rank has in one block. */
struct part {
    struct summary {
        uint32_t series_count, size, low, high;
    } summary;
    int rank;           /* the other one */
    size_t start;       /* of its series: their index in the rank's list, or their offset in the aggregator's stage */
    struct cursor data; /* in the rank's memory */
};

struct room {
    char *bytes;
    size_t size;
};

struct exchange_memory {
    struct reach *reaches;                /* by their low ends */
    struct part *own_parts, *block_parts; /* with room for every rank; pages that are never used cost nothing */
    struct series_list series;            /* of `own_parts` */
    struct room block, coverage, stage;
};

/* Sends or receives under way. */
struct messages {
    struct exchange *exchange;
    size_t count;
};

/* What is used of an aggregator's block. */
struct block {
    uint64_t origin;
    size_t low, high;
};

struct exchange {
    struct file *file;
    struct exchange_memory *memory;
    enum file_direction direction;
    int error;
    struct portion rest;
    struct reach own;
    uint64_t block_size, round_size;
    uint64_t round, end; /* the offsets at which this round starts, and the last data ends */
    bool is_sparse;
    struct messages requests_out, requests_in, replies_out, replies_in;
    int own_count;

    /* As an aggregator. */
    struct block block;
    int block_count, batch_start, batch_end; /* of `block_parts` */
    struct cursor own_data;                  /* which needs no message */
};

/* ---- Memory ---- */

int exchange_prepare(struct file *file)
{
    size_t ranks = (size_t)file->comm->size;

    TRY(aggregators_choose(&file->aggregators, file->comm, file->hints.aggregator_count));
    if (file->exchange_memory)
        return MPI_SUCCESS;

    struct exchange_memory *memory = malloc(sizeof *memory + ranks * (sizeof(struct reach) + 2 * sizeof(struct part)));
    if (!memory)
        return ERROR_NO_MEMORY();

    struct part *parts = (struct part *)(memory + 1);
    *memory = (struct exchange_memory){(struct reach *)(parts + 2 * ranks), parts, parts + ranks, .series = {0}};
    file->exchange_memory = memory;
    return MPI_SUCCESS;
}

void exchange_forget(struct file *file)
{
    struct exchange_memory *memory = file->exchange_memory;

    if (!memory)
        return;
    free(memory->series.items);
    free(memory->block.bytes);
    free(memory->coverage.bytes);
    free(memory->stage.bytes);
    free(memory);
    file->exchange_memory = NULL;
}

static void note(struct exchange *exchange, int error)
{
    if (exchange->error == MPI_SUCCESS)
        exchange->error = error;
}

/* What it held is lost if it has to grow, and it is then all zeros. */
static void reserve(struct exchange *exchange, struct room *room, size_t size)
{
    if (size <= room->size)
        return;
    free(room->bytes);
    room->bytes = calloc(1, size);
    room->size = room->bytes ? size : 0;
    if (!room->bytes)
        note(exchange, ERROR_NO_MEMORY());
}

/* ---- Messages ---- */

static void end_message(struct request *request)
{
    struct messages *messages = request->owner;

    note(messages->exchange, request->error);
    request_free(request);
    messages->count--;
}

static struct request *begin_message(struct messages *messages)
{
    struct request *request = request_new_internal();

    if (!request)
        coll_out_of_memory(call_name(current_call));
    request->on_complete = end_message;
    request->owner = messages;
    messages->count++;
    return request;
}

static void send_to(struct messages *messages, int rank, int tag, struct cursor data)
{
    struct route route = route_to(messages->exchange->file->comm, PLANE_P2P, rank, tag);

    if (!send_at_once(&route, &data))
        send_start(begin_message(messages), &route, &data, SEND_STANDARD);
}

static void receive_from(struct messages *messages, int rank, int tag, struct cursor data)
{
    receive_start(begin_message(messages), pattern_from(messages->exchange->file->comm, PLANE_P2P, rank, tag), &data);
}

static bool have_ended(void *messages)
{
    return ((const struct messages *)messages)->count == 0;
}

/* All ranks are in the exchange, so this is never a deadlock. */
static void await(struct messages *messages)
{
    progress_wait(have_ended, messages);
}

/* ---- A rank's side ---- */

static bool is_own(const struct exchange *exchange, const struct part *part)
{
    return part->rank == exchange->own.rank;
}

static bool meets_block(const struct exchange *exchange, const struct reach *reach, uint64_t origin)
{
    return reach->low < reach->high && reach->low < origin + exchange->block_size && reach->high > origin;
}

static size_t series_bytes(const struct part *part)
{
    return part->summary.series_count * sizeof(struct series);
}

/* Takes what is left of this rank's data in the block at `origin`. */
static struct part describe_part(struct exchange *exchange, int aggregator, uint64_t origin)
{
    struct series_list *list = &exchange->memory->series;
    size_t size = place_bytes_before(exchange->rest.place, origin + exchange->block_size);
    struct cursor place = cursor_take(&exchange->rest.place, size);
    struct part part = {.rank = aggregator, .start = list->count, .data = cursor_take(&exchange->rest.memory, size)};

    if (size > 0 && exchange->error == MPI_SUCCESS)
        note(exchange, series_describe(list, place, origin));
    if (size > 0 && exchange->error == MPI_SUCCESS)
        part.summary = (struct summary){(uint32_t)(list->count - part.start), (uint32_t)size,
                                        (uint32_t)(place_offset(place, 0) - origin),
                                        (uint32_t)(place_offset(place, size - 1) + 1 - origin)};
    return part;
}

static void send_request(struct exchange *exchange, const struct part *part)
{
    struct messages *messages = &exchange->requests_out;

    send_to(messages, part->rank, TAG_REQUEST, cursor_of_bytes(&part->summary, sizeof part->summary));
    if (part->summary.size == 0)
        return;
    send_to(messages, part->rank, TAG_REQUEST,
            cursor_of_bytes(exchange->memory->series.items + part->start, series_bytes(part)));
    if (is_own(exchange, part))
        exchange->own_data = part->data;
    else if (exchange->direction == FILE_WRITE)
        send_to(messages, part->rank, TAG_REQUEST, part->data);
}

/* Nothing is sent until all is described, since the list of series may move as it grows. */
static void send_requests(struct exchange *exchange)
{
    const struct aggregators *aggregators = &exchange->file->aggregators;
    struct part *parts = exchange->memory->own_parts;

    exchange->own_count = 0;
    exchange->memory->series.count = 0;
    for (int i = 0; i < aggregators->count; i++) {
        uint64_t origin = exchange->round + (uint64_t)i * exchange->block_size;

        if (meets_block(exchange, &exchange->own, origin))
            parts[exchange->own_count++] = describe_part(exchange, aggregators->ranks[i], origin);
    }
    for (int i = 0; i < exchange->own_count; i++)
        send_request(exchange, &parts[i]);
}

static void receive_replies(struct exchange *exchange)
{
    for (int i = 0; i < exchange->own_count; i++) {
        const struct part *part = &exchange->memory->own_parts[i];

        if (part->summary.size > 0 && !is_own(exchange, part))
            receive_from(&exchange->replies_in, part->rank, TAG_REPLY, part->data);
    }
}

/* ---- An aggregator's side ---- */

/* Leaves the parts that are not empty. */
static void receive_summaries(struct exchange *exchange)
{
    const struct file *file = exchange->file;
    struct part *parts = exchange->memory->block_parts;
    struct block *block = &exchange->block;
    int count = 0;

    exchange->block_count = exchange->batch_start = exchange->batch_end = 0;
    *block = (struct block){.low = exchange->block_size};
    if (file->aggregators.own_index < 0)
        return;
    block->origin = exchange->round + (uint64_t)file->aggregators.own_index * exchange->block_size;
    for (int i = 0; i < file->comm->size; i++) {
        if (!meets_block(exchange, &exchange->memory->reaches[i], block->origin))
            continue;

        struct part *part = &parts[count++];
        *part = (struct part){.rank = exchange->memory->reaches[i].rank};
        receive_from(&exchange->requests_in, part->rank, TAG_REQUEST,
                     cursor_of_bytes(&part->summary, sizeof part->summary));
    }
    await(&exchange->requests_in);
    for (const struct part *part = parts; part < parts + count; part++) {
        if (part->summary.size == 0)
            continue;
        block->low = MIN(block->low, part->summary.low);
        block->high = MAX(block->high, part->summary.high);
        parts[exchange->block_count++] = *part;
    }
    if (exchange->block_count > 0)
        reserve(exchange, &exchange->memory->block, exchange->block_size);
}

/* In the stage, a part's data follows its series. After an error these are empty. */
static struct cursor staged(const struct exchange *exchange, size_t start, size_t size)
{
    return exchange->error ? cursor_of_bytes(NULL, 0) : cursor_of_bytes(exchange->memory->stage.bytes + start, size);
}

static struct cursor staged_data(const struct exchange *exchange, const struct part *part)
{
    return staged(exchange, part->start + series_bytes(part), part->summary.size);
}

static bool has_more_batches(const struct exchange *exchange)
{
    return exchange->batch_end < exchange->block_count;
}

/* Starts to receive the next parts. There is room for some more than a block, so that one batch is the rule. */
static void receive_batch(struct exchange *exchange)
{
    struct part *parts = exchange->memory->block_parts;
    size_t size = 0;

    for (exchange->batch_start = exchange->batch_end; has_more_batches(exchange) && size < 2 * exchange->block_size;) {
        struct part *part = &parts[exchange->batch_end++];

        part->start = size;
        size += round_up(series_bytes(part) + part->summary.size, CACHE_LINE);
    }
    if (size > exchange->memory->stage.size)
        reserve(exchange, &exchange->memory->stage, size + size / 4);
    for (int i = exchange->batch_start; i < exchange->batch_end; i++) {
        const struct part *part = &parts[i];

        receive_from(&exchange->requests_in, part->rank, TAG_REQUEST,
                     staged(exchange, part->start, series_bytes(part)));
        if (exchange->direction == FILE_WRITE && !is_own(exchange, part))
            receive_from(&exchange->requests_in, part->rank, TAG_REQUEST, staged_data(exchange, part));
    }
}

/* Copies a part's data to or from the block. The aggregator's own needs the stage only if it is scattered. */
static void copy_part(struct exchange *exchange, const struct part *part)
{
    struct exchange_memory *memory = exchange->memory;
    const struct series *series = (const void *)(memory->stage.bytes + part->start);
    struct cursor *own = is_own(exchange, part) ? &exchange->own_data : NULL;
    char *packed = own && !own->type ? own->base + own->position : staged_data(exchange, part).base;

    if (own && own->type && exchange->direction == FILE_WRITE)
        cursor_pack(own, packed, part->summary.size);
    series_copy(series, part->summary.series_count, exchange->direction, memory->block.bytes, packed);
    if (own && own->type && exchange->direction == FILE_READ)
        cursor_unpack(own, packed, part->summary.size);
    if (exchange->direction == FILE_WRITE)
        coverage_add((uint64_t *)memory->coverage.bytes, series, part->summary.series_count);
}

/* For a block whose first batch is on its way. A read's last replies are left under way. */
static void serve_batches(struct exchange *exchange)
{
    for (;;) {
        await(&exchange->requests_in);
        for (int i = exchange->batch_start; i < exchange->batch_end; i++) {
            const struct part *part = &exchange->memory->block_parts[i];

            if (exchange->error == MPI_SUCCESS)
                copy_part(exchange, part);
            if (exchange->direction == FILE_READ && !is_own(exchange, part))
                send_to(&exchange->replies_out, part->rank, TAG_REPLY, staged_data(exchange, part));
            lock_yield_if_wanted();
        }
        if (!has_more_batches(exchange))
            return;
        await(&exchange->replies_out);
        receive_batch(exchange);
    }
}

/* Writes the next covered runs from `start`, which is in one, and returns where to go on. Small ones are packed first.
 */
static size_t write_runs(struct disk_visit *visit, const struct exchange_memory *memory, struct block block,
                         size_t start)
{
    const uint64_t *coverage = (const uint64_t *)memory->coverage.bytes;
    char *packed = memory->block.bytes + start;
    struct iovec runs[DISK_RUNS];
    size_t count = 0, size = 0;

    while (start < block.high && count < DISK_RUNS) {
        size_t end = coverage_find(coverage, false, start, block.high);

        if (count > 0 && end - start >= LOCAL_LARGE_PIECE)
            break;
        if (count > 0)
            memmove(packed + size, memory->block.bytes + start, end - start);
        runs[count++] = (struct iovec){(void *)(uintptr_t)(block.origin + start), end - start};
        size += end - start;
        start = coverage_find(coverage, true, end, block.high);
    }
    disk_move_runs(visit, packed, runs, count);
    return start;
}

/* Only the bytes that ranks have sent: what lies between may be another writer's. */
static void write_block(struct exchange *exchange, struct block block)
{
    struct exchange_memory *memory = exchange->memory;
    uint64_t *coverage = (uint64_t *)memory->coverage.bytes;

    if (block.low >= block.high || exchange->error != MPI_SUCCESS)
        return;

    struct disk_visit visit = disk_enter(&exchange->file->disk, FILE_WRITE);
    for (size_t start = block.low; start < block.high && !visit.failure;)
        start = write_runs(&visit, memory, block, start);
    coverage_clear(coverage, block.low, block.high);
    note(exchange, disk_leave(&visit));
}

static void read_block(struct exchange *exchange, struct block block)
{
    if (block.low >= block.high || exchange->error != MPI_SUCCESS)
        return;

    struct disk *disk = &exchange->file->disk;
    struct disk_visit visit = disk_enter(disk, FILE_READ);
    size_t size = block.high - block.low;
    size_t got = disk_move(&visit, exchange->memory->block.bytes + block.low, size, block.origin + block.low);

    note(exchange, disk_leave(&visit));
    if (got < size && exchange->error == MPI_SUCCESS)
        note(exchange, ERROR(MPI_ERR_IO, "%s became shorter while it was being read", disk->label));
}

/* ---- The rounds ---- */

/* How many rounds there are until some rank has data again. */
static int rounds_to_next_data(struct exchange *exchange)
{
    int distance = INT_MAX;

    if (cursor_remaining(&exchange->rest.place))
        distance = (int)MIN((place_offset(exchange->rest.place, 0) - exchange->round) / exchange->round_size, INT_MAX);

    int error = coll_allreduce(exchange->file->comm, MPI_IN_PLACE, &distance, 1, MPI_MIN);
    note(exchange, error);
    return error == MPI_SUCCESS ? distance : INT_MAX;
}

/* Returns false after the last. */
static bool go_to_next_round(struct exchange *exchange)
{
    uint64_t rounds_left = (exchange->end - 1 - exchange->round) / exchange->round_size;
    uint64_t distance = exchange->is_sparse && rounds_left > 1 ? (uint64_t)rounds_to_next_data(exchange) : 1;

    if (distance > rounds_left)
        return false;
    exchange->round += distance * exchange->round_size;
    return true;
}

static void begin_write_round(struct exchange *exchange)
{
    send_requests(exchange);
    receive_summaries(exchange);
    if (exchange->block_count > 0)
        reserve(exchange, &exchange->memory->coverage, coverage_words(exchange->block_size) * sizeof(uint64_t));
    receive_batch(exchange);
}

static void write_rounds(struct exchange *exchange)
{
    begin_write_round(exchange);
    for (bool has_next = true; has_next;) {
        struct block block = exchange->block;

        serve_batches(exchange);
        await(&exchange->requests_out);
        has_next = go_to_next_round(exchange);
        if (has_next)
            begin_write_round(exchange);
        write_block(exchange, block);
    }
}

static void read_rounds(struct exchange *exchange)
{
    do {
        send_requests(exchange);
        receive_summaries(exchange);
        read_block(exchange, exchange->block);
        await(&exchange->replies_out);
        await(&exchange->replies_in);
        receive_replies(exchange);
        receive_batch(exchange);
        serve_batches(exchange);
        await(&exchange->requests_out);
    } while (go_to_next_round(exchange));
    await(&exchange->replies_out);
    await(&exchange->replies_in);
}

/* ---- Whether and where ---- */

/* In atomic mode each rank's access must be whole, which the lock sees to. */
bool exchange_may_pay(const struct file *file, enum file_direction direction)
{
    enum exchange_choice choice = hints_exchange(&file->hints, direction);
    size_t large =
        file_spans_nodes(file) ? (size_t)MAX(CLUSTER_LARGE_PIECE, file->hints.striping_unit) : LOCAL_LARGE_PIECE;

    if (file->comm->size == 1 || file->is_atomic || choice == EXCHANGE_NEVER)
        return false;
    return choice == EXCHANGE_ALWAYS || file->view.finest_piece_size < large;
}

static int compare_reaches(const void *first, const void *second)
{
    const struct reach *a = first, *b = second;

    return a->low != b->low ? (a->low > b->low) - (a->low < b->low) : a->rank - b->rank;
}

static int gather_reaches(struct exchange *exchange)
{
    struct file *file = exchange->file;
    struct reach *own = &exchange->own;
    size_t size = cursor_remaining(&exchange->rest.place);

    *own = (struct reach){.size = size, .rank = file->comm->rank, .is_ordered = exchange->rest.is_ordered};
    if (size > 0) {
        own->low = place_offset(exchange->rest.place, 0);
        own->high = place_offset(exchange->rest.place, size - 1) + 1;
    }
    if (exchange->direction == FILE_READ && file->aggregators.own_index >= 0)
        note(exchange, disk_get_size(&file->disk, &own->file_size));
    TRY(coll_allgather(file->comm, own, exchange->memory->reaches, sizeof *own));
    qsort(exchange->memory->reaches, (size_t)file->comm->size, sizeof *own, compare_reaches);
    return MPI_SUCCESS;
}

/* What the reaches come to. */
struct overview {
    uint64_t low, high, size, file_size;
    bool is_ordered, is_interleaved;
};

static struct overview overview_of(const struct reach reaches[], int count)
{
    struct overview all = {.low = UINT64_MAX, .is_ordered = true};

    for (const struct reach *reach = reaches; reach < reaches + count; reach++) {
        all.file_size = MAX(all.file_size, (uint64_t)MAX(reach->file_size, 0));
        if (reach->size == 0)
            continue;
        all.is_ordered &= reach->is_ordered != 0;
        all.is_interleaved |= reach->low < all.high;
        all.low = MIN(all.low, reach->low);
        all.high = MAX(all.high, reach->high);
        all.size += reach->size;
    }
    return all;
}

/* A read ends with the file, whose size all ranks now know. */
static void end_at(struct exchange *exchange, uint64_t end)
{
    struct cursor *place = &exchange->rest.place;

    exchange->end = end;
    place->size = place->position + place_bytes_before(*place, end);
}

int exchange_move(struct file *file, enum file_direction direction, struct portion *portion)
{
    struct exchange exchange = {.file = file,
                                .memory = file->exchange_memory,
                                .direction = direction,
                                .rest = *portion,
                                .block_size = hints_block_size(file),
                                .requests_out = {&exchange, 0},
                                .requests_in = {&exchange, 0},
                                .replies_out = {&exchange, 0},
                                .replies_in = {&exchange, 0}};

    TRY(gather_reaches(&exchange));
    struct overview all = overview_of(exchange.memory->reaches, file->comm->size);

    if (!all.is_ordered || (!all.is_interleaved && hints_exchange(&file->hints, direction) != EXCHANGE_ALWAYS))
        return independent_move(&file->disk, direction, portion);
    end_at(&exchange, direction == FILE_READ ? MIN(all.high, all.file_size) : all.high);
    exchange.round_size = exchange.block_size * (uint64_t)file->aggregators.count;
    exchange.round = all.low - all.low % exchange.round_size;
    exchange.is_sparse = all.size < (all.high - all.low) / SPARSE_RATIO;
    if (all.low < exchange.end)
        (direction == FILE_WRITE ? write_rounds : read_rounds)(&exchange);
    portion->place.position = exchange.rest.place.position;
    portion->memory.position = exchange.rest.memory.position;
    if (exchange.error != MPI_SUCCESS)
        exchange_forget(file); /* the coverage may not be clear */
    return exchange.error;
}
