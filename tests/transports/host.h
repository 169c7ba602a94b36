/* The least that a transport needs from above, for the conformance suite: a job of forked processes that find each
 * other's addresses in shared memory. It checks every call that a transport makes to it. */
#ifndef TESTS_TRANSPORTS_HOST_H
#define TESTS_TRANSPORTS_HOST_H

#include <minimpi/transport.h>
#include <stdatomic.h>

#define REQUIRE(condition) ((condition) ? (void)0 : host_fail("%s:%d: %s", __FILE__, __LINE__, #condition))

/* The stranger has a name in the job, and knows its addresses, but has another secret. Foreign processes come one at a
 * time, and each is a job of its own. */
enum { MEMBERS = 3, STRANGER = MEMBERS, FOREIGN, PROCESSES, REGISTERED_MAX = 32 << 20 };

struct peer {
    uint32_t rank;
    void *endpoint;
    bool is_known, was_accepted, is_lost;
    uint32_t sent, received; /* frames */
};

/* What the processes tell each other without the transport. */
struct board {
    atomic_uint opened, arrivals;
    atomic_bool is_stranger_done;
    atomic_uint flood_size, burst_end;
    atomic_uint visits;     /* that rank 0 has asked for; the last one's number is in the foreign process's name */
    atomic_int foreign_pid; /* its process id, once it has opened and until it has been reaped */
    atomic_uint fate, step;
    atomic_bool are_visits_over;
    size_t address_sizes[PROCESSES], key_size;
    unsigned char addresses[PROCESSES][MINIMPI_ADDRESS_MAX];
    uint64_t key[MINIMPI_KEY_MAX / sizeof(uint64_t)];
};

struct check {
    const char *name;
    void (*run)(void);
};

extern const struct minimpi_transport *transport;
extern struct minimpi_port port;
extern struct board *board;
extern struct peer peers[PROCESSES];
extern uint32_t own_rank;
extern bool is_polling;
extern bool is_network; /* not shared memory, so there is a stranger */

/* These four are the suite's. All members run each check, and meet after it. The list ends with a zeroed entry. */
extern const struct check checks[];
void on_frame(struct peer *peer, const void *header, size_t header_size, const void *payload, size_t size);
void act_as_stranger(void);
void act_as_foreign_process(void);

__attribute__((format(printf, 1, 2))) _Noreturn void host_fail(const char *format, ...);

/* Connects to it, unless it is known. */
struct peer *reach(uint32_t rank);

/* Disconnects a process of another job. */
void forget(uint32_t rank);

unsigned poll_transport(void);

/* Polls once. If that brings nothing it sleeps on the descriptor, which must wake it. */
void poll_or_sleep(void);

/* Polls once, and pauses if that brings nothing. For waits that the transport does not end. */
void poll_or_pause(void);

/* The process is ended unless it calls this again within half a minute. */
void restart_alarm(void);

/* Whether the descriptor becomes readable within this time, or a multiple of it on a slow machine. */
bool is_woken_within(int milliseconds);

/* A barrier among the members, which polls. */
void meet(void);

#endif
