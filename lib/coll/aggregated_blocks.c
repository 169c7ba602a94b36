#include "lib/coll/aggregated_blocks.h"

enum {
    FOLLOWS = UINT16_MAX, /* in place of the length of a large block */
    DIRECT_CALLS = 128,   /* blocking calls of Alltoallv, after one in which forwarding did not pay */
};

/* A spoiled schedule's steps touch neither aggregated blocks nor bundles, since their memory may be what it lacks. */
struct aggregated_blocks {
    int first, count;
    uint32_t busiest; /* the most small blocks that this rank, or one that it has heard of, sends or receives */
    bool is_needless; /* so few that forwarding does not pay */
    bool is_bypassed; /* that was known when this run began, so every block goes directly */
    uint16_t *lengths;
    char (*contents)[FORWARDED_BLOCK];
};

/* The aggregated blocks in one message: those from `first` to `end`, or with a `bit` those whose distance has it. The
 * block that goes d ranks in all is always d places before the rank that holds it, and so ends in the place of its
 * sender. */
struct selection {
    int first, end;
    int bit, position;
};

/* The message is a uint32_t, one more than `busiest`, and then each block's length and contents. */
struct bundle {
    struct aggregated_blocks *aggregated;
    struct selection selection;
    size_t capacity;
    char bytes[];
};

static void clear(struct schedule *schedule, const struct late_step *step)
{
    struct aggregated_blocks *aggregated = step->argument;

    if (schedule->is_spoiled)
        return;
    aggregated->is_bypassed = aggregated->is_needless;
    memset(aggregated->lengths, 0, (size_t)aggregated->count * sizeof *aggregated->lengths);
}

struct aggregated_blocks *aggregated_new(struct schedule *schedule, int first, int end)
{
    static struct aggregated_blocks none;
    size_t count = (size_t)(end - first);
    struct aggregated_blocks *aggregated =
        schedule_memory(schedule, sizeof *aggregated + count * (sizeof(uint16_t) + FORWARDED_BLOCK));

    if (!aggregated)
        return &none;
    *aggregated = (struct aggregated_blocks){.first = first, .count = end - first, .lengths = (void *)(aggregated + 1)};
    aggregated->contents = (void *)(aggregated->lengths + count);
    schedule_later(schedule, clear, aggregated, 0, NO_DATA);
    return aggregated;
}

static void put(struct schedule *schedule, const struct late_step *step)
{
    struct aggregated_blocks *aggregated = step->argument;
    struct cursor block = step->data;
    int index = step->rank - aggregated->first;

    if (schedule->is_spoiled || aggregated->is_bypassed)
        return;
    if (length_of(block) > FORWARDED_BLOCK) {
        aggregated->lengths[index] = FOLLOWS;
        return;
    }
    aggregated->lengths[index] = (uint16_t)length_of(block);
    cursor_pack(&block, aggregated->contents[index], length_of(block));
}

void aggregated_put(struct schedule *schedule, struct aggregated_blocks *aggregated, int rank, struct cursor block)
{
    if (length_of(block) > 0)
        schedule_later(schedule, put, aggregated, rank, block);
}

static struct bundle *bundle_new(struct schedule *schedule, struct aggregated_blocks *aggregated,
                                 struct selection selection)
{
    size_t count = (size_t)(selection.end - selection.first) / (selection.bit ? 2 : 1);
    size_t capacity = sizeof(uint32_t) + count * (sizeof(uint16_t) + FORWARDED_BLOCK);
    struct bundle *bundle = schedule_memory(schedule, sizeof *bundle + capacity);

    if (bundle)
        *bundle = (struct bundle){aggregated, selection, capacity};
    return bundle;
}

static char *copy_field(char *packed, void *field, size_t size, bool packs)
{
    memcpy(packs ? packed : field, packs ? field : packed, size);
    return packed + size;
}

/* Copies the selected blocks into or out of the message, and returns its size. */
static size_t copy_aggregated(struct bundle *bundle, bool packs)
{
    struct aggregated_blocks *aggregated = bundle->aggregated;
    struct selection selection = bundle->selection;
    char *next = bundle->bytes + sizeof(uint32_t);

    for (int number = selection.first; number < selection.end; number++) {
        if (selection.bit && !(number & selection.bit))
            continue;
        int index = selection.bit ? rank_before(selection.position, number, selection.end) : number - aggregated->first;

        next = copy_field(next, &aggregated->lengths[index], sizeof(uint16_t), packs);
        if (aggregated->lengths[index] > FORWARDED_BLOCK)
            aggregated->lengths[index] = FOLLOWS;
        else if (aggregated->lengths[index] > 0)
            next = copy_field(next, aggregated->contents[index], aggregated->lengths[index], packs);
    }
    return (size_t)(next - bundle->bytes);
}

