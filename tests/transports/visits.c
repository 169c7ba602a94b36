/* Processes of other jobs, which visit rank 0. It outlives whatever becomes of them, and keeps nothing of theirs.
 * CONFORMANCE_VISITS=N sets how many come and go in the second check, and CONFORMANCE_FATES=N keeps to the first N
 * fates. In the first check each fate comes twice, or CONFORMANCE_ROUNDS times. */
#include "tests/transports/conformance.h"

#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { GREETINGS = 3, TALK = 20, REFUSALS = 20, REGION = 8 << 20, VISITS = 32 };

/* A provider may remember each address that it has seen. */
enum { BYTES_PER_VISIT = 512, BYTES_SLACK = 64 << 10, DESCRIPTORS_SLACK = 2 };

/* What it may register in place of the buffers that a stopped process holds. */
enum { SPARES_MAX = 6 << 20 };

enum fate { LEAVES, DIES_IDLE, RETURNS, DIES_UNMET, DIES_SENDING, DIES_RECEIVING, DIES_REGISTERED, GOES_SILENT, FATES };

static size_t setting(const char *name, size_t otherwise)
{
    const char *text = getenv(name);

    return text ? strtoul(text, NULL, 10) : otherwise;
}

static size_t fates_among(size_t first)
{
    size_t limit = setting("CONFORMANCE_FATES", FATES);

    return limit < first ? limit : first;
}

/* A barrier between rank 0 and the foreign process. */
static void keep_step(void)
{
    unsigned target = (board->step++ | 1) + 1;

    while (board->step < target)
        poll_or_pause();
}

/* The foreign process speaks first on every other visit. */
static void talk(uint32_t rank, uint32_t count)
{
    uint32_t total = peers[rank].sent + count;

    if ((own_rank == FOREIGN) == board->visits % 2)
        await_frames(rank, total);
    for (uint32_t i = 0; i < count; i++)
        send_next(reach(rank));
    await_frames(rank, total);
    keep_step();
}

static void part_and_return(uint32_t rank)
{
    forget(rank);
    peers[rank].is_lost = false;
    keep_step();
    talk(rank, TALK);
}

static void register_region(void)
{
    static char region[REGION];
    void *registration;

    board->key_size = transport->memory ? transport->memory->register_region(port.instance, region, REGION,
                                                                             MINIMPI_MAY_READ | MINIMPI_MAY_WRITE,
                                                                             board->key, &registration)
                                        : 0;
}

void act_as_foreign_process(void)
{
    enum fate fate = board->fate;

    if (fate == DIES_UNMET)
        pause();
    if (fate == DIES_REGISTERED)
        register_region();
    talk(0, GREETINGS);
    if (fate == RETURNS)
        part_and_return(0);
    if (fate == LEAVES || fate == RETURNS) {
        forget(0);
        return;
    }
    for (;;) {
        if (fate == DIES_SENDING)
            send_next(&peers[0]);
        else
            pause();
    }
}

static void kill_foreign_process(void)
{
    REQUIRE(kill(board->foreign_pid, SIGKILL) == 0);
    while (board->foreign_pid)
        poll_or_pause();
}

static void flood(void)
{
    for (unsigned refusals = 0, count = 0; refusals < REFUSALS && count < 2000; count++) {
        refusals = try_send(reach(FOREIGN)) ? 0 : refusals + 1;
        if (refusals)
            poll_or_pause();
    }
}

static void give_up(void)
{
    forget(FOREIGN);
    await_frames(FOREIGN, 0);
}

/* One copy is under way at the death, and one starts after it. */
static void copy_across_death(void)
{
    static char bytes[REGION];
    struct outcome outcomes[2] = {{.completion = {on_copied}}, {.completion = {on_copied}}};
    struct minimpi_copy copy = {false, &(struct iovec){bytes, REGION}, 1, &(struct minimpi_span){0, REGION}, 1, NULL};
    struct minimpi_remote remote = {0};
    void *endpoint = peers[FOREIGN].endpoint;
    unsigned posted = 0;

    if (!board->key_size || !transport->memory->attach(endpoint, board->key, board->key_size, REGION, &remote)) {
        kill_foreign_process();
        give_up();
        return;
    }
    for (int i = 0; i < 2; i++) {
        copy.write = (board->visits + i) % 2;
        copy.completion = &outcomes[i].completion;
        posted += transport->memory->copy(endpoint, &remote, &copy) == MINIMPI_POSTED;
        if (i == 0)
            kill_foreign_process();
    }
    give_up();
    transport->memory->detach(NULL, &remote);
    while (outcomes[0].calls + outcomes[1].calls < posted)
        poll_or_sleep();
}

