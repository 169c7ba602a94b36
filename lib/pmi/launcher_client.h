/* What launcher.c needs from each way of being started. The functions mean what their namesakes in launcher.h do. */
#ifndef LIB_PMI_LAUNCHER_CLIENT_H
#define LIB_PMI_LAUNCHER_CLIENT_H

#include "lib/pmi/launcher.h"
#include "progress/start.h"
#include "support/system.h"

#include <errno.h>

#define FAILURE(error_class, ...) (progress_explain(__VA_ARGS__), error_class)
#define FAILURE_NO_MEMORY() FAILURE(MPI_ERR_NO_MEM, "out of memory%s", resource_limits(ENOMEM))

struct launcher_services {
    void (*publish)(const char *key, const char *port);
    void (*lookup)(const char *key, char port[MPI_MAX_PORT_NAME]);
    void (*unpublish)(const char *key);
    bool (*spawn)(const struct launcher_program programs[], int count, const char *port_entry, uint64_t *job);
    bool (*has_ended)(uint64_t job);
};

struct launcher_client {
    /* Succeeds with `*joined` false if this process is not one that the client's kind of launcher started. Without
     * `launch` it only connects, for an abort, and waits for no other process. */
    int (*open)(struct launch *launch, bool *joined);
    int (*put)(const char *key, const void *value, size_t size);
    int (*fence)(void);
    /* Called only in a job of several. */
    int (*get)(uint32_t rank, const char *key, void *value, size_t capacity, size_t *size);
    uint32_t (*node_of)(uint32_t rank); /* called only if the job spans nodes */
    void (*pause)(void);
    int (*resume)(void);
    void (*close)(void);                      /* also while paused */
    void (*abort)(int status);                /* the caller exits afterwards */
    const struct launcher_services *services; /* or NULL */
};

extern const struct launcher_client pmix_client, pmi_client, alone_client;

#endif
