/* Choosing, loading and joining a network. Functions that return bool leave the cause of a failure in
 * progress_problem(). */
#ifndef PROGRESS_NETWORK_H
#define PROGRESS_NETWORK_H

#include "progress/start.h"

void network_init(struct minimpi_host *job_host, const struct key_value_store *job_kvs);

/* For a job that needs a network: the steps before its first fence, up to and with its second, and once the engine
 * runs. */
bool network_propose(void);
bool network_join(void);
void network_watch(void);

/* What to tell another job: the name of the network that is open or set, without a folder. Empty if any will do. */
void network_label(char *label, size_t size);

/* Makes sure that a network is open, in this process alone, and that it is the one with another job's label. */
bool network_load(const char *label);

const unsigned char *network_secret(void);

/* From now on the key-value store is left alone, and so no new peer can be reached. */
void network_refuse_newcomers(void);

#endif
