/* Argument checks that groups, communicators and topologies share. Each returns an error code. */
#ifndef LIB_COMM_CHECK_H
#define LIB_COMM_CHECK_H

#include "lib/comm/group.h"

static inline int check_not_negative(int value, const char *argument)
{
    return value >= 0 ? MPI_SUCCESS : ERROR(MPI_ERR_ARG, "%s is %d, but must not be negative", argument, value);
}

/* An array without entries may be NULL. */
static inline int check_entries(int count, const void *array, const char *argument)
{
    return count > 0 ? check_pointer(array, argument) : MPI_SUCCESS;
}

static inline int check_array(int count, const char *count_argument, const void *array, const char *argument)
{
    TRY(check_not_negative(count, count_argument));
    return check_entries(count, array, argument);
}

static inline int check_member(const struct group *group, int rank, const char *argument)
{
    if (rank < 0 || rank >= group->size)
        return ERROR(MPI_ERR_RANK, "%s is %d, but there are %d ranks", argument, rank, group->size);
    return MPI_SUCCESS;
}

static inline int check_member_at(const struct group *group, const int ranks[], int index, const char *argument)
{
    if (ranks[index] < 0 || ranks[index] >= group->size)
        return ERROR(MPI_ERR_RANK, "%s[%d] is %d, but there are %d ranks", argument, index, ranks[index], group->size);
    return MPI_SUCCESS;
}

static inline int check_tag_of_constructor(int tag)
{
    return tag >= 0 ? MPI_SUCCESS : ERROR(MPI_ERR_TAG, "tag is %d, but must not be negative", tag);
}

/* For a constructor's output, which stays MPI_COMM_NULL if the call fails. */
static inline int clear_output(MPI_Comm *output, const char *argument)
{
    TRY(check_pointer(output, argument));
    *output = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

#endif
