/* The MPI_Group calls. Each takes time in proportion to the sizes of its arguments. */
#include "lib/comm/check.h"
#include "lib/core/call.h"

#include <stdlib.h>

static int free_handle(struct group *group, MPI_Group *handle)
{
    if (*handle != MPI_GROUP_EMPTY) {
        group->object.handles--;
        group_release(group);
    }
    *handle = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}

static int translate(const struct group *from, int n, const int ranks1[], struct group *to, int ranks2[])
{
    TRY(check_array(n, "n", ranks1, "ranks1"));
    TRY(check_array(n, "n", ranks2, "ranks2"));
    for (int i = 0; i < n; i++)
        if (ranks1[i] != MPI_PROC_NULL)
            TRY(check_member_at(from, ranks1, i, "ranks1"));
    for (int i = 0; i < n; i++)
        ranks2[i] = ranks1[i] == MPI_PROC_NULL ? MPI_PROC_NULL : group_rank_of(to, group_peer(from, ranks1[i]));
    return MPI_SUCCESS;
}

enum operation { UNION, INTERSECTION, DIFFERENCE };

/* Appends the members of `source` that are in `filter`, or those that are not. */
static void append_filtered(struct group *result, const struct group *source, struct group *filter, bool is_in)
{
    for (int rank = 0; rank < source->size; rank++)
        if ((group_rank_of(filter, group_peer(source, rank)) != MPI_UNDEFINED) == is_in)
            group_append(result, group_peer(source, rank));
}

static int combine(struct group *first, struct group *second, enum operation operation, MPI_Group *newgroup)
{
    if (first->size > 0 && second->size > 0 && first->session != second->session)
        return ERROR(MPI_ERR_GROUP, "group1 and group2 derive from different sessions, or only one from a session");

    struct group *result = group_new(first->size > 0 ? first->session : second->session,
                                     first->size + (operation == UNION ? second->size : 0));
    if (!result)
        return ERROR_NO_MEMORY();
    if (operation == UNION) {
        group_append_all(result, first);
        append_filtered(result, second, first, false);
    } else {
        append_filtered(result, first, second, operation == INTERSECTION);
    }
    *newgroup = group_give(result);
    return MPI_SUCCESS;
}

/* The ranks that the user's list names, each at most once. */
struct selection {
    const struct group *group;
    int count;
    int *ranks;    /* in the list's order */
    int *named_by; /* by rank: one more than the index of the list's entry that names it, or 0 */
};

/* Reads entry `index` of a list of ranks or of ranges into the selection. */
typedef int entry_reader(struct selection *selection, const void *list, int index);

static void select_rank(struct selection *selection, int rank, int index)
{
    selection->named_by[rank] = index + 1;
    selection->ranks[selection->count++] = rank;
}

static int read_rank(struct selection *selection, const void *list, int index)
{
    int rank = ((const int *)list)[index];

    TRY(check_member_at(selection->group, list, index, "ranks"));
    if (selection->named_by[rank])
        return ERROR(MPI_ERR_RANK, "ranks[%d] and ranks[%d] are both %d", selection->named_by[rank] - 1, index, rank);
    select_rank(selection, rank, index);
    return MPI_SUCCESS;
}

static int read_range(struct selection *selection, const void *list, int index)
{
    const int *range = (const int *)list + 3 * (size_t)index;
    int first = range[0], last = range[1], stride = range[2];

    if (stride == 0 || (stride > 0 ? first > last : first < last))
        return ERROR(MPI_ERR_ARG, "ranges[%d] has the stride %d, which does not lead from %d to %d", index, stride,
                     first, last);
    for (long long rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
        if (rank < 0 || rank >= selection->group->size)
            return ERROR(MPI_ERR_RANK, "ranges[%d] is {%d, %d, %d} and includes %lld, but the group has %d ranks",
                         index, first, last, stride, rank, selection->group->size);
        if (selection->named_by[rank])
            return ERROR(MPI_ERR_RANK, "ranges[%d] and ranges[%d] both include rank %lld",
                         selection->named_by[rank] - 1, index, rank);
        select_rank(selection, (int)rank, index);
    }
    return MPI_SUCCESS;
}

enum sense { INCLUDE, EXCLUDE };

static int give_selection(const struct selection *selection, enum sense sense, MPI_Group *newgroup)
{
    const struct group *group = selection->group;
    struct group *result =
        group_new(group->session, sense == INCLUDE ? selection->count : group->size - selection->count);

    if (!result)
        return ERROR_NO_MEMORY();
    if (sense == INCLUDE) {
        for (int i = 0; i < selection->count; i++)
            group_append(result, group_peer(group, selection->ranks[i]));
    } else {
        for (int rank = 0; rank < group->size; rank++)
            if (!selection->named_by[rank])
                group_append(result, group_peer(group, rank));
    }
    *newgroup = group_give(result);
    return MPI_SUCCESS;
}

static int subset(const struct group *group, int n, const void *list, entry_reader *read, enum sense sense,
                  MPI_Group *newgroup)
{
    TRY(check_array(n, "n", list, read == read_rank ? "ranks" : "ranges"));
    if (n > group->size)
        return ERROR(MPI_ERR_ARG, "n is %d, but the group has %d ranks", n, group->size);

    int *memory = calloc(2 * (size_t)group->size + 1, sizeof *memory);
    if (!memory)
        return ERROR_NO_MEMORY();
    struct selection selection = {.group = group, .ranks = memory, .named_by = memory + group->size};
    int error = MPI_SUCCESS;

    for (int index = 0; index < n && error == MPI_SUCCESS; index++)
        error = read(&selection, list, index);
    if (error == MPI_SUCCESS)
        error = give_selection(&selection, sense, newgroup);
    free(memory);
    return error;
}

#include "api/comm/group_algebra.inc"
