/* An intrusive, circular, doubly linked list. The head and the links are the same type. */
#ifndef SUPPORT_LIST_H
#define SUPPORT_LIST_H

#include <stdbool.h>

struct list {
    struct list *next, *previous;
};

#define LIST_EMPTY(head)                                                                                               \
    {                                                                                                                  \
        &(head), &(head)                                                                                               \
    }

/* The body may remove `link`, and no other. */
#define LIST_EACH(link, head)                                                                                          \
    for (struct list * (link) = (head)->next, *link##_next = (link)->next; (link) != (head);                           \
         (link) = link##_next, link##_next = (link)->next)

static inline void list_init(struct list *head)
{
    head->next = head->previous = head;
}

static inline bool list_is_empty(const struct list *head)
{
    return head->next == head;
}

static inline void list_append(struct list *head, struct list *link)
{
    struct list *last = head->previous;

    link->next = head;
    link->previous = last;
    last->next = link;
    head->previous = link;
}

static inline void list_prepend(struct list *head, struct list *link)
{
    list_append(head->next, link);
}

static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

/* Removes a link and leaves it as an empty list, so that list_is_empty(link) says that it is on none. */
static inline void list_detach(struct list *link)
{
    list_remove(link);
    list_init(link);
}

#endif
