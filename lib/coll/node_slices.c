/* Reductions in which all ranks work at every level. The ranks of a domain share its sum of a piece out in slices. On
 * the way up each sums its slice from where the children's slices lie, and on the way down each child fetches the
 * result once, a slice to a rank. So a line crosses between two domains once in each direction. */
#include "lib/coll/algorithms.h"

enum { STRIP = 4 << 10 };

struct piece {
    struct schedule *schedule;
    const struct hierarchy *hierarchy;
    struct arena *arena;
    struct cursor later_input, later_result; /* the rest of the message */
    struct cursor input, result;
    size_t granule, granules;
    uint64_t step;      /* in which the ranks have written what they hold now */
    struct cursor held; /* by this rank: its slice */
};

/* The slice of a position that is not among `ranks` is empty. */
static size_t slice_start(const struct piece *piece, struct range_of_ranks ranks, int position)
{
    position = MIN(MAX(position, ranks.first), ranks.first + ranks.count);
    return MIN(share_start(ranks, piece->granules, position) * piece->granule, length_of(piece->input));
}

static int holder_at(const struct piece *piece, struct range_of_ranks ranks, size_t offset)
{
    return share_holder(ranks, piece->granules, offset / piece->granule);
}

static struct cursor slice_of(const struct piece *piece, struct range_of_ranks ranks, int position, struct cursor whole)
{
    return slice(whole, slice_start(piece, ranks, position), slice_start(piece, ranks, position + 1));
}

/* The bytes from `start` to `end` of the piece, where `holder` has them: this rank, or another in the arena. */
static struct cursor look_at(const struct piece *piece, struct range_of_ranks ranks, int holder, size_t start,
                             size_t end)
{
    size_t first = slice_start(piece, ranks, holder), size = slice_start(piece, ranks, holder + 1) - first;

    if (holder == piece->hierarchy->position)
        return slice(piece->held, start - first, end - first);
    return arena_read_part(piece->arena, rank_at(piece->hierarchy, holder), piece->step, size, start - first,
                           end - first);
}

/* Fills `target` with the bytes from `start` on, which `ranks` hold. Messages have arrived after the next wait. */
static void fetch(const struct piece *piece, struct range_of_ranks ranks, size_t start, struct cursor target)
{
    for (size_t done = 0, end; done < length_of(target); done = end) {
        int holder = holder_at(piece, ranks, start + done);

        end = MIN(slice_start(piece, ranks, holder + 1) - start, length_of(target));
        if (piece->arena || holder == piece->hierarchy->position)
            schedule_copy(piece->schedule, look_at(piece, ranks, holder, start + done, start + end),
                          slice(target, done, end));
        else
            schedule_receive(piece->schedule, rank_at(piece->hierarchy, holder), slice(target, done, end));
    }
}

/* The same without a copy, if the bytes lie in one place. */
static struct cursor find_operand(const struct piece *piece, struct range_of_ranks ranks, size_t start, size_t end)
{
    int holder = holder_at(piece, ranks, start);

    if (end <= slice_start(piece, ranks, holder + 1) && (piece->arena || holder == piece->hierarchy->position))
        return look_at(piece, ranks, holder, start, end);

    struct cursor copy = schedule_scratch(piece->schedule, end - start);

    fetch(piece, ranks, start, copy);
    return copy;
}

/* Without an arena: what this rank holds as one of `holders` goes to those of `takers` who will fetch it. */
static void send_held(const struct piece *piece, struct range_of_ranks holders, struct range_of_ranks takers)
{
    size_t start = slice_start(piece, holders, piece->hierarchy->position);

    for (size_t done = 0, end; done < length_of(piece->held); done = end) {
        int taker = holder_at(piece, takers, start + done);

        end = MIN(slice_start(piece, takers, taker + 1) - start, length_of(piece->held));
        if (taker != piece->hierarchy->position)
            schedule_send(piece->schedule, rank_at(piece->hierarchy, taker), slice(piece->held, done, end));
    }
}

/* Goes on to the next step, in which others may read `data` if `is_wanted`. */
static void hold(struct piece *piece, struct cursor data, bool is_wanted)
{
    piece->held = data;
    piece->step++;
    if (!piece->arena)
        return;
    arena_pass(piece->arena, piece->step);
    if (is_wanted && length_of(data) > 0)
        arena_write(piece->arena, piece->step, &data);
}

