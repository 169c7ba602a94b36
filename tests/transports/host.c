/* Usage: conformance shm|tcp|PLUGIN
 * CONFORMANCE_SLOWNESS=N makes its pauses and its time limits N times as long. */
#include "tests/transports/host.h"

#include "transports/builtin.h"
#include "transports/node.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 10000, PAUSE_US = 200, PATIENT_POLLS = 100, LONG_PAUSE_US = 10000, CHECK_SECONDS = 30 };

const struct minimpi_transport *transport;
struct minimpi_port port;
struct board *board;
struct peer peers[PROCESSES];
uint32_t own_rank;
bool is_polling, is_network;

static struct minimpi_host host;
static const char *stage = "start";
static char problem[400];
static uint64_t members_job;
static unsigned slowness = 1;

void host_fail(const char *format, ...)
{
    char text[800];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* A transport may well give up on peers that ignore it. */
    bool is_expected = own_rank == STRANGER && board->opened > MEMBERS;
    fprintf(stderr, "%s in rank %u, %s: %s\n", is_expected ? "As expected" : "FAILED", own_rank, stage, text);
    if (is_expected)
        board->is_stranger_done = true;
    _exit(!is_expected);
}

static void explain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
}

static void warn(const char *format, ...)
{
    char text[800];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "note: %s\n", text);
}

static void require_success(int error)
{
    if (error)
        host_fail("%s (%s)", problem, strerror(error));
}

static const char *describe(struct minimpi_name name)
{
    static char text[32];

    snprintf(text, sizeof text, "rank %u", name.rank);
    return text;
}

static struct minimpi_name name_of(uint32_t rank)
{
    return rank == FOREIGN ? (struct minimpi_name){.job = members_job + board->visits}
                           : (struct minimpi_name){.job = members_job, .rank = rank};
}

/* Fails for any but a member and the latest foreign process. */
static uint32_t rank_of(struct minimpi_name name)
{
    REQUIRE(name.job == members_job ? name.rank < MEMBERS : name.job == name_of(FOREIGN).job && name.rank == 0);
    return name.job == members_job ? name.rank : FOREIGN;
}

static int find_address(struct minimpi_name name, void *address, size_t *address_size)
{
    *address_size = board->address_sizes[rank_of(name)];
    memcpy(address, board->addresses[rank_of(name)], *address_size);
    return 0;
}

static const unsigned char *find_secret(struct minimpi_name name)
{
    static unsigned char secret[MINIMPI_SECRET_SIZE] = "....... letters";

    memcpy(secret, &name.job, sizeof name.job);
    secret[MINIMPI_SECRET_SIZE - 1] = own_rank == STRANGER;
    return secret;
}

static void lose(struct minimpi_name name, const char *cause)
{
    if (name.job == host.self.job)
        host_fail("%s", cause);

    struct peer *peer = &peers[rank_of(name)];
    REQUIRE(peer->is_known && *cause);
    peer->is_lost = true;
}

static void *accept_peer(struct minimpi_name name, void *endpoint)
{
    REQUIRE(is_polling);
    if (name.job != members_job && (name.job != name_of(FOREIGN).job || peers[FOREIGN].is_lost))
        return NULL;

    uint32_t rank = rank_of(name);
    REQUIRE(!peers[rank].is_known);
    peers[rank] = (struct peer){.rank = rank, .endpoint = endpoint, .is_known = true, .was_accepted = true};
    return &peers[rank];
}

static void deliver(void *peer, const void *header, size_t header_size, const void *payload, size_t size)
{
    REQUIRE(is_polling && (uintptr_t)peer - (uintptr_t)peers < sizeof peers && ((struct peer *)peer)->is_known);
    REQUIRE((uintptr_t)header % 8 == 0);
    on_frame(peer, header, header_size, payload, size);
}

struct peer *reach(uint32_t rank)
{
    struct peer *peer = &peers[rank];

    if (!peer->is_known) {
        *peer = (struct peer){.rank = rank, .is_known = true};
        require_success(transport->connect(port.instance, name_of(rank), peer, &peer->endpoint));
    }
    return peer;
}

void forget(uint32_t rank)
{
    transport->disconnect(peers[rank].endpoint);
    peers[rank] = (struct peer){.rank = rank, .is_lost = true};
}

unsigned poll_transport(void)
{
    is_polling = true;
    unsigned count = transport->poll(port.instance);
    is_polling = false;
    return count;
}

void restart_alarm(void)
{
    alarm(CHECK_SECONDS * slowness);
}

bool is_woken_within(int milliseconds)
{
    return TEMP_FAILURE_RETRY(poll(&(struct pollfd){port.descriptor, POLLIN, 0}, 1, milliseconds * (int)slowness)) > 0;
}

void poll_or_pause(void)
{
    if (!poll_transport())
        usleep(PAUSE_US * slowness);
}

