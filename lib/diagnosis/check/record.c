#include "lib/diagnosis/check/record.h"

#include <stdlib.h>

static struct keyed_queue by_ticket;
static struct list records = LIST_EMPTY(records);

struct record *record_new(const struct watched_call *call, struct spot *spot)
{
    struct record *record = check_allocate(sizeof *record);

    record->spot = record->buffers.spot = spot;
    record->is_persistent = call->function->manner == CALL_PERSISTENT;
    record->is_collective = call->function->is_collective;
    list_init(&record->send.link);
    list_init(&record->access.link);
    list_append(&records, &record->link);
    keyed_queue_add(&by_ticket, (struct queue_key){call->ticket, 0}, &record->node);
    return record;
}

void record_destroy(struct record *record)
{
    buffers_clear(&record->buffers);
    if (record->receive.type)
        datatype_release(record->receive.type);
    free(record->receive.probed);
    list_remove(&record->send.link);
    list_remove(&record->link);
    keyed_queue_remove(&by_ticket, &record->node);
    free(record);
}

struct record *record_of_request(const struct request *request)
{
    struct keyed_node *node = *keyed_queue_place(&by_ticket, (struct queue_key){call_ticket(request->call), 0});

    return node ? CONTAINER_OF(node, struct record, node) : NULL;
}

struct record *record_of_handle(MPI_Request handle)
{
    const struct request *request = request_lookup(handle);

    return request ? record_of_request(request) : NULL;
}

void records_start(void)
{
    keyed_queue_init(&by_ticket);
}

void records_stop(void)
{
    LIST_EACH (link, &records)
        record_destroy(CONTAINER_OF(link, struct record, link));
    keyed_queue_clear(&by_ticket);
}