/* Nobody reads the slice that this rank sums first, so that is left out. */
static void write_input(const struct piece *piece)
{
    struct range_of_ranks ranks = domain_ranks(&piece->hierarchy->domains[0]);
    size_t size = length_of(piece->input), start = slice_start(piece, ranks, piece->hierarchy->position);
    size_t end = slice_start(piece, ranks, piece->hierarchy->position + 1);
    char *room = arena_reserve(piece->arena, piece->step, size);

    arena_fill(piece->arena, room, 0, slice(piece->input, 0, start));
    arena_fill(piece->arena, room, end, slice(piece->input, end, size));
    arena_publish(piece->arena, piece->step);
}

/* `summers` share the domain's sum. */
static void sum_slice(const struct piece *piece, const struct domain *domain, struct range_of_ranks summers,
                      struct cursor target)
{
    size_t start = slice_start(piece, summers, piece->hierarchy->position);
    struct cursor operands[FAN_MAX];

    for (int child = 0; length_of(target) > 0 && child < domain->child_count; child++)
        operands[child] = find_operand(piece, child_ranks(domain, child), start, start + length_of(target));
    /* Sending polls, and what arrives before its receive is copied once more. */
    if (!piece->arena) {
        send_held(piece, child_ranks(domain, domain->own_child), summers);
        schedule_wait(piece->schedule);
    }
    if (length_of(target) > 0)
        node_combine(piece->schedule, operands, domain->child_count, &target);
}

/* Those who share the result: all ranks, or the root's child of the top domain, so that nothing crosses back to it. */
static struct range_of_ranks last_summers(const struct hierarchy *hierarchy, int root)
{
    const struct domain *top = &hierarchy->domains[hierarchy->depth - 1];
    int child = 0;

    if (root == ALL_RANKS || hierarchy->depth == 1)
        return domain_ranks(top);
    while (top->borders[child + 1] <= position_of(hierarchy, root))
        child++;
    return child_ranks(top, child);
}

static void go_up(struct piece *piece, int root)
{
    const struct hierarchy *hierarchy = piece->hierarchy;

    for (int level = 0; level < hierarchy->depth; level++) {
        const struct domain *domain = &hierarchy->domains[level];
        bool is_top = level == hierarchy->depth - 1, is_root = root == piece->schedule->comm->rank;
        struct range_of_ranks summers = is_top ? last_summers(hierarchy, root) : domain_ranks(domain);
        struct cursor target = slice_of(piece, summers, hierarchy->position, piece->result);

        if (!is_top || !(is_root || root == ALL_RANKS))
            target = schedule_scratch(piece->schedule, length_of(target));
        sum_slice(piece, domain, summers, target);
        hold(piece, target, !(is_top && is_root));
    }
}

/* From the slices of a domain to those of this rank's child of it. At level 0 that is the whole result. */
static struct cursor go_down(const struct piece *piece, const struct domain *domain)
{
    struct range_of_ranks ranks = domain_ranks(domain), own = child_ranks(domain, domain->own_child);
    struct cursor target = slice_of(piece, own, piece->hierarchy->position, piece->result);

    fetch(piece, ranks, slice_start(piece, own, piece->hierarchy->position), target);
    for (int child = 0; !piece->arena && child < domain->child_count; child++)
        send_held(piece, ranks, child_ranks(domain, child));
    if (!piece->arena)
        schedule_wait(piece->schedule);
    return target;
}

static void go_to_root(const struct piece *piece, int root)
{
    struct range_of_ranks holders = last_summers(piece->hierarchy, root);

    if (root == piece->schedule->comm->rank)
        fetch(piece, holders, 0, piece->result);
    else if (!piece->arena)
        send_held(piece, holders, (struct range_of_ranks){position_of(piece->hierarchy, root), 1});
    if (!piece->arena)
        schedule_wait(piece->schedule);
}

/* A message costs more than a slot, so there the pieces give each rank of a domain about as much as is sent eagerly. */
static size_t piece_size(const struct piece *piece)
{
    size_t size = piece->arena ? ARENA_WRITE_MAX : (size_t)MIN(piece->hierarchy->size, FAN_MAX) * PIECE;

    return size / piece->granule * piece->granule;
}

/* Returns the next piece, which is empty after the last, having written its input in `step`. Callers do that before the
 * last wait of the present piece, so that ranks which share a core take one turn a piece. */
static struct piece begin_next(struct piece piece, uint64_t step)
{
    size_t size = MIN(piece_size(&piece), length_of(piece.later_input));

