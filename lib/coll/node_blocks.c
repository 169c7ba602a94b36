/* Allgather and Alltoall in an arena. A round moves a part of each block, and takes one step for each level. In each
 * domain the ranks share the blocks out by position, so that every block enters or leaves a domain once. */
#include "lib/coll/algorithms.h"

struct round {
    struct schedule *schedule;
    const struct hierarchy *hierarchy;
    struct arena *arena;
    size_t done, size; /* its part of a block is at most `size` bytes from `done` on */
    uint64_t step;
};

struct share {
    int first, end; /* positions */
};

static struct share share_of(const struct round *round, struct range_of_ranks ranks, int position)
{
    size_t count = (size_t)round->hierarchy->size;

    return (struct share){(int)share_start(ranks, count, position), (int)share_start(ranks, count, position + 1)};
}

static int holder_of(const struct round *round, struct range_of_ranks ranks, int position)
{
    return share_holder(ranks, (size_t)round->hierarchy->size, (size_t)position);
}

/* The round's part of the block at `*position`, and of as many after it as follow in memory. It moves past them. */
static struct cursor next_parts(const struct round *round, const struct blocks *blocks, int *position, int end)
{
    int first = (*position)++;

    if (blocks->list || round->hierarchy->ranks || blocks->block_size > round->size)
        return piece_of(blocks_at(blocks, rank_at(round->hierarchy, first)), round->done, round->size);
    *position = end;
    return blocks_range(blocks, first, end);
}

static size_t size_of_parts(const struct round *round, const struct blocks *blocks, struct share share)
{
    size_t size = 0;

    while (share.first < share.end)
        size += length_of(next_parts(round, blocks, &share.first, share.end));
    return size;
}

/* Between the parts of some blocks and their packed form. */
static void copy_parts(const struct round *round, const struct blocks *blocks, struct share share, const char *packed,
                       bool packs)
{
    while (share.first < share.end && LIKELY(!round->schedule->is_spoiled)) {
        struct cursor parts = next_parts(round, blocks, &share.first, share.end);
        size_t size = length_of(parts);

        if (packs)
            arena_fill(round->arena, (char *)packed, 0, parts);
        else
            cursor_unpack(&parts, packed, size);
        packed += size;
    }
}

static const char *past(const char *packed, size_t size)
{
    return (const char *)((uintptr_t)packed + size);
}

static void prefetch_children(const struct round *round, const struct domain *domain)
{
    for (int child = 0; domain->child_count > 2 && child < domain->child_count; child++)
        arena_prefetch(round->arena, rank_at(round->hierarchy, domain->borders[child]), round->step);
}

/* ---- Allgather ---- */

/* Takes the blocks of `wanted` from the others of `ranks`, starting after this rank so that they are not all read in
 * the same order. */
static void gather_share(const struct round *round, const struct blocks *all, struct range_of_ranks ranks,
                         struct share wanted)
{
    int self = round->hierarchy->position, first = holder_of(round, ranks, wanted.first);
    int count = holder_of(round, ranks, wanted.end - 1) + 1 - first;
    int start = self >= first && self < first + count ? self - first : 0;

    for (int index = 0; index < count; index++) {
        int holder = first + rank_after(start, index, count);

        if (holder == self)
            continue;

        struct share held = share_of(round, ranks, holder);
        struct share taken = {MAX(held.first, wanted.first), MIN(held.end, wanted.end)};
        size_t before = size_of_parts(round, all, (struct share){held.first, taken.first});

        copy_parts(round, all, taken,
                   arena_find_part(round->arena, rank_at(round->hierarchy, holder), round->step,
                                   size_of_parts(round, all, held), before, before + size_of_parts(round, all, taken)),
                   false);
    }
}

static void allgather_round(struct round *round, struct cursor own, const struct blocks *all)
{
    const struct hierarchy *hierarchy = round->hierarchy;
    struct cursor part = piece_of(own, round->done, round->size);

    arena_write(round->arena, round->step, &part);
    schedule_copy(round->schedule, part,
                  piece_of(blocks_at(all, round->schedule->comm->rank), round->done, round->size));
    if (hierarchy->depth == 1)
        prefetch_children(round, &hierarchy->domains[0]);
    for (int level = hierarchy->depth - 1;; level--) {
        const struct domain *domain = &hierarchy->domains[level];
        struct share wanted = share_of(round, child_ranks(domain, domain->own_child), hierarchy->position);

        gather_share(round, all, domain_ranks(domain), wanted);
        arena_pass(round->arena, ++round->step);
        if (level == 0)
            return;
        copy_parts(round, all, wanted, arena_reserve(round->arena, round->step, size_of_parts(round, all, wanted)),
                   true);
        arena_publish(round->arena, round->step);
    }
}

