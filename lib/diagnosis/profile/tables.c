/* A rank's tables: a sparse file in memory, which grows with the program's sites and peers but not with time. */
#include "lib/core/runtime.h"
#include "lib/diagnosis/profile/internal.h"
#include "support/memory_file.h"

#include <stdlib.h>

enum { TABLES_MAX = 64 << 20 };

struct known_wait {
    struct keyed_node node;
    struct record_wait *wait;
    struct known_wait *next;
};

struct recorder recorder;

static size_t capacity;
static struct keyed_queue waits;
static struct known_wait *all_waits;

int tables_open(void)
{
    capacity = MAX(MIN(memory_file_limit(), TABLES_MAX), sizeof *recorder.header);
    int file = memory_file_create("minimpi-profile", capacity);
    void *memory = file < 0 ? MAP_FAILED : mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    if (memory == MAP_FAILED) {
        int error = errno;

        descriptor_close(&file);
        return ERROR(MPI_ERR_NO_MEM, "no memory for the tables of MINIMPI_PROFILE or MINIMPI_TRACE: %s",
                     resource_error(error));
    }
    recorder = (struct recorder){.header = memory, .files = {file, -1}};
    recorder.header->sizes[RECORD_TABLES] = sizeof *recorder.header;
    recorder.pairs = calloc((size_t)runtime.size, sizeof(struct record_pair *));
    keyed_queue_init(&waits);
    return recorder.pairs ? MPI_SUCCESS : ERROR_NO_MEMORY();
}

void tables_close(void)
{
    for (struct known_wait *next; all_waits; all_waits = next) {
        next = all_waits->next;
        free(all_waits);
    }
    keyed_queue_clear(&waits);
    free(recorder.pairs);
    munmap(recorder.header, capacity);
    descriptor_close(&recorder.files[RECORD_TABLES]);
    recorder = (struct recorder){0};
}

void *tables_add(enum item_kind kind, size_t size)
{
    uint64_t *used = &recorder.header->sizes[RECORD_TABLES];
    struct item *item = (void *)((char *)recorder.header + *used);

    if (size > capacity - *used) {
        recorder.header->are_tables_full = true;
        return NULL;
    }
    item->kind = kind;
    *used += size;
    return item;
}

struct record_pair *tables_add_pair(int rank)
{
    struct record_pair *pair = tables_add(ITEM_PAIR, sizeof *pair);

    if (pair)
        pair->rank = rank;
    return recorder.pairs[rank] = pair;
}

struct record_wait *tables_find_wait(const struct record_site *site, int rank)
{
    struct queue_key key = {site->number, (uint32_t)rank};
    struct keyed_node *node = *keyed_queue_place(&waits, key);

    if (node)
        return CONTAINER_OF(node, struct known_wait, node)->wait;

    struct known_wait *known = malloc(sizeof *known);
    struct record_wait *wait = known ? tables_add(ITEM_WAIT, sizeof *wait) : NULL;
    if (!wait) {
        free(known);
        return NULL;
    }
    wait->site = site->number;
    wait->rank = rank;
    *known = (struct known_wait){.wait = wait, .next = all_waits};
    all_waits = known;
    keyed_queue_add(&waits, key, &known->node);
    return wait;
}
