/* Whole pieces of a message, along the tree in which one rank leads each domain: the root if it is there, and else the
 * first. Roots are positions here. */
#include "lib/coll/node.h"

struct climb {
    struct schedule *schedule;
    const struct hierarchy *hierarchy;
    struct arena *arena;
    int root;
};

static inline int leader_of(const struct climb *climb, struct range_of_ranks ranks)
{
    return climb->root >= ranks.first && climb->root < ranks.first + ranks.count ? climb->root : ranks.first;
}

static inline int leader_of_child(const struct climb *climb, const struct domain *domain, int child)
{
    return rank_at(climb->hierarchy, leader_of(climb, child_ranks(domain, child)));
}

static void send_to_children(const struct climb *climb, const struct domain *domain, const struct cursor *data)
{
    for (int child = 0; child < domain->child_count; child++)
        if (child != domain->own_child)
            step_send(climb->schedule, leader_of_child(climb, domain, child), data);
}

/* From the leader of this rank's domain at level `levels` - 1 to all of that domain. Each leader writes the data once,
 * for its children at all levels. */
static void spread(const struct climb *climb, int levels, uint64_t step, struct cursor data)
{
    const struct hierarchy *hierarchy = climb->hierarchy;
    struct cursor source = data;
    int led = 0, parent = hierarchy->position;
    bool has_children = false;

    for (; led < levels && (parent = leader_of(climb, domain_ranks(&hierarchy->domains[led]))) == hierarchy->position;
         led++)
        has_children |= hierarchy->domains[led].child_count > 1;
    if (!climb->arena) {
        if (led < levels)
            schedule_receive_and_wait(climb->schedule, rank_at(hierarchy, parent), data);
        while (led-- > 0)
            send_to_children(climb, &hierarchy->domains[led], &data);
        schedule_wait(climb->schedule);
        return;
    }
    if (led < levels)
        source = arena_read(climb->arena, rank_at(hierarchy, parent), step, length_of(data));
    if (has_children)
        arena_write(climb->arena, step, &source);
    schedule_copy(climb->schedule, source, data);
}

/* Enough pieces for the readers to copy one while the next is written, but none so small that its slot matters. */
static size_t piece_for(size_t size)
{
    return MIN(MAX(round_up(size / 4, ARENA_BLOCK), ARENA_BLOCK), PIECE);
}

void node_bcast(struct schedule *schedule, struct arena *arena, struct cursor data, int root)
{
    size_t size = length_of(data), piece = piece_for(size), done = 0;
    const struct hierarchy *hierarchy = hierarchy_for(schedule, size);
    struct climb climb = {schedule, hierarchy, arena, position_of(hierarchy, root)};
    uint64_t step = 0;

    arena_begin(arena, schedule, size, root);
    for (;;) {
        spread(&climb, hierarchy->depth, step++, piece_of(data, done, piece));
        if ((done += piece) >= size)
            break;
        arena_pass(arena, step);
    }
    arena_end(arena, step, false);
}

void node_combine(struct schedule *schedule, const struct cursor operands[], int count, const struct cursor *result)
{
    const struct cursor *sum = &operands[count - 1], *partial = result;
    struct cursor spare;

    if (UNLIKELY(count == 1))
        schedule_copy(schedule, *sum, *result);
    for (int index = 0; index < count - 2 && partial == result; index++) {
        if (UNLIKELY(result->type) || is_same_place(operands[index], *result)) {
            spare = schedule_scratch(schedule, cursor_remaining(result));
            partial = &spare;
        }
    }
    for (int index = count - 2; index >= 0; index--, sum = partial)
        step_reduce(schedule, &operands[index], sum, index == 0 ? result : partial);
}

