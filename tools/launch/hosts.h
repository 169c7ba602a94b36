/* The hosts of -host and -hostfile. The functions exit on a mistake, and say where it is. */
#ifndef TOOLS_LAUNCH_HOSTS_H
#define TOOLS_LAUNCH_HOSTS_H

#include <stdbool.h>
#include <stddef.h>

enum { RANKS_MAX = 1 << 20 };

struct host {
    char *name; /* nothing in it means anything to a shell, or looks like an option */
    int slots;
    int ranks; /* set by hosts_fill() */
};

/* A host that is named again gains slots, and keeps its place. */
struct hosts {
    struct host *entries;
    size_t count;
};

void hosts_add_list(struct hosts *hosts, const char *list, const char *option);
void hosts_add_file(struct hosts *hosts, const char *path);

/* Fills the hosts' slots in order, again and again, and drops the hosts that get no rank. */
void hosts_fill(struct hosts *hosts, int ranks);

/* Judges by names alone, and so never waits for a name server. */
bool hosts_are_this_machine(const struct hosts *hosts);

#endif
