/* Memory as an RDMA device has it: a region must be registered, within a budget, and is reached by a key, some time
 * after the copy was asked for. A copy that a device would answer with a protection error ends the job. Cross-memory
 * calls stand in for the device, and nothing is really pinned. */
#include "erratic.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { REGISTRATIONS_MAX = 1024, FAULT_CHANCES = 12 };
enum { STATE_PROCESS, STATE_PLACE, STATE_SERIAL };

struct registration {
    uint64_t serial; /* 0 if the entry is free */
    uint64_t address, size;
    unsigned rights;
};

/* The owner, where it keeps the registration, and the serial that this must still have. */
struct key {
    uint64_t state[3];
};

struct late_copy {
    struct chore chore;
    bool is_foreign;
    struct minimpi_remote remote;
    struct minimpi_copy copy;
    struct iovec local[MINIMPI_COPY_PIECES];
    struct minimpi_span spans[MINIMPI_COPY_PIECES];
};

static struct registration registrations[REGISTRATIONS_MAX];
static bool is_on, is_faulty;

bool pinning_open(void)
{
    const char *mode = getenv("ERRATIC_PINNING");

    is_faulty = mode && strcmp(mode, "faulty") == 0;
    is_on = is_faulty || (mode && strcmp(mode, "on") == 0);
    port->has_rdma = is_on;
    port->atomic_sizes = is_on && !is_faulty ? sizeof(uint32_t) + sizeof(uint64_t) : 0;
    return is_on || !mode;
}

static bool has_fault(void)
{
    return is_faulty && one_in(FAULT_CHANCES);
}

static size_t register_memory(void *instance, void *address, size_t size, unsigned rights, void *bytes, void **handle)
{
    struct registration *entry = registrations;

    (void)instance;
    while (entry < registrations + REGISTRATIONS_MAX && entry->serial)
        entry++;
    if (!is_on || entry == registrations + REGISTRATIONS_MAX || size > host->registered_max - port->registered ||
        has_fault())
        return 0;
    *entry = (struct registration){++port->registrations, (uintptr_t)address, size, rights};
    port->registered += size;
    if (port->registered_peak < port->registered)
        port->registered_peak = port->registered;
    *handle = entry;

    struct key key = {{(uint64_t)getpid(), (uintptr_t)entry, entry->serial}};
    memcpy(bytes, &key, sizeof key);
    return sizeof key;
}

static void deregister_memory(void *handle)
{
    struct registration *entry = handle;

    if (!entry->serial)
        host->fail("a region was deregistered twice");
    entry->serial = 0;
    port->registered -= entry->size;
}

static bool attach(void *endpoint, const void *key, size_t key_size, size_t size, struct minimpi_remote *remote)
{
    (void)endpoint;
    (void)size;
    if (key_size != sizeof(struct key) || has_fault())
        return false;
    remote->mapped = NULL;
    memcpy(remote->state, key, key_size);
    return true;
}

static void detach(void *endpoint, struct minimpi_remote *remote)
{
    (void)endpoint;
    if (!remote->state[STATE_SERIAL])
        host->fail("a region was detached twice");
    remote->state[STATE_SERIAL] = 0;
}

/* Returns 0 or an errno value. Another job may have given this one up, and its regions with it. */
static int move_bytes(const struct minimpi_remote *remote, const struct minimpi_copy *copy, bool may_be_stale)
{
    pid_t process = (pid_t)remote->state[STATE_PROCESS];
    struct registration entry;
    struct iovec there[MINIMPI_COPY_PIECES] = {{(void *)(uintptr_t)remote->state[STATE_PLACE], sizeof entry}};
    size_t size = 0;

    if (process_vm_readv(process, &(struct iovec){&entry, sizeof entry}, 1, there, 1, 0) < 0)
        return errno;
    if (entry.serial != remote->state[STATE_SERIAL] && may_be_stale)
        return ESTALE;
    if (entry.serial != remote->state[STATE_SERIAL])
        host->fail("a copy used the key of a region that is no longer registered");
    if (!(entry.rights & (copy->write ? MINIMPI_MAY_WRITE : MINIMPI_MAY_READ)))
        host->fail("a copy used a region against its rights");
    for (size_t i = 0; i < copy->remote_count; i++) {
        struct minimpi_span span = copy->remote[i];

        if (span.offset > entry.size || span.size > entry.size - span.offset)
            host->fail("a copy reached beyond its registered region");
        there[i] = (struct iovec){(void *)(uintptr_t)(entry.address + span.offset), span.size};
        size += span.size;
    }
    /* A copy that fails may have moved some of its bytes. */
    size_t count = has_fault() ? copy->remote_count / 2 : copy->remote_count;
    ssize_t moved =
        (copy->write ? process_vm_writev : process_vm_readv)(process, copy->local, copy->local_count, there, count, 0);
    return moved == (ssize_t)size ? 0 : EIO;
}