void poll_or_sleep(void)
{
    if (port.descriptor < 0) {
        poll_or_pause();
    } else if (!poll_transport()) {
        if (transport->arm(port.instance) && !is_woken_within(PATIENCE_MS))
            host_fail("the descriptor did not wake a sleeper");
        transport->disarm(port.instance);
    }
}

void meet(void)
{
    static unsigned expected;

    expected += MEMBERS;
    board->arrivals++;
    for (unsigned polls = 0; board->arrivals < expected; polls++)
        if (!poll_transport())
            usleep(polls < PATIENT_POLLS ? PAUSE_US * slowness : LONG_PAUSE_US * slowness);
}

static const struct minimpi_transport *load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct minimpi_transport *found = library ? dlsym(library, "minimpi_transport_plugin") : NULL;

    if (!found)
        host_fail("%s", dlerror());
    return found;
}

static void open_transport(uint32_t job_size)
{
    static const uint32_t ranks[] = {0, 1, 2, 3};

    host = (struct minimpi_host){.self = name_of(own_rank),
                                 .job_size = job_size,
                                 .local_size = job_size,
                                 .local_rank = name_of(own_rank).rank,
                                 .local_ranks = ranks,
                                 .registered_max = REGISTERED_MAX,
                                 .find_address = find_address,
                                 .find_secret = find_secret,
                                 .lose = lose,
                                 .accept = accept_peer,
                                 .deliver = deliver,
                                 .explain = explain,
                                 .describe = describe,
                                 .warn = warn,
                                 .fail = host_fail};
    memcpy(host.secret, find_secret(host.self), sizeof host.secret);
    port = (struct minimpi_port){.descriptor = -1, .urgent_descriptor = -1, .reminder_descriptor = -1};
    REQUIRE(transport->version == MINIMPI_TRANSPORT_VERSION && transport->name);
    require_success(transport->open(&host, &port));
    REQUIRE(port.payload_max >= MINIMPI_PAYLOAD_MIN && port.address_size <= MINIMPI_ADDRESS_MAX);
    board->address_sizes[own_rank] = port.address_size;
    memcpy(board->addresses[own_rank], port.address, port.address_size);
}

static void join_job(uint32_t job_size)
{
    for (board->opened++; board->opened < job_size;)
        usleep(PAUSE_US * slowness);
    if (transport->join)
        require_success(transport->join(port.instance, board->addresses[0], board->address_sizes[0]));
}

/* Starts and reaps the foreign processes that rank 0 asks for. */
static void run_foreign_processes(void)
{
    /* Loading a provider is slow, so they inherit that. But a child cannot use verbs that its parent has opened. */
    if (access("/dev/infiniband", F_OK) != 0) {
        open_transport(1);
        transport->close(port.instance);
    }
    alarm(0);
    for (unsigned visits = 0; !board->are_visits_over;
         usleep(visits ? PAUSE_US * slowness : LONG_PAUSE_US * slowness)) {
        if (visits == board->visits)
            continue;
        visits++;

        int status;
        pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
            restart_alarm();
            stage = "a visit";
            open_transport(1);
            board->foreign_pid = getpid();
            act_as_foreign_process();
            transport->close(port.instance);
            _exit(0);
        }
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
        if (status != 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
            host_fail("the process of visit %u ended with the status %#x", visits, (unsigned)status);
        board->foreign_pid = 0;
    }
}

static void run_process(const char *name, uint32_t job_size)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_PTRACER, getppid());
    restart_alarm();
    transport = !is_network ? &node_transport.base : strcmp(name, "tcp") == 0 ? &builtin_network : load(name);
    if (own_rank == FOREIGN) {
        run_foreign_processes();
        return;
    }
    open_transport(job_size);
    join_job(job_size);
    if (own_rank == STRANGER) {
        act_as_stranger();
        board->is_stranger_done = true;
        _exit(0);
    }
    for (const struct check *check = checks; check->name; check++) {
        stage = check->name;
        restart_alarm();
        meet();
        check->run();
        meet();
        if (own_rank == 0)
            fprintf(stderr, "passed: %s\n", stage);
    }
    stage = "close";
    transport->close(port.instance);
}

int main(int argc, char **argv)
{
    const char *factor = getenv("CONFORMANCE_SLOWNESS");
    int status;

    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(argc == 2 && board != MAP_FAILED);
    if (factor)
        slowness = (unsigned)strtoul(factor, NULL, 10);
    is_network = strcmp(argv[1], "shm") != 0;

    members_job = (uint64_t)getpid() << 32;

    uint32_t job_size = MEMBERS + is_network;
    for (uint32_t rank = 0; rank < (is_network ? PROCESSES : MEMBERS); rank++) {
        pid_t child = fork();

        REQUIRE(child >= 0);
        if (child == 0) {
            own_rank = rank;
            run_process(argv[1], job_size);
            return 0;
        }
    }
    while (wait(&status) > 0) {
        if (WIFSIGNALED(status))
            fprintf(stderr, "FAILED: a process ended with: %s\n", strsignal(WTERMSIG(status)));
        if (status != 0)
            return 1;
    }
    return 0;
}
