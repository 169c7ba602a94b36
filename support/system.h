/* What Linux offers without a libc wrapper, and what it says about the machine. */
#ifndef SUPPORT_SYSTEM_H
#define SUPPORT_SYSTEM_H

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A pattern for glob() with GLOB_BRACE. */
#define RDMA_DEVICES "/sys/class/{infiniband,cxi,gni}/*"

bool has_rdma_device(void);

/* Returns false where the kernel or a sandbox has none. This is quick only while the process has one thread. */
bool remote_fence_register(void);

/* Makes every other running thread of the process pass a full memory fence, so that those threads need only keep the
 * compiler from reordering. */
void remote_fence(void);

/* Of those that have processors. */
unsigned numa_highest_node(void);

/* Asks that whole pages come from a NUMA node, whoever touches them first. */
void numa_prefer(unsigned node, void *pages, size_t size);

/* Sleeps while `*word` is `value`, until the deadline (see clock.h) at the latest. It may return early. */
void futex_wait(atomic_uint *word, unsigned value, uint64_t deadline);
void futex_wake(atomic_uint *word);

enum { SHORT_FILE_MAX = 4096 };

/* For the files of /proc. It cuts the text to fit, and leaves it empty if the file cannot be read. Returns its length.
 */
size_t read_short_file(const char *path, char *text, size_t size);

/* The number after `field` at the start of a line of such a file, or `otherwise`. `name` may be NULL. */
uint64_t read_number(const char *folder, const char *name, const char *field, uint64_t otherwise);

enum { PROCESSORS_MAX = 8192 }; /* the most that Linux can be built for; a cpu_set_t holds only 1024 */

struct processors {
    cpu_set_t sets[PROCESSORS_MAX / CPU_SETSIZE];
};

/* The processors that a thread may run on, 0 being the caller. Returns how many: none if the kernel does not say. */
int processors_allowed(pid_t thread, struct processors *allowed);

static inline bool processors_have(const struct processors *processors, int processor)
{
    return CPU_ISSET_S((size_t)processor, sizeof *processors, processors->sets);
}

/* How many threads of the whole machine are running or ready to. UINT32_MAX if that is unknown. */
uint32_t runnable_threads(void);

/* Starts a thread that no signal meant for the application ever reaches. Returns 0 or an errno value. */
int thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

/* For the end of a message about the failure to get memory, a descriptor, a thread or a process: the limits that may be
 * its cause, each as "; ulimit -n is 64". These two texts are valid until the next call of either. */
const char *resource_limits(int error);

/* The same after strerror(). */
const char *resource_error(int error);

/* Closes `*descriptor` if it is open, and sets it to -1. */
void descriptor_close(int *descriptor);

#endif
