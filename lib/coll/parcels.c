#include "lib/coll/parcels.h"

enum {
    FOLLOWS = UINT16_MAX, /* in place of the length of a large block */
    DIRECT_CALLS = 128,   /* blocking calls of Alltoallv, after one in which forwarding did not pay */
};

/* A spoiled schedule's steps touch neither parcels nor bundles, since their memory may be what it lacks. */
struct parcels {
    int first, count;
    uint32_t busiest; /* the most small blocks that this rank, or one that it has heard of, sends or receives */
    bool is_needless; /* so few that forwarding does not pay */
    bool is_bypassed; /* that was known when this run began, so every block goes directly */
    uint16_t *lengths;
    char (*contents)[FORWARDED_BLOCK];
};

/* The parcels in one message: those from `first` to `end`, or with a `bit` those whose distance has it. The parcel
 * that goes d ranks in all is always d places before the rank that holds it, and so ends in the place of its sender. */
struct selection {
    int first, end;
    int bit, position;
};

/* The message is a uint32_t, one more than `busiest`, and then each parcel's length and contents. */
struct bundle {
    struct parcels *parcels;
    struct selection selection;
    size_t capacity;
    char bytes[];
};

static void clear(struct schedule *schedule, const struct late_step *step)
{
    struct parcels *parcels = step->argument;

    if (schedule->is_spoiled)
        return;
    parcels->is_bypassed = parcels->is_needless;
    memset(parcels->lengths, 0, (size_t)parcels->count * sizeof *parcels->lengths);
}

struct parcels *parcels_new(struct schedule *schedule, int first, int end)
{
    static struct parcels none;
    size_t count = (size_t)(end - first);
    struct parcels *parcels = schedule_memory(schedule, sizeof *parcels + count * (sizeof(uint16_t) + FORWARDED_BLOCK));

    if (!parcels)
        return &none;
    *parcels = (struct parcels){.first = first, .count = end - first, .lengths = (void *)(parcels + 1)};
    parcels->contents = (void *)(parcels->lengths + count);
    schedule_later(schedule, clear, parcels, 0, NO_DATA);
    return parcels;
}

static void put(struct schedule *schedule, const struct late_step *step)
{
    struct parcels *parcels = step->argument;
    struct cursor block = step->data;
    int index = step->rank - parcels->first;

    if (schedule->is_spoiled || parcels->is_bypassed)
        return;
    if (length_of(block) > FORWARDED_BLOCK) {
        parcels->lengths[index] = FOLLOWS;
        return;
    }
    parcels->lengths[index] = (uint16_t)length_of(block);
    cursor_pack(&block, parcels->contents[index], length_of(block));
}

void parcel_put(struct schedule *schedule, struct parcels *parcels, int rank, struct cursor block)
{
    if (length_of(block) > 0)
        schedule_later(schedule, put, parcels, rank, block);
}

static struct bundle *bundle_new(struct schedule *schedule, struct parcels *parcels, struct selection selection)
{
    size_t count = (size_t)(selection.end - selection.first) / (selection.bit ? 2 : 1);
    size_t capacity = sizeof(uint32_t) + count * (sizeof(uint16_t) + FORWARDED_BLOCK);
    struct bundle *bundle = schedule_memory(schedule, sizeof *bundle + capacity);

    if (bundle)
        *bundle = (struct bundle){parcels, selection, capacity};
    return bundle;
}

static char *copy_field(char *packed, void *field, size_t size, bool packs)
{
    memcpy(packs ? packed : field, packs ? field : packed, size);
    return packed + size;
}

/* Copies the selected parcels into or out of the message, and returns its size. */
static size_t copy_parcels(struct bundle *bundle, bool packs)
{
    struct parcels *parcels = bundle->parcels;
    struct selection selection = bundle->selection;
    char *next = bundle->bytes + sizeof(uint32_t);

    for (int number = selection.first; number < selection.end; number++) {
        if (selection.bit && !(number & selection.bit))
            continue;
        int index = selection.bit ? rank_before(selection.position, number, selection.end) : number - parcels->first;

        next = copy_field(next, &parcels->lengths[index], sizeof(uint16_t), packs);
        if (parcels->lengths[index] > FORWARDED_BLOCK)
            parcels->lengths[index] = FOLLOWS;
        else if (parcels->lengths[index] > 0)
            next = copy_field(next, parcels->contents[index], parcels->lengths[index], packs);
    }
    return (size_t)(next - bundle->bytes);
}