/* Rank 1 must still get its frames, though the foreign process's never leave. */
static void outlast_silence(void)
{
    REQUIRE(kill(board->foreign_pid, SIGSTOP) == 0);
    flood();
    give_up();
    for (int i = 0; i < TALK; i++)
        send_next(&peers[1]);
    await_frames(1, 0);
    check_rest();
    kill_foreign_process();
}

static void meet_fate(enum fate fate)
{
    if (fate == RETURNS)
        part_and_return(FOREIGN);
    if (fate == DIES_SENDING)
        await_frames(FOREIGN, GREETINGS + TALK);
    if (fate == DIES_RECEIVING)
        flood();
    if (fate != LEAVES && fate != RETURNS)
        kill_foreign_process();
    if (fate == DIES_UNMET || fate == DIES_SENDING || fate == DIES_RECEIVING)
        flood();
    give_up();
}

static void host_visit(enum fate fate)
{
    restart_alarm();
    if (setting("CONFORMANCE_SLOWNESS", 0))
        fprintf(stderr, "visit %u has fate %d\n", board->visits + 1, fate);
    board->fate = fate;
    board->step = 0;
    board->visits++;
    peers[FOREIGN].is_lost = false;
    while (!board->foreign_pid)
        if (!poll_transport())
            usleep(5000);
    if (fate != DIES_UNMET)
        talk(FOREIGN, GREETINGS);
    if (fate == DIES_REGISTERED)
        copy_across_death();
    else if (fate == GOES_SILENT)
        outlast_silence();
    else
        meet_fate(fate);
    while (board->foreign_pid)
        poll_or_pause();
}

void check_fates(void)
{
    uint32_t before = peers[0].received;
    uint64_t registered = port.registered;
    size_t rounds = setting("CONFORMANCE_ROUNDS", 2);

    meet();
    alarm(0); /* each visit has a time of its own */
    if (is_network && own_rank == 1 && fates_among(FATES) > GOES_SILENT)
        for (uint32_t total = before + (uint32_t)rounds * TALK; peers[0].received < total;)
            if (!poll_transport())
                usleep(50000);
    if (!is_network || own_rank != 0)
        return;
    for (unsigned i = 0; i < rounds * fates_among(FATES); i++)
        host_visit(i / rounds);
    REQUIRE(port.registered <= registered + SPARES_MAX);
    check_rest();
}

static size_t count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;

    REQUIRE(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void host_visits(size_t count)
{
    for (size_t i = 0; i < count && fates_among(FATES); i++)
        host_visit(i / 2 % fates_among(DIES_UNMET + 1));
    check_rest();
}

void check_churn(void)
{
    size_t count = setting("CONFORMANCE_VISITS", VISITS);

    if (!is_network || own_rank != 0) {
        for (alarm(0); is_network && !board->are_visits_over;)
            if (!poll_transport())
                usleep(50000);
        return;
    }

    /* A network may probe the members a second or two after its last frame to them, and hold a buffer until
     * they answer. */
    for (unsigned pauses = 0; count > 0 && pauses < 250; pauses += !poll_transport())
        usleep(10000);

    size_t descriptors = count_descriptors(), heap = mallinfo2().uordblks;
    host_visits(count);
    fprintf(stderr, "note: %zu visits took the descriptors from %zu to %zu, and the heap from %zu to %zu bytes\n",
            count, descriptors, count_descriptors(), heap, mallinfo2().uordblks);
    REQUIRE(count_descriptors() <= descriptors + DESCRIPTORS_SLACK);
    REQUIRE(mallinfo2().uordblks <= heap + BYTES_SLACK + count * BYTES_PER_VISIT);
    board->are_visits_over = true;
}