static void send_bundle(struct schedule *schedule, const struct late_step *step)
{
    struct bundle *bundle = step->argument;

    if (schedule->is_spoiled) {
        schedule_send(schedule, step->rank, NO_DATA);
    } else if (!bundle->aggregated->is_bypassed) {
        memcpy(bundle->bytes, &(uint32_t){bundle->aggregated->busiest + 1}, sizeof(uint32_t));
        schedule_send(schedule, step->rank, cursor_of_bytes(bundle->bytes, copy_aggregated(bundle, true)));
    }
}

static void receive_bundle(struct schedule *schedule, const struct late_step *step)
{
    struct bundle *bundle = step->argument;

    if (schedule->is_spoiled) {
        schedule_receive(schedule, step->rank, NO_DATA);
    } else if (!bundle->aggregated->is_bypassed) {
        memset(bundle->bytes, 0, sizeof(uint32_t));
        schedule_receive_at_most(schedule, step->rank, cursor_of_bytes(bundle->bytes, bundle->capacity));
    }
}

static void open_bundle(struct schedule *schedule, const struct late_step *step)
{
    struct bundle *bundle = step->argument;
    uint32_t mark;

    if (schedule->is_spoiled || bundle->aggregated->is_bypassed)
        return;
    memcpy(&mark, bundle->bytes, sizeof mark);
    if (mark == 0) {
        schedule_fail(schedule, error_format_in(schedule_call_name(schedule), MPI_ERR_OTHER,
                                                "the call has failed on another rank, which had blocks to pass on"));
        return;
    }
    bundle->aggregated->busiest = MAX(bundle->aggregated->busiest, mark - 1);
    copy_aggregated(bundle, false);
}

static struct bundle *add_transfer(struct schedule *schedule, late_function *transfer,
                                   struct aggregated_blocks *aggregated, int rank, struct selection selection)
{
    struct bundle *bundle = bundle_new(schedule, aggregated, selection);

    schedule_later(schedule, transfer, bundle, rank, NO_DATA);
    return bundle;
}

static struct selection selection_of(struct subtree subtree)
{
    return (struct selection){.first = subtree.first, .end = subtree.end};
}

void aggregated_gather(struct schedule *schedule, struct aggregated_blocks *aggregated, const struct tree *tree)
{
    struct bundle *incoming[COUNT_OF(tree->children)];

    for (int child = 0; child < tree->child_count; child++)
        incoming[child] = add_transfer(schedule, receive_bundle, aggregated, tree->children[child].root,
                                       selection_of(tree->children[child]));
    schedule_wait(schedule);
    for (int child = 0; child < tree->child_count; child++)
        schedule_later(schedule, open_bundle, incoming[child], 0, NO_DATA);
    if (tree->parent >= 0)
        add_transfer(schedule, send_bundle, aggregated, tree->parent, selection_of(tree->own));
    schedule_wait(schedule);
}

void aggregated_scatter(struct schedule *schedule, struct aggregated_blocks *aggregated, const struct tree *tree)
{
    if (tree->parent >= 0) {
        struct bundle *incoming =
            add_transfer(schedule, receive_bundle, aggregated, tree->parent, selection_of(tree->own));

        schedule_wait(schedule);
        schedule_later(schedule, open_bundle, incoming, 0, NO_DATA);
    }
    for (const struct subtree *child = tree->children; child < tree->children + tree->child_count; child++)
        add_transfer(schedule, send_bundle, aggregated, child->root, selection_of(*child));
    schedule_wait(schedule);
}

void aggregated_bcast(struct schedule *schedule, struct aggregated_blocks *aggregated, const struct tree *tree)
{
    struct tree widened = *tree;

    widened.own = (struct subtree){tree->own.root, 0, schedule->origin->remote_size};
    for (int child = 0; child < tree->child_count; child++)
        widened.children[child] = (struct subtree){tree->children[child].root, 0, widened.own.end};
    aggregated_scatter(schedule, aggregated, &widened);
}

void aggregated_swap(struct schedule *schedule, struct aggregated_blocks *ours, struct aggregated_blocks *theirs)
{
    add_transfer(schedule, send_bundle, ours, 0, (struct selection){.end = schedule->comm->size});
    aggregated_scatter(schedule, theirs, &(struct tree){.parent = 0, .own.end = schedule->comm->remote_size});
}

