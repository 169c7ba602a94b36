/* Endpoints for processes of other jobs. Each side maps the other's mailbox and pool out of the other's segment, and
 * makes the ring that it writes in a file of its own. From then on the endpoint is like any other. */
#include "transports/shm/foreign_endpoint.h"
#include "support/descriptor.h"
#include "support/memory_file.h"
#include "transports/shm/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t page_offset(uint64_t place)
{
    return place % (size_t)sysconf(_SC_PAGESIZE);
}

/* Returns NULL, with errno set, also if the file is too short, since touching the mapping would then raise SIGBUS. */
static void *map_part(int file, uint64_t offset, size_t size)
{
    size_t skipped = page_offset(offset);
    struct stat status;

    if (fstat(file, &status) != 0)
        return NULL;
    if (offset % APART != 0 || offset > (uint64_t)status.st_size || size > (uint64_t)status.st_size - offset) {
        errno = EPROTO;
        return NULL;
    }
    char *pages = mmap(NULL, skipped + size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)(offset - skipped));
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, skipped + size, MADV_DONTDUMP);
    return pages + skipped;
}

static void unmap_part(const void *part, size_t size)
{
    size_t skipped = page_offset((uintptr_t)part);

    if (part)
        munmap((char *)part - skipped, skipped + size);
}

/* Returns a free place in the table of endpoints, or 0 if there is no memory for one. */
static uint32_t find_place(struct shm *shm)
{
    for (uint32_t place = shm->host->local_size; place < shm->places; place++)
        if (!shm->endpoints[place])
            return place;

    struct endpoint **endpoints = reallocarray(shm->endpoints, shm->places + 1, sizeof(struct endpoint *));
    if (!endpoints)
        return 0;
    shm->endpoints = endpoints;
    endpoints[shm->places] = NULL;
    places_set(shm, shm->places + 1);
    return shm->places - 1;
}

int foreign_endpoint_invite(struct shm *shm, void *peer, void **result, struct node_invitation *invitation,
                            int files[NODE_FILES])
{
    uint32_t place = find_place(shm);
    struct endpoint *endpoint = place ? endpoint_new(shm, place) : NULL;

    if (!endpoint)
        return explain_errno(shm->host, "allocate an endpoint");
    endpoint->peer = peer;
    endpoint->heap.segment = -1;

    int file = memory_file_create("minimpi-ring", ring_size(RING_SLOTS));
    if (file < 0 || !(endpoint->out = map_part(file, 0, ring_size(RING_SLOTS)))) {
        int error = explain_errno(shm->host, "create shared memory");

        descriptor_close(&file);
        foreign_endpoint_disconnect(endpoint);
        return error;
    }
    endpoint->out_lane = (struct lane){endpoint->out->slots, RING_SLOTS - 1};
    endpoint->capacity = RING_SLOTS;
    *invitation = (struct node_invitation){.version = LAYOUT_VERSION,
                                           .ring_slots = RING_SLOTS,
                                           .place = place,
                                           .mailbox = (uint64_t)((char *)shm->mailbox - shm->segment.base),
                                           .pool = (uint64_t)(shm->pool - shm->segment.base),
                                           .heap = (uint64_t)segment_heap_start(&shm->segment)};
    files[NODE_RING_FILE] = file;
    files[NODE_SEGMENT_FILE] = shm->segment.file;
    *result = endpoint;
    return 0;
}

int foreign_endpoint_join(void *argument, const struct node_invitation *invitation, const int files[NODE_FILES])
{
    struct endpoint *endpoint = argument;

    if (invitation->version != LAYOUT_VERSION || invitation->ring_slots != RING_SLOTS) {
        endpoint->shm->host->explain("it uses another build of minimpi; run both jobs with the same one");
        return EPROTO;
    }
    endpoint->own_place = invitation->place;
    endpoint->heap.offset = (off_t)invitation->heap;
    /* The ring comes last, since it is what makes a poll look at the endpoint. */
    if ((endpoint->heap.segment = fcntl(files[NODE_SEGMENT_FILE], F_DUPFD_CLOEXEC, FIRST_OWN_DESCRIPTOR)) < 0 ||
        !(endpoint->mailbox = map_part(files[NODE_SEGMENT_FILE], invitation->mailbox, sizeof(struct mailbox))) ||
        !(endpoint->pool = map_part(files[NODE_SEGMENT_FILE], invitation->pool, SIDE_SIZE)) ||
        !(endpoint->in = map_part(files[NODE_RING_FILE], 0, ring_size(RING_SLOTS))))
        return explain_errno(endpoint->shm->host, "map its shared memory");
    endpoint->in_lane = (struct lane){endpoint->in->slots, RING_SLOTS - 1};
    return 0;
}

bool foreign_endpoint_has_frames(void *argument)
{
    struct endpoint *endpoint = argument;

    return endpoint->in && ring_announce_unread(endpoint);
}

void foreign_endpoint_unmap(struct endpoint *endpoint)
{
    unmap_part(endpoint->out, ring_size(RING_SLOTS));
    unmap_part(endpoint->in, ring_size(RING_SLOTS));
    unmap_part(endpoint->pool, SIDE_SIZE);
    unmap_part(endpoint->mailbox, sizeof(struct mailbox));
    descriptor_close(&endpoint->heap.segment);
}

void foreign_endpoint_disconnect(void *argument)
{
    struct endpoint *endpoint = argument;

    ring_abandon(endpoint);
    watching_forget(endpoint);
    endpoint_free(endpoint);
}
