/* Finds the complete requests in an array, for the any and some forms of Wait and Test. */
#ifndef LIB_P2P_SEARCH_H
#define LIB_P2P_SEARCH_H

#include "lib/p2p/request.h"

/* Up to this length an array is simply searched from its start. */
enum { SHORT_ARRAY = 32 };

/* The part of an array that may still have active requests. */
struct remainder {
    const MPI_Request *next, *end;
};

/* The caller sets the first four members. */
struct search {
    MPI_Request *handles;
    int count;
    int wanted;   /* at most */
    int *indices; /* of those found, in ascending order */
    int found;
    bool has_active;      /* meaningful only if none was found */
    int bad;              /* the index of a bad handle, or -1 */
    unsigned searched_at; /* completions.end at the last search */
};

void search_array(struct search *search);

static inline bool search_is_decided(const struct search *search)
{
    return search->found || !search->has_active || search->bad >= 0;
}

/* Searches again if any request has completed meanwhile, and returns whether that decides it. As the condition of a
 * wait, it lets the wait sleep on through completions that are not in the array. */
bool search_if_news(void *search);

#endif
