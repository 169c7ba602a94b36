/* Fails one allocation or system call of the library. A test gets this with the key 'faults' in its entry. */
#ifndef TESTS_HARNESS_FAULT_H
#define TESTS_HARNESS_FAULT_H

/* From now on the calls that can fail are counted, in all threads, and the one with this number fails. The first is 1,
 * and 0 fails none. */
void fault_arm(long number);

/* Returns the name of the function that was failed, or NULL if there were too few calls. */
const char *fault_disarm(void);

/* The number that tests/harness/each-fault has chosen for this run, or 0 without it. */
long fault_chosen(void);

/* The same if this process is among the victims, which are the "first" rank, the "last" or "all". Otherwise 0. */
long fault_chosen_for(const char *victims);

#endif
