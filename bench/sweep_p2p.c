/* The sweep's point-to-point rows. Most pass data round the ring of all ranks. */
#include "bench.h"

enum { DEEP_QUEUE = 1000, BURST = 16 };

static void start_exchange(size_t size, uint64_t seed, MPI_Request requests[2])
{
    write_own(size, seed);
    MPI_Irecv(incoming, words_in(size), MPI_UINT64_T, previous_rank(), 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(outgoing, words_in(size), MPI_UINT64_T, next_rank(), 0, MPI_COMM_WORLD, &requests[1]);
}

static void exchange(size_t size, uint64_t seed)
{
    MPI_Request requests[2];

    start_exchange(size, seed, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    check_from(previous_rank(), size, seed);
}

static void tested_exchange(size_t size, uint64_t seed)
{
    MPI_Request requests[2];

    start_exchange(size, seed, requests);
    for (int is_done = false; !is_done;)
        MPI_Testall(2, requests, &is_done, MPI_STATUSES_IGNORE);
    check_from(previous_rank(), size, seed);
}

static void sendrecv(size_t size, uint64_t seed)
{
    shift(1, outgoing, incoming, size, seed);
}

static void to_self(size_t size, uint64_t seed)
{
    shift(0, outgoing, incoming, size, seed);
}

static void replace(size_t size, uint64_t seed)
{
    write_words(incoming, size, stamp_of(rank, seed));
    MPI_Sendrecv_replace(incoming, words_in(size), MPI_UINT64_T, next_rank(), 0, previous_rank(), 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    check_from(previous_rank(), size, seed);
}

static void synchronous(size_t size, uint64_t seed)
{
    MPI_Request request;

    write_own(size, seed);
    MPI_Irecv(incoming, words_in(size), MPI_UINT64_T, previous_rank(), 0, MPI_COMM_WORLD, &request);
    MPI_Ssend(outgoing, words_in(size), MPI_UINT64_T, next_rank(), 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_from(previous_rank(), size, seed);
}

static MPI_Request persistent_pair[2];

static void make_persistent(size_t size)
{
    MPI_Recv_init(incoming, words_in(size), MPI_UINT64_T, previous_rank(), 0, MPI_COMM_WORLD, &persistent_pair[0]);
    MPI_Send_init(outgoing, words_in(size), MPI_UINT64_T, next_rank(), 0, MPI_COMM_WORLD, &persistent_pair[1]);
}

static void free_persistent(void)
{
    MPI_Request_free(&persistent_pair[0]);
    MPI_Request_free(&persistent_pair[1]);
}

static void persistent(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_Startall(2, persistent_pair);
    MPI_Waitall(2, persistent_pair, MPI_STATUSES_IGNORE);
    check_from(previous_rank(), size, seed);
}

static void probed(size_t size, uint64_t seed)
{
    MPI_Request request;
    MPI_Status status;
    int count;

    write_own(size, seed);
    MPI_Isend(outgoing, words_in(size), MPI_UINT64_T, next_rank(), 0, MPI_COMM_WORLD, &request);
    MPI_Probe(previous_rank(), MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_UINT64_T, &count);
    MPI_Recv(incoming, count, MPI_UINT64_T, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_from(previous_rank(), size, seed);
}

static void burst(size_t size, uint64_t seed)
{
    MPI_Request requests[2 * BURST];
    int words = words_in(size);

    write_own(BURST * size, seed);
    for (int i = 0; i < BURST; i++)
        MPI_Irecv(&incoming[(size_t)i * words], words, MPI_UINT64_T, previous_rank(), i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < BURST; i++)
        MPI_Isend(&outgoing[(size_t)i * words], words, MPI_UINT64_T, next_rank(), i, MPI_COMM_WORLD,
                  &requests[BURST + i]);
    MPI_Waitall(2 * BURST, requests, MPI_STATUSES_IGNORE);
    check_from(previous_rank(), BURST * size, seed);
}

/* Rank 0 takes a result from each worker as it comes, and then answers them all. */
static void workers(size_t size, uint64_t seed)
{
    MPI_Status status;

    if (rank > 0) {
        write_own(size, seed);
        MPI_Send(outgoing, words_in(size), MPI_UINT64_T, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return;
    }
    for (int i = 1; i < rank_count; i++) {
        MPI_Recv(incoming, words_in(size), MPI_UINT64_T, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        check_from(status.MPI_SOURCE, size, seed);
    }
    for (int worker = 1; worker < rank_count; worker++)
        MPI_Send(NULL, 0, MPI_BYTE, worker, 0, MPI_COMM_WORLD);
}

static void deep_queue(size_t size, uint64_t seed)
{
    static MPI_Request requests[DEEP_QUEUE];

    write_own(DEEP_QUEUE * size, seed);
    for (int tag = 0; tag < DEEP_QUEUE; tag++)
        MPI_Isend(&outgoing[tag], 1, MPI_UINT64_T, next_rank(), tag, MPI_COMM_WORLD, &requests[tag]);
    for (int tag = DEEP_QUEUE - 1; tag >= 0; tag--)
        MPI_Recv(&incoming[tag], 1, MPI_UINT64_T, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(DEEP_QUEUE, requests, MPI_STATUSES_IGNORE);
    check_from(previous_rank(), DEEP_QUEUE * size, seed);
}

static void empty_probe(size_t size, uint64_t seed)
{
    int is_there;

    (void)size;
    (void)seed;
    MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
    require(!is_there, "a probe found a message that nobody sent");
}

const struct row sweep_p2p_rows[] = {
    {"sweep-p2p-exchange",
     "Irecv, Isend and Waitall round the ring",
     {8, 256, 4 * KIB, 12 * KIB, 40 * KIB, 100 * KIB, 512 * KIB, 2 * MIB, 8 * MIB},
     .step = exchange},
    {"sweep-p2p-tested",
     "the same, with a loop of Testall",
     {8, 10 * KIB, 40 * KIB, 512 * KIB},
     .step = tested_exchange},
    {"sweep-p2p-sendrecv", "Sendrecv round the ring", {8, 4 * KIB, 100 * KIB, 2 * MIB}, .step = sendrecv},
    {"sweep-p2p-replace", "Sendrecv_replace", {8, 40 * KIB, 2 * MIB}, .step = replace},
    {"sweep-p2p-ssend", "Irecv and Ssend", {8, 10 * KIB, 40 * KIB}, .step = synchronous},
    {"sweep-p2p-persistent",
     "Startall and Waitall",
     {8, 40 * KIB},
     .step = persistent,
     .begin = make_persistent,
     free_persistent},
    {"sweep-p2p-probe", "Isend, Probe and Recv", {8, 4 * KIB, 100 * KIB}, .step = probed},
    {"sweep-p2p-burst", "16 messages at once round the ring", {8, 96, KIB, 16 * KIB, 128 * KIB}, .step = burst},
    {"sweep-p2p-self", "Sendrecv to itself", {8, 4 * KIB, 40 * KIB, 100 * KIB, 2 * MIB}, .step = to_self},
    {"sweep-p2p-workers", "rank 0 receives from any source, and answers", {8, 16 * KIB, 512 * KIB}, .step = workers},
    {"sweep-p2p-deep", "1,000 receives from any source, by tag in reverse", {8}, .step = deep_queue},
    {"sweep-p2p-iprobe", "Iprobe that finds nothing", .step = empty_probe},
    {0},
};