/* An intercommunicator's two groups form one ring. Each numbers the other first, which gives both the same order. */
static struct bundle *add_ring_transfer(struct schedule *schedule, late_function *transfer,
                                        struct aggregated_blocks *aggregated, int position, struct selection selection)
{
    int remote_size = schedule->comm->remote_size;

    if (position < remote_size)
        return add_transfer(schedule, transfer, aggregated, position, selection);
    schedule_enter_group(schedule);
    struct bundle *bundle = add_transfer(schedule, transfer, aggregated, position - remote_size, selection);

    schedule_leave_group(schedule);
    return bundle;
}

/* By now every rank has heard of every other, so all judge alike. A persistent call has the same sizes each time. Only
 * blocking calls share a verdict through the communicator, since ranks may order the others differently among them. */
static void judge(struct schedule *schedule, const struct late_step *step)
{
    struct aggregated_blocks *aggregated = step->argument;

    if (schedule->is_spoiled || aggregated->busiest > BATCH)
        return;
    if (schedule->form == FORM_BLOCKING)
        schedule->origin->direct_exchanges = DIRECT_CALLS;
    aggregated->is_needless = true;
}

static uint32_t count_small(const struct blocks *blocks, int count)
{
    uint32_t small = 0;

    for (int rank = 0; rank < count; rank++)
        small += length_of(blocks_at(blocks, rank)) > 0 && length_of(blocks_at(blocks, rank)) <= FORWARDED_BLOCK;
    return small;
}

/* Bruck's algorithm: a block goes 2^k ranks in round k if its distance has that bit. */
struct aggregated_blocks *aggregated_exchange(struct schedule *schedule, const struct blocks *send,
                                              const struct blocks *receive)
{
    struct comm *comm = schedule->comm;
    int own_first = comm_is_inter(comm) ? comm->remote_size : 0;
    int position = own_first + comm->rank, ring = own_first + comm->size;

    if (send->list && schedule->form == FORM_BLOCKING && comm->direct_exchanges > 0) {
        comm->direct_exchanges--;
        return NULL;
    }
    struct aggregated_blocks *aggregated = aggregated_new(schedule, 0, ring);

    aggregated->busiest = MAX(count_small(send, comm->remote_size), count_small(receive, comm->remote_size));
    for (int target = 0; target < comm->remote_size; target++)
        if (target != position)
            aggregated_put(schedule, aggregated, rank_before(position, rank_before(target, position, ring), ring),
                           blocks_at(send, target));
    for (int bit = 1; bit < ring; bit = doubled(bit, ring)) {
        struct selection moving = {0, ring, bit, position};

        add_ring_transfer(schedule, send_bundle, aggregated, rank_after(position, bit, ring), moving);
        struct bundle *incoming =
            add_ring_transfer(schedule, receive_bundle, aggregated, rank_before(position, bit, ring), moving);

        schedule_wait(schedule);
        schedule_later(schedule, open_bundle, incoming, 0, NO_DATA);
    }
    if (send->list)
        schedule_later(schedule, judge, aggregated, 0, NO_DATA);
    return aggregated;
}

static void send_if_bypassed(struct schedule *schedule, const struct late_step *step)
{
    if (((const struct aggregated_blocks *)step->argument)->is_bypassed)
        schedule_send(schedule, step->rank, step->data);
}

void aggregated_follow(struct schedule *schedule, struct aggregated_blocks *aggregated, int target, size_t block_size,
                       struct cursor data)
{
    if (!aggregated || block_size > FORWARDED_BLOCK)
        schedule_send(schedule, target, data);
    else if (schedule->form == FORM_PERSISTENT)
        schedule_later(schedule, send_if_bypassed, aggregated, target, data);
}

static void take(struct schedule *schedule, const struct late_step *step)
{
    const struct aggregated_blocks *aggregated = step->argument;
    int index = step->place - aggregated->first;

    if (aggregated->is_bypassed ||
        (schedule->is_spoiled ? length_of(step->data) > FORWARDED_BLOCK : aggregated->lengths[index] == FOLLOWS))
        schedule_receive(schedule, step->rank, step->data);
    else if (!schedule->is_spoiled)
        schedule_deliver(schedule, step->rank, cursor_of_bytes(aggregated->contents[index], aggregated->lengths[index]),
                         step->data);
}

void aggregated_take(struct schedule *schedule, struct aggregated_blocks *aggregated, int place, int source,
                     struct cursor data)
{
    if (aggregated)
        schedule_add_late(schedule, &(struct late_step){take, aggregated, data, source, place});
    else
        schedule_receive(schedule, source, data);
}