static void send_bundle(struct schedule *schedule, const struct late_step *step)
{
    struct bundle *bundle = step->argument;

    if (schedule->is_spoiled) {
        schedule_send(schedule, step->rank, NO_DATA);
    } else if (!bundle->parcels->is_bypassed) {
        memcpy(bundle->bytes, &(uint32_t){bundle->parcels->busiest + 1}, sizeof(uint32_t));
        schedule_send(schedule, step->rank, cursor_of_bytes(bundle->bytes, copy_parcels(bundle, true)));
    }
}

static void receive_bundle(struct schedule *schedule, const struct late_step *step)
{
    struct bundle *bundle = step->argument;

    if (schedule->is_spoiled) {
        schedule_receive(schedule, step->rank, NO_DATA);
    } else if (!bundle->parcels->is_bypassed) {
        memset(bundle->bytes, 0, sizeof(uint32_t));
        schedule_receive_at_most(schedule, step->rank, cursor_of_bytes(bundle->bytes, bundle->capacity));
    }
}

static void open_bundle(struct schedule *schedule, const struct late_step *step)
{
    struct bundle *bundle = step->argument;
    uint32_t mark;

    if (schedule->is_spoiled || bundle->parcels->is_bypassed)
        return;
    memcpy(&mark, bundle->bytes, sizeof mark);
    if (mark == 0) {
        schedule_fail(schedule, error_format_in(schedule_call_name(schedule), MPI_ERR_OTHER,
                                                "the call has failed on another rank, which had blocks to pass on"));
        return;
    }
    bundle->parcels->busiest = MAX(bundle->parcels->busiest, mark - 1);
    copy_parcels(bundle, false);
}

static struct bundle *add_transfer(struct schedule *schedule, late_function *transfer, struct parcels *parcels,
                                   int rank, struct selection selection)
{
    struct bundle *bundle = bundle_new(schedule, parcels, selection);

    schedule_later(schedule, transfer, bundle, rank, NO_DATA);
    return bundle;
}

static struct selection selection_of(struct subtree subtree)
{
    return (struct selection){.first = subtree.first, .end = subtree.end};
}

void parcels_gather(struct schedule *schedule, struct parcels *parcels, const struct tree *tree)
{
    struct bundle *incoming[COUNT_OF(tree->children)];

    for (int child = 0; child < tree->child_count; child++)
        incoming[child] = add_transfer(schedule, receive_bundle, parcels, tree->children[child].root,
                                       selection_of(tree->children[child]));
    schedule_wait(schedule);
    for (int child = 0; child < tree->child_count; child++)
        schedule_later(schedule, open_bundle, incoming[child], 0, NO_DATA);
    if (tree->parent >= 0)
        add_transfer(schedule, send_bundle, parcels, tree->parent, selection_of(tree->own));
    schedule_wait(schedule);
}

void parcels_scatter(struct schedule *schedule, struct parcels *parcels, const struct tree *tree)
{
    if (tree->parent >= 0) {
        struct bundle *incoming =
            add_transfer(schedule, receive_bundle, parcels, tree->parent, selection_of(tree->own));

        schedule_wait(schedule);
        schedule_later(schedule, open_bundle, incoming, 0, NO_DATA);
    }
    for (const struct subtree *child = tree->children; child < tree->children + tree->child_count; child++)
        add_transfer(schedule, send_bundle, parcels, child->root, selection_of(*child));
    schedule_wait(schedule);
}

void parcels_bcast(struct schedule *schedule, struct parcels *parcels, const struct tree *tree)
{
    struct tree widened = *tree;

    widened.own = (struct subtree){tree->own.root, 0, schedule->origin->remote_size};
    for (int child = 0; child < tree->child_count; child++)
        widened.children[child] = (struct subtree){tree->children[child].root, 0, widened.own.end};
    parcels_scatter(schedule, parcels, &widened);
}

void parcels_swap(struct schedule *schedule, struct parcels *ours, struct parcels *theirs)
{
    add_transfer(schedule, send_bundle, ours, 0, (struct selection){.end = schedule->comm->size});
    parcels_scatter(schedule, theirs, &(struct tree){.parent = 0, .own.end = schedule->comm->remote_size});
}