/* Sums what the leaders of a domain's children have, of which this rank has `own`. */
static inline void sum_children(const struct climb *climb, const struct domain *domain, uint64_t step,
                                const struct cursor *own, const struct cursor *result)
{
    struct schedule *schedule = climb->schedule;
    struct arena *arena = climb->arena;
    size_t size = cursor_remaining(own);
    struct cursor operands[FAN_MAX];

    for (int child = 1; arena && domain->child_count > 2 && child < domain->child_count; child++)
        arena_prefetch(arena, leader_of_child(climb, domain, child), step);
    for (int child = 0; child < domain->child_count; child++) {
        int rank = leader_of_child(climb, domain, child);

        if (child == domain->own_child) {
            cursor_assign(&operands[child], own);
        } else if (LIKELY(arena)) {
            operands[child] = arena_read(arena, rank, step, size);
        } else {
            operands[child] = schedule_scratch(schedule, size);
            step_receive(schedule, rank, &operands[child]);
        }
    }
    if (!arena)
        schedule_wait(schedule);
    if (size > 0)
        node_combine(schedule, operands, domain->child_count, result);
}

/* Takes two steps. Where all want the result, the leaders just below the top each sum for themselves, which saves the
 * first step down, and with one level the whole way down. */
static inline void reduce_piece(const struct climb *climb, uint64_t step, const struct cursor *sum,
                                const struct cursor *result)
{
    const struct hierarchy *hierarchy = climb->hierarchy;
    struct schedule *schedule = climb->schedule;
    int top = hierarchy->depth - 1;
    struct cursor partial;

    for (int level = 0; level <= top; level++) {
        const struct domain *domain = &hierarchy->domains[level];
        bool do_all_sum = level == top && climb->root == ALL_RANKS;
        int leader = do_all_sum ? hierarchy->position : leader_of(climb, domain_ranks(domain));

        if (climb->arena && (do_all_sum || leader != hierarchy->position))
            arena_write(climb->arena, step, sum);
        else if (do_all_sum)
            send_to_children(climb, domain, sum);
        else if (leader != hierarchy->position)
            schedule_send_and_wait(schedule, rank_at(hierarchy, leader), *sum);
        if (leader != hierarchy->position)
            break;
        if (level == 0 && top > 0)
            partial = schedule_scratch(schedule, cursor_remaining(sum));
        sum_children(climb, domain, step, sum, level == top ? result : &partial);
        sum = &partial;
    }
    if (top > 0 && climb->root == ALL_RANKS)
        spread(climb, top, step + 1, *result);
}

/* Returns the number of steps. */
static NOINLINE uint64_t reduce_in_pieces(const struct climb *climb, struct cursor input, struct cursor result)
{
    struct schedule *schedule = climb->schedule;
    size_t granule = granule_of(&schedule->reduction), size = length_of(input);
    size_t piece = MAX((climb->arena ? piece_for(size) : PIECE) / granule, 1) * granule;
    uint64_t step = 0;

    for (size_t done = 0; done < size; done += piece, step += 2) {
        struct scratch_top top = schedule_begin_piece(schedule, step / 2);
        struct cursor from = piece_of(input, done, piece), to = piece_of(result, done, piece);

        if (climb->arena)
            arena_pass(climb->arena, step);
        reduce_piece(climb, step, &from, &to);
        schedule_end_piece(schedule, top);
    }
    return step;
}

void node_reduce_whole(struct schedule *schedule, struct arena *arena, const struct cursor *input,
                       const struct cursor *result, int root)
{
    size_t size = cursor_remaining(input);
    const struct hierarchy *hierarchy = hierarchy_for(schedule, size);
    uint64_t steps = 2;

    if (UNLIKELY(!hierarchy))
        return;

    struct climb climb = {schedule, hierarchy, arena, root == ALL_RANKS ? root : position_of(hierarchy, root)};

    if (arena)
        arena_begin(arena, schedule, size, root);
    if (LIKELY(size <= ARENA_BLOCK))
        reduce_piece(&climb, 0, input, result);
    else
        steps = reduce_in_pieces(&climb, *input, *result);
    if (arena)
        arena_end(arena, steps, root == ALL_RANKS || climb.root == hierarchy->position);
}
