/* Lists of hosts, as options and files give them. The functions exit on a mistake, and say where it is. */
#ifndef TOOLS_LAUNCH_HOSTS_H
#define TOOLS_LAUNCH_HOSTS_H

#include <stdbool.h>
#include <stddef.h>

/* There is one for each name, whatever its case. */
struct host {
    char *name;   /* nothing in it or in `user` means anything to a shell, or looks like an option */
    char *user;   /* NULL for the one who runs mpiexec */
    int position; /* K of the name +nK, which stands for a host of another list; else -1 */
    int ranks;    /* that it has been given */
    int index;    /* for any one function's use, which leaves it at -1 */
};

struct host_entry {
    struct host *host;
    int slots;
    int most; /* max_slots, or 0 */
    bool has_count;
};

/* Starts as zeros. A host may come several times. */
struct hosts {
    struct host_entry *entries;
    size_t count;
    bool takes_turns; /* ranks go to the entries in turn, as under Hydra, and so are not consecutive on a host */
};

/* Takes NAME or USER@NAME. `place` is for messages. */
struct host *host_find(const char *name, const char *place);

/* Judges by names alone, and so never waits for a name server. */
bool host_is_this_machine(const struct host *host);
const char *this_machine(void);

void hosts_append(struct hosts *hosts, struct host_entry entry);
void hosts_extend(struct hosts *hosts, const struct hosts *more);
void hosts_add_list(struct hosts *hosts, const char *list, const char *place);
void hosts_add_file(struct hosts *hosts, const char *path);

/* Gives a list in which each host has the place of its first entry, and the slots of all. */
struct hosts hosts_merged(const struct hosts *hosts);

#endif