    piece.held = piece.input = slice(piece.later_input, 0, size);
    piece.result = slice(piece.later_result, 0, size);
    piece.later_input = slice(piece.later_input, size, length_of(piece.later_input));
    piece.later_result = slice(piece.later_result, size, length_of(piece.later_result));
    piece.granules = (size + piece.granule - 1) / piece.granule;
    piece.step = step;
    if (piece.arena && size > 0)
        write_input(&piece);
    return piece;
}

/* These two return the next piece. */
static struct piece reduce_by_levels(struct piece *piece, int root)
{
    const struct hierarchy *hierarchy = piece->hierarchy;

    go_up(piece, root);
    for (int level = hierarchy->depth - 1; root == ALL_RANKS && level > 0; level--)
        hold(piece, go_down(piece, &hierarchy->domains[level]), true);

    struct piece next = begin_next(*piece, piece->step + 1);

    if (root == ALL_RANKS)
        go_down(piece, &hierarchy->domains[0]);
    else
        go_to_root(piece, root);
    return next;
}

/* In the input of the last rank, or for that rank's own slice of the one before. */
static struct cursor place_of_sum(const struct piece *piece, int position)
{
    struct range_of_ranks all = {0, piece->hierarchy->size};
    int host = rank_at(piece->hierarchy, all.count - (position == all.count - 1 ? 2 : 1));

    return arena_read_part(piece->arena, host, piece->step, length_of(piece->input), slice_start(piece, all, position),
                           slice_start(piece, all, position + 1));
}

/* Each strip goes on to the result while it is in the first-level cache. */
static void sum_in_strips(const struct piece *piece)
{
    struct range_of_ranks all = {0, piece->hierarchy->size};
    int self = piece->hierarchy->position;
    struct cursor operands[FAN_MAX], strips[FAN_MAX], result = slice_of(piece, all, self, piece->result);
    struct cursor sum = place_of_sum(piece, self);
    size_t start = slice_start(piece, all, self), step = MAX(STRIP / piece->granule, 1) * piece->granule;

    for (int position = 0; position < all.count; position++)
        operands[position] =
            look_at(piece, (struct range_of_ranks){position, 1}, position, start, start + length_of(sum));
    for (size_t done = 0; done < length_of(sum); done += step) {
        struct cursor strip = piece_of(sum, done, step);

        for (int position = 0; position < all.count; position++)
            strips[position] = piece_of(operands[position], done, step);
        node_combine(piece->schedule, strips, all.count, &strip);
        schedule_copy(piece->schedule, strip, piece_of(result, done, step));
    }
}

/* For ALL_RANKS on one level of an arena. A sum takes the place of its first operand, whose lines have just come to
 * this core: any others would have to be taken back from their last readers. An empty slot says that it is there. */
static struct piece reduce_in_place(const struct piece *piece)
{
    struct range_of_ranks all = {0, piece->hierarchy->size};
    int self = piece->hierarchy->position;

    sum_in_strips(piece);
    arena_write(piece->arena, piece->step + 1, &NO_DATA);

    struct piece next = begin_next(*piece, piece->step + 2);

    for (int distance = 1; distance < all.count; distance++) {
        int position = rank_after(self, distance, all.count);

        arena_read(piece->arena, rank_at(piece->hierarchy, position), piece->step + 1, 0);
        schedule_copy(piece->schedule, place_of_sum(piece, position), slice_of(piece, all, position, piece->result));
    }
    return next;
}

void node_reduce_sliced(struct schedule *schedule, struct arena *arena, struct cursor input, struct cursor result,
                        int root)
{
    const struct hierarchy *hierarchy = hierarchy_for(schedule, length_of(input));
    struct piece piece = {schedule, hierarchy, arena, input, result, .granule = granule_of(&schedule->reduction)};
    struct scratch_top top = schedule->scratch.top;

    if (!hierarchy)
        return;
    if (arena)
        arena_begin(arena, schedule, length_of(input), root);
    for (piece = begin_next(piece, 0); piece.granules > 0; schedule->scratch.top = top) {
        piece = arena && root == ALL_RANKS && hierarchy->depth == 1 ? reduce_in_place(&piece)
                                                                    : reduce_by_levels(&piece, root);
        if (arena)
            arena_pass(arena, piece.step);
    }
    if (arena)
        arena_end(arena, piece.step, root == ALL_RANKS);
}
