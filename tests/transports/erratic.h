/* A transport for tests that does all that the contract allows, at random: it holds frames back, answers "retry" and
 * "posted", and reads posted data as late as it can. It needs only the public header, and joins processes of one host.
 *
 *   ERRATIC_SEED=N      chooses the random numbers
 *   ERRATIC_PINNING=on  adds memory that must be registered, as on an RDMA device
 *   ERRATIC_PINNING=faulty  the same, but some registrations are refused and some copies fail */
#ifndef TESTS_TRANSPORTS_ERRATIC_H
#define TESTS_TRANSPORTS_ERRATIC_H

#include <minimpi/transport.h>

/* Something that a later poll does. */
struct chore {
    struct chore *next;
    void (*run)(struct chore *chore);
};

extern const struct minimpi_host *host;
extern struct minimpi_port *port;

bool one_in(unsigned chances);

/* Whether the next operation may be delayed or refused. */
bool is_stormy(void);

/* Whether its process is of another job. */
bool is_foreign(const void *endpoint);

/* Zeroed memory. Without any, the job ends. */
void *take_memory(size_t size);

/* Makes the descriptor readable after a short random time. */
void wake_soon(void);

/* Chores run in no particular order, and free themselves. */
void do_later(struct chore *chore);
void complete_later(struct minimpi_completion *completion, int error);

extern const struct minimpi_memory pinning_memory;

/* Fills in its part of the port. Returns false for a bad value of ERRATIC_PINNING. */
bool pinning_open(void);

#endif