static void run_copy(struct chore *chore)
{
    struct late_copy *late = (struct late_copy *)chore;

    complete_later(late->copy.completion, move_bytes(&late->remote, &late->copy, late->is_foreign));
    free(late);
}

static enum minimpi_result start_copy(void *endpoint, const struct minimpi_remote *remote,
                                      const struct minimpi_copy *copy)
{
    if (!remote->state[STATE_SERIAL] || copy->local_count > MINIMPI_COPY_PIECES ||
        copy->remote_count > MINIMPI_COPY_PIECES)
        host->fail("a copy breaks the contract");

    bool may_delay = is_stormy();
    if (may_delay && one_in(8)) {
        wake_soon();
        return MINIMPI_RETRY;
    }
    if (!may_delay || !copy->completion || one_in(8))
        return move_bytes(remote, copy, is_foreign(endpoint)) == 0 ? MINIMPI_DONE : MINIMPI_FAILED;

    struct late_copy *late = take_memory(sizeof *late);
    late->chore.run = run_copy;
    late->is_foreign = is_foreign(endpoint);
    late->remote = *remote;
    late->copy = *copy;
    late->copy.local = memcpy(late->local, copy->local, copy->local_count * sizeof *copy->local);
    late->copy.remote = memcpy(late->spans, copy->remote, copy->remote_count * sizeof *copy->remote);
    do_later(&late->chore);
    return MINIMPI_POSTED;
}

static uint64_t updated(const struct minimpi_update *update, uint64_t old)
{
    const uint64_t results[] = {
        [MINIMPI_ADD] = old + update->operand, [MINIMPI_AND] = old & update->operand,
        [MINIMPI_OR] = old | update->operand,  [MINIMPI_XOR] = old ^ update->operand,
        [MINIMPI_SWAP] = update->operand,      [MINIMPI_COMPARE_SWAP] = old == update->compare ? update->operand : old};

    return results[update->operation];
}

static int move_number(const struct minimpi_remote *remote, const struct minimpi_update *update, uint64_t *value,
                       bool write)
{
    uint32_t four = (uint32_t)*value;
    struct iovec here = {update->size == sizeof four ? (void *)&four : value, update->size};
    int error = move_bytes(
        remote, &(struct minimpi_copy){write, &here, 1, &(struct minimpi_span){update->offset, update->size}, 1, NULL},
        false);

    if (update->size == sizeof four)
        *value = four;
    return error;
}

/* A lock on the owner's folder in /proc makes updates atomic among themselves and, as with a device, with nothing else.
 */
static enum minimpi_result start_update(void *endpoint, const struct minimpi_remote *remote,
                                        const struct minimpi_update *update)
{
    char path[32];

    (void)endpoint;
    if (one_in(8)) {
        wake_soon();
        return MINIMPI_RETRY;
    }
    snprintf(path, sizeof path, "/proc/%d", (int)remote->state[STATE_PROCESS]);

    int folder = open(path, O_RDONLY | O_CLOEXEC);
    if (folder < 0 || TEMP_FAILURE_RETRY(flock(folder, LOCK_EX)) != 0 || update->offset % update->size)
        host->fail("an update is misaligned, or cannot lock %s", path);
    *update->old = 0;

    int error = move_number(remote, update, update->old, false);
    if (!error)
        error = move_number(remote, update, &(uint64_t){updated(update, *update->old)}, true);
    close(folder);
    complete_later(update->completion, error);
    return MINIMPI_POSTED;
}

const struct minimpi_memory pinning_memory = {
    .register_region = register_memory,
    .deregister_region = deregister_memory,
    .attach = attach,
    .detach = detach,
    .copy = start_copy,
    .update = start_update,
};