void node_allgather(struct schedule *schedule, struct arena *arena, struct cursor own, const struct blocks *all,
                    size_t total)
{
    int size = schedule->comm->size;
    const struct hierarchy *hierarchy = hierarchy_for(schedule, total / (size_t)size);
    size_t widest_share = (size_t)((size + hierarchy->smallest - 1) / hierarchy->smallest), largest = all->block_size;
    struct round round = {schedule, hierarchy, arena, 0, MIN(ARENA_WRITE_MAX / widest_share, PIECE), 0};
    struct cursor place = blocks_at(all, schedule->comm->rank);

    for (int rank = 0; all->list && rank < size; rank++)
        largest = MAX(largest, length_of(all->list[rank]));
    if (UNLIKELY(length_of(own) != length_of(place)))
        schedule_copy(schedule, own, place);
    arena_begin(arena, schedule, all->list ? total : all->block_size, ALL_RANKS);
    do
        allgather_round(&round, own, all);
    while ((round.done += round.size) < largest);
    arena_end(arena, round.step, true);
}

/* ---- Alltoall ---- */

/* What a domain holds is shared out by target. For each of its targets a rank has a row: the parts of `size` bytes from
 * all of the domain's ranks. This returns the row that a child has. */
static const char *find_row(const struct round *round, struct range_of_ranks child, int target, size_t size)
{
    int holder = holder_of(round, child, target);
    struct share held = share_of(round, child, holder);
    size_t row_size = (size_t)child.count * size, start = (size_t)(target - held.first) * row_size;

    return arena_find_part(round->arena, rank_at(round->hierarchy, holder), round->step,
                           (size_t)(held.end - held.first) * row_size, start, start + row_size);
}

/* Joins the children's rows into this rank's rows of the domain. */
static void join_rows(struct round *round, const struct domain *domain, size_t size)
{
    struct range_of_ranks ranks = domain_ranks(domain);
    struct share targets = share_of(round, ranks, round->hierarchy->position);
    char *next = arena_reserve(round->arena, round->step + 1,
                               (size_t)(targets.end - targets.first) * (size_t)ranks.count * size);

    for (int target = targets.first; target < targets.end; target++) {
        for (int child = 0; child < domain->child_count; child++) {
            size_t row_size = (size_t)child_ranks(domain, child).count * size;
            const char *row = find_row(round, child_ranks(domain, child), target, size);

            if (round->schedule->is_spoiled)
                continue;
            copy_bulk(next, row, row_size);
            next += row_size;
        }
    }
    arena_publish(round->arena, ++round->step);
    arena_pass(round->arena, round->step);
}

/* With one level, this rank's own block does not pass through the arena. */
static void alltoall_round(struct round *round, const struct blocks *send, const struct blocks *receive)
{
    const struct hierarchy *hierarchy = round->hierarchy;
    const struct domain *top = &hierarchy->domains[hierarchy->depth - 1];
    size_t size = MIN(round->size, receive->block_size - round->done);
    int self = hierarchy->position, rank = round->schedule->comm->rank, kept = hierarchy->depth == 1;
    const char *rows = arena_reserve(round->arena, round->step, (size_t)hierarchy->size * size);

    copy_parts(round, send, (struct share){0, self}, rows, true);
    copy_parts(round, send, (struct share){self + kept, hierarchy->size}, past(rows, (size_t)(self + kept) * size),
               true);
    arena_publish(round->arena, round->step);
    if (kept)
        schedule_copy(round->schedule, piece_of(blocks_at(send, rank), round->done, size),
                      piece_of(blocks_at(receive, rank), round->done, size));
    prefetch_children(round, &hierarchy->domains[0]);
    for (const struct domain *domain = hierarchy->domains; domain < top; domain++)
        join_rows(round, domain, size);
    for (int index = kept; index < top->child_count; index++) {
        struct range_of_ranks child = child_ranks(top, rank_after(top->own_child, index, top->child_count));

        copy_parts(round, receive, (struct share){child.first, child.first + child.count},
                   find_row(round, child, self, size), false);
    }
    arena_pass(round->arena, ++round->step);
}

void node_alltoall(struct schedule *schedule, struct arena *arena, const struct blocks *send,
                   const struct blocks *receive)
{
    /* Levels fill the lines of small blocks, and would only copy large ones again. */
    const struct hierarchy *hierarchy = hierarchy_for(schedule, 0);
    /* Where targets do not divide evenly, a rank's rows hold up to twice as many parts as there are ranks. */
    size_t parts = (size_t)hierarchy->size * (hierarchy->depth == 1 ? 1 : 2);
    struct round round = {schedule, hierarchy, arena, 0, ARENA_WRITE_MAX / parts, 0};

    if (UNLIKELY(send->block_size != receive->block_size))
        schedule_mismatch(schedule, schedule->comm->rank, send->block_size > receive->block_size, receive->block_size);
    arena_begin(arena, schedule, receive->block_size, ALL_RANKS);
    do
        alltoall_round(&round, send, receive);
    while ((round.done += round.size) < receive->block_size);
    arena_end(arena, round.step, true);
}
