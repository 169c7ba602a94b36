/* How much memory there is to be had. Linux grants a mapping of almost any size and kills the process that touches too
 * much of it, so a size that can never be backed has to be refused here. */
#ifndef SUPPORT_CAPACITY_H
#define SUPPORT_CAPACITY_H

#include <stddef.h>
#include <stdint.h>

/* A name for the cgroup that limits this process most. Processes of a node that have the same one share that limit. */
uint64_t capacity_group(void);

/* NULL if the node can ever hold `of_node` bytes, `of_group` of them in this process's cgroup. Otherwise the limit, for
 * the end of a message, as "; the node has 1024 bytes of memory and swap". Neither function is thread-safe. */
const char *capacity_exceeded(uint64_t of_node, uint64_t of_group);

/* Bytes that can be touched now without swapping or passing a cgroup's limit. Any thread may ask. */
uint64_t capacity_left(void);

/* resource_limits() for ENOMEM, after the memory that is left if that is less than was wanted. */
const char *memory_limits(size_t wanted);

#endif