/* An intercommunicator's two groups form one ring. Each numbers the other first, which gives both the same order. */
static struct bundle *add_ring_transfer(struct schedule *schedule, late_function *transfer, struct parcels *parcels,
                                        int position, struct selection selection)
{
    int remote_size = schedule->comm->remote_size;

    if (position < remote_size)
        return add_transfer(schedule, transfer, parcels, position, selection);
    schedule_enter_group(schedule);
    struct bundle *bundle = add_transfer(schedule, transfer, parcels, position - remote_size, selection);

    schedule_leave_group(schedule);
    return bundle;
}

/* By now every rank has heard of every other, so all judge alike. A persistent call has the same sizes each time. Only
 * blocking calls share a verdict through the communicator, since ranks may order the others differently among them. */
static void judge(struct schedule *schedule, const struct late_step *step)
{
    struct parcels *parcels = step->argument;

    if (schedule->is_spoiled || parcels->busiest > BATCH)
        return;
    if (schedule->form == FORM_BLOCKING)
        schedule->origin->direct_exchanges = DIRECT_CALLS;
    parcels->is_needless = true;
}

static uint32_t count_small(const struct blocks *blocks, int count)
{
    uint32_t small = 0;

    for (int rank = 0; rank < count; rank++)
        small += length_of(blocks_at(blocks, rank)) > 0 && length_of(blocks_at(blocks, rank)) <= FORWARDED_BLOCK;
    return small;
}

/* Bruck's algorithm: a parcel goes 2^k ranks in round k if its distance has that bit. */
struct parcels *parcels_exchange(struct schedule *schedule, const struct blocks *send, const struct blocks *receive)
{
    struct comm *comm = schedule->comm;
    int own_first = comm_is_inter(comm) ? comm->remote_size : 0;
    int position = own_first + comm->rank, ring = own_first + comm->size;

    if (send->list && schedule->form == FORM_BLOCKING && comm->direct_exchanges > 0) {
        comm->direct_exchanges--;
        return NULL;
    }
    struct parcels *parcels = parcels_new(schedule, 0, ring);

    parcels->busiest = MAX(count_small(send, comm->remote_size), count_small(receive, comm->remote_size));
    for (int target = 0; target < comm->remote_size; target++)
        if (target != position)
            parcel_put(schedule, parcels, rank_before(position, rank_before(target, position, ring), ring),
                       blocks_at(send, target));
    for (int bit = 1; bit < ring; bit = doubled(bit, ring)) {
        struct selection moving = {0, ring, bit, position};

        add_ring_transfer(schedule, send_bundle, parcels, rank_after(position, bit, ring), moving);
        struct bundle *incoming =
            add_ring_transfer(schedule, receive_bundle, parcels, rank_before(position, bit, ring), moving);

        schedule_wait(schedule);
        schedule_later(schedule, open_bundle, incoming, 0, NO_DATA);
    }
    if (send->list)
        schedule_later(schedule, judge, parcels, 0, NO_DATA);
    return parcels;
}

static void send_if_bypassed(struct schedule *schedule, const struct late_step *step)
{
    if (((const struct parcels *)step->argument)->is_bypassed)
        schedule_send(schedule, step->rank, step->data);
}

void parcel_follow(struct schedule *schedule, struct parcels *parcels, int target, size_t block_size,
                   struct cursor data)
{
    if (!parcels || block_size > FORWARDED_BLOCK)
        schedule_send(schedule, target, data);
    else if (schedule->form == FORM_PERSISTENT)
        schedule_later(schedule, send_if_bypassed, parcels, target, data);
}

static void take(struct schedule *schedule, const struct late_step *step)
{
    const struct parcels *parcels = step->argument;
    int index = step->place - parcels->first;

    if (parcels->is_bypassed ||
        (schedule->is_spoiled ? length_of(step->data) > FORWARDED_BLOCK : parcels->lengths[index] == FOLLOWS))
        schedule_receive(schedule, step->rank, step->data);
    else if (!schedule->is_spoiled)
        schedule_deliver(schedule, step->rank, cursor_of_bytes(parcels->contents[index], parcels->lengths[index]),
                         step->data);
}

void parcel_take(struct schedule *schedule, struct parcels *parcels, int place, int source, struct cursor data)
{
    if (parcels)
        schedule_add_late(schedule, &(struct late_step){take, parcels, data, source, place});
    else
        schedule_receive(schedule, source, data);
}
