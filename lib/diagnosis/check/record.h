/* What the checker keeps about one operation: from its call until it completes, or until a persistent one is freed. */
#ifndef LIB_DIAGNOSIS_CHECK_RECORD_H
#define LIB_DIAGNOSIS_CHECK_RECORD_H

#include "lib/diagnosis/check/buffers.h"
#include "lib/diagnosis/check/summary.h"
#include "lib/p2p/request.h"

enum sending { SENDING_STANDARD, SENDING_SYNCHRONOUS, SENDING_BUFFERED, SENDING_READY };

struct record {
    struct keyed_node node; /* by its call's ticket */
    struct list link;
    struct spot *spot;
    struct buffers buffers;
    MPI_Request request; /* NULL if it has none */
    bool is_persistent, is_collective;

    struct {
        struct route route; /* it has no peer if nothing is to be announced */
        struct summary summary;
        struct cursor data; /* the call or its request keeps the datatype alive */
        enum sending mode;
        struct list link;      /* among the active requests that only the checker has made synchronous */
        uint64_t first_tested; /* a time, or 0 */
    } send;

    struct {
        struct datatype *type; /* a reference; NULL if it receives no message */
        bool is_of_probed;
        struct announcement *probed; /* may be NULL all the same */
    } receive;

    struct {
        struct list link; /* among the window's; empty if it is no pending access */
        struct keyed_node by_target;
    } access;
};

struct record *record_new(const struct watched_call *call, struct spot *spot);
void record_destroy(struct record *record);

/* These return NULL if there is none. */
struct record *record_of_request(const struct request *request);
struct record *record_of_handle(MPI_Request handle);

void records_start(void);
void records_stop(void);

#endif
