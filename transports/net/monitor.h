/* Tells when memory is unmapped, moved or discarded, by userfaultfd. The kernel lets only one of those watch a mapping,
 * so a process has one monitor. */
#ifndef TRANSPORTS_NET_MONITOR_H
#define TRANSPORTS_NET_MONITOR_H

#include "transports/net/net.h"

#include <stdatomic.h>

/* The addresses from `start` up to `end`. */
struct area {
    uintptr_t start, end;
};

enum { MONITOR_CHANGES_MAX = 64 };

/* Whether monitor_take() has anything. The network's descriptor is readable meanwhile. */
extern INTERNAL atomic_bool monitor_has_changes;

/* Returns false if another network has the monitor, or the kernel or a sandbox allows none. */
bool monitor_start(const struct net *net);
void monitor_stop(void);

/* Returns whether every change to this memory will be told from now on. Only private, anonymous memory qualifies: the
 * pages of a file can be replaced from outside. */
bool monitor_watch(struct area area);

/* Returns false while another thread is making a change that has not been told. Otherwise monitor_take() has all that
 * were made before this call. */
bool monitor_is_current(void);

/* Gives areas that cover the changes since the last call, and returns how many. */
size_t monitor_take(struct area changes[MONITOR_CHANGES_MAX]);

#endif
