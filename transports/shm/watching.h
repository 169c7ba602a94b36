/* Which rings a receiver polls. It watches the few that are busy, and senders ring its doorbell for the rest.
 *
 * Frames and counts of consumed frames are stored with no fence before the look at the ring's flags. So a peer may miss
 * a change of a flag although its store has not arrived yet. The only way to force the store out, a global membarrier,
 * interrupts every core of the machine. Instead we give it time to settle: a ring is still polled for SETTLING_TIME
 * after it is no longer watched, and a sleep that follows a change ends once more after that time. A store arrives
 * within microseconds, also if its thread is preempted. tests/diagnosis/wake.pml is the model. */
#ifndef TRANSPORTS_SHM_WATCHING_H
#define TRANSPORTS_SHM_WATCHING_H

#include "support/clock.h"

#define SETTLING_TIME MILLISECOND

struct endpoint;
struct shm;

/* After the doorbell has announced frames of an endpoint that is not watched. */
void watching_note_frames(struct endpoint *endpoint, unsigned count);

/* Before a sleep: stops watching, and rings our own doorbell for the frames that came unannounced. */
void watching_stop(struct shm *shm);

/* Looks at the rings that are settling, and now and then stops watching those that have been idle. */
void watching_do_chores(struct shm *shm);

void watching_forget(struct endpoint *endpoint);

/* Call after a change to a ring's flag. */
void watching_note_change(struct shm *shm);

#endif
