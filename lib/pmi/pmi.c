/* The PMI-1 client. */
#include "lib/pmi/launcher_client.h"

#include "lib/pmi/pmi_connect.h"
#include "lib/pmi/pmi_keeper.h"
#include "lib/pmi/pmi_mapping.h"
#include "lib/pmi/pmi_variables.h"
#include "lib/pmi/pmi_wire.h"
#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A value travels in hexadecimal pieces, under a key each. Every piece but the last ends in this. */
enum { MORE_PIECES = '+' };

/* Slurm reads a request into this many bytes, however long it says that a value may be. */
enum { REQUEST_MAX = 1024 };

/* Slurm's mapping takes up to 14 bytes for each rank. */
enum { LONG_LINE_MAX = 1 << 29 };

enum { ABORT_WAIT_MILLISECONDS = 1000 };

static struct {
    enum pmi_route route; /* none while there is no connection */
    int connection;
    bool is_parked;
    pid_t process; /* that made the connection; a forked child leaves it alone */
    int rank, size, application_number, universe_size;
    int value_max;
    int round; /* how often this rank has opened the launcher before; it keeps the keys of each use apart */
    char job_name[PMI_NAME_MAX + 1];
    struct rank_table nodes;
    uint32_t *local_ranks; /* NULL while closed */
    struct pmi_reader reader;
    struct pmi_line reply;
} pmi;

static int lost_launcher(const char *cause)
{
    return FAILURE(MPI_ERR_OTHER, "lost the connection to the launcher: %s", cause);
}

PRINTF(1) static int request(const char *format, ...)
{
    char line[PMI_LINE_MAX];
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof line)
        return FAILURE(MPI_ERR_INTERN, "a request to the launcher takes %d bytes", length);
    return pmi_send(pmi.connection, line, (size_t)length, 0) ? MPI_SUCCESS : lost_launcher(strerror(errno));
}

static int receive(void)
{
    ssize_t count = pmi_reader_fill(&pmi.reader, pmi.connection, 0);

    if (count <= 0)
        return lost_launcher(count < 0 ? strerror(errno) : "it has ended, or does not accept this user");
    return MPI_SUCCESS;
}

static int check_reply(const char *command)
{
    if (!pmi_is(&pmi.reply, command))
        return FAILURE(MPI_ERR_OTHER, "the launcher answered \"%s\", not \"%s\"", pmi_text(&pmi.reply, "cmd"), command);
    return MPI_SUCCESS;
}

/* Reads the next line into pmi.reply. */
static int await(const char *command)
{
    while (!pmi_reader_next(&pmi.reader, &pmi.reply))
        TRY(receive());
    return check_reply(command);
}

/* The same for a line that may be longer than the launcher's own limit. It is kept in `*text`, which the caller frees.
 */
static int await_long(const char *command, char **text)
{
    for (size_t length = 0, capacity = 0;;) {
        const char *piece;
        size_t size;
        bool is_last = pmi_reader_piece(&pmi.reader, &piece, &size);

        if (length + size >= capacity) {
            capacity = 2 * (length + size) + 1;
            char *longer = capacity < LONG_LINE_MAX ? realloc(*text, capacity) : NULL;
            if (!longer)
                return lost_launcher("its answer is too long to keep");
            *text = longer;
        }
        memcpy(*text + length, piece, size);
        length += size;
        (*text)[length] = '\0';
        if (is_last)
            break;
        TRY(receive());
    }
    pmi_parse_line(*text, &pmi.reply);
    return check_reply(command);
}

static bool was_refused(void)
{
    int code;

    return pmi_parse_number(pmi_text(&pmi.reply, "rc"), &code) && code != 0;
}

static int await_success(const char *command)
{
    TRY(await(command));
    if (was_refused())
        return FAILURE(MPI_ERR_OTHER, "the launcher's %s is a refusal: %s", command, pmi_text(&pmi.reply, "msg"));
    return MPI_SUCCESS;
}

static int to_number(const char *text, const char *name, int *number)
{
    if (!pmi_parse_number(text, number))
        return FAILURE(MPI_ERR_OTHER, "the launcher's %s is \"%s\", not a number", name, text ? text : "");
    return MPI_SUCCESS;
}

static int reply_number(const char *field, int *number)
{
    return to_number(pmi_text(&pmi.reply, field), field, number);
}

static int await_number(const char *command, const char *field, int *number)
{
    TRY(await_success(command));
    return reply_number(field, number);
}

static void keep_job_name(void)
{
    snprintf(pmi.job_name, sizeof pmi.job_name, "%s", pmi_text(&pmi.reply, "kvsname"));
}

static void disconnect(void)
{
    close(pmi.connection);
    pmi.route = PMI_ROUTE_NONE;
    pmi.reader.start = pmi.reader.end = 0;
}

static int learn_rank(void)
{
    if (pmi.route == PMI_ROUTE_PORT) {
        int id;

        TRY(to_number(getenv("PMI_ID"), "PMI_ID", &id));
        TRY(request("cmd=initack pmiid=%d\n", id));
        TRY(await("initack"));
        TRY(await_number("set", "size", &pmi.size));
        TRY(await_number("set", "rank", &pmi.rank));
        TRY(await("set"));
    } else {
        TRY(to_number(pmi_variable("PMI_RANK"), "PMI_RANK", &pmi.rank));
        TRY(to_number(pmi_variable("PMI_SIZE"), "PMI_SIZE", &pmi.size));
    }
    if (pmi.rank < 0 || pmi.rank >= pmi.size)
        return FAILURE(MPI_ERR_OTHER, "the launcher calls this process rank %d of %d", pmi.rank, pmi.size);
    return MPI_SUCCESS;
}

/* mpiexec refuses a process whose rank another one has taken, which makes it a job of one. */
static int greet_own_launcher(void)
{
    TRY(request("cmd=join rank=%d\n", pmi.rank));
    TRY(await("join_result"));
    if (was_refused()) {
        disconnect();
        return MPI_SUCCESS;
    }
    keep_job_name();
    pmi.value_max = PMI_VALUE_MAX;
    TRY(reply_number("appnum", &pmi.application_number));
    TRY(reply_number("universe", &pmi.universe_size));
    return reply_number("round", &pmi.round);
}

/* Our mpiexec reads what a rank has sent before it judges the rank's exit, so there is no need to wait. */
static void pmi_pause(void)
{
    if (pmi.route == PMI_ROUTE_OWN)
        (void)request("cmd=leave paused=1\n");
    else if (!pmi.is_parked)
        pmi.is_parked = pmi_park(pmi.connection);
}

static int unpark(void)
{
    if (pmi.is_parked && !pmi_unpark(pmi.connection))
        return lost_launcher("the program has closed its descriptor, or has none to spare");
    pmi.is_parked = false;
    return MPI_SUCCESS;
}

static int initialize(void)
{
    TRY(request("cmd=init pmi_version=1 pmi_subversion=1\n"));
    return await_success("response_to_init");
}

static int pmi_resume(void)
{
    return pmi.route == PMI_ROUTE_OWN ? initialize() : unpark();
}

/* A launcher may judge an exit before a keeper has spoken, so a process that can speak for itself does. */
static void say_goodbye(void)
{
    if (pmi.route == PMI_ROUTE_NONE || pmi.process != getpid() || pmi.local_ranks || unpark() != MPI_SUCCESS)
        return;
    if (request("cmd=finalize\n") == MPI_SUCCESS)
        (void)await("finalize_ack");
    disconnect();
}

static int greet_standard_launcher(void)
{
    TRY(initialize());
    TRY(request("cmd=get_maxes\n"));
    TRY(await_number("maxes", "vallen_max", &pmi.value_max));
    if (pmi.value_max < PMI_KEY_MAX)
        return FAILURE(MPI_ERR_OTHER, "the launcher's values hold only %d bytes", pmi.value_max);
    TRY(request("cmd=get_appnum\n"));
    TRY(await_number("appnum", "appnum", &pmi.application_number));
    TRY(request("cmd=get_universe_size\n"));
    TRY(await_number("universe_size", "size", &pmi.universe_size));
    TRY(request("cmd=get_my_kvsname\n"));
    TRY(await_success("my_kvsname"));
    keep_job_name();
    return atexit(say_goodbye) == 0 ? MPI_SUCCESS : FAILURE_NO_MEMORY();
}

static int greet(void)
{
    TRY(learn_rank());
    return pmi.route == PMI_ROUTE_OWN ? greet_own_launcher() : greet_standard_launcher();
}

static int reach_launcher(void)
{
    TRY(pmi_connect(&pmi.route, &pmi.connection));
    if (pmi.route == PMI_ROUTE_NONE)
        return MPI_SUCCESS;
    pmi.process = getpid();

    int error = greet();
    if (error != MPI_SUCCESS)
        disconnect();
    return error;
}

/* Slurm's mapping then puts each rank on a node of its own. */
static bool is_layout_arbitrary(void)
{
    const char *distribution = getenv("SLURM_DISTRIBUTION");

    return distribution && starts_with(distribution, "arbitrary");
}

/* An empty table gives every rank node 0, which is right for our mpiexec. */
static int learn_nodes(struct rank_table *nodes)
{
    char *text = NULL;

    if (pmi.route == PMI_ROUTE_OWN || pmi.size == 1)
        return MPI_SUCCESS;
    TRY(request("cmd=get kvsname=%s key=PMI_process_mapping\n", pmi.job_name));

    int error = await_long("get_result", &text);
    bool is_known = error == MPI_SUCCESS && !was_refused() && !is_layout_arbitrary() &&
                    pmi_mapping_parse(pmi_text(&pmi.reply, "value"), (uint32_t)pmi.size, nodes);
    free(text);
    TRY(error);
    if (is_known)
        return MPI_SUCCESS;
    rank_table_clear(nodes);
    return pmi_mapping_survey((uint32_t)pmi.rank, (uint32_t)pmi.size, nodes);
}

static void forget_nodes(void)
{
    rank_table_clear(&pmi.nodes);
    free(pmi.local_ranks);
    pmi.local_ranks = NULL;
}

static uint32_t pmi_node_of(uint32_t rank)
{
    return rank_table_at(&pmi.nodes, rank);
}

static int find_local_ranks(struct launch *launch)
{
    TRY(learn_nodes(&pmi.nodes));

    uint32_t node = pmi_node_of(launch->rank), count = 1;

    for (uint32_t rank = 0; rank < launch->size; rank++)
        count += rank != launch->rank && pmi_node_of(rank) == node;
    if (pmi.nodes.is_out_of_memory || !(pmi.local_ranks = calloc(count, sizeof *pmi.local_ranks)))
        return FAILURE_NO_MEMORY();
    for (uint32_t rank = 0; launch->local_size < count; rank++) {
        if (rank == launch->rank)
            launch->local_rank = launch->local_size;
        if (pmi_node_of(rank) == node)
            pmi.local_ranks[launch->local_size++] = rank;
    }
    launch->local_ranks = pmi.local_ranks;
    return MPI_SUCCESS;
}

static int pmi_open(struct launch *launch, bool *joined)
{
    if (pmi.route == PMI_ROUTE_NONE)
        TRY(reach_launcher());
    if (pmi.route == PMI_ROUTE_NONE || pmi.process != getpid())
        return MPI_SUCCESS;
    TRY(unpark());
    *joined = true;
    if (!launch)
        return MPI_SUCCESS;
    *launch = (struct launch){.rank = (uint32_t)pmi.rank,
                              .size = (uint32_t)pmi.size,
                              .application_number = pmi.application_number,
                              .universe_size = MAX(pmi.universe_size, pmi.size),
                              .parent_port = pmi.round == 0 ? getenv(PMI_PARENT_VARIABLE) : NULL};

    int error = find_local_ranks(launch);
    if (error != MPI_SUCCESS)
        forget_nodes();
    return error;
}

static const char hex_digits[] = "0123456789abcdef";

/* A piece starts with an 'x', since launchers do not take an empty value. */
static void encode_piece(const unsigned char *bytes, size_t count, bool is_last, char text[PMI_VALUE_MAX])
{
    *text++ = 'x';
    for (size_t i = 0; i < count; i++) {
        *text++ = hex_digits[bytes[i] >> 4];
        *text++ = hex_digits[bytes[i] & 15];
    }
    if (!is_last)
        *text++ = MORE_PIECES;
    *text = '\0';
}

/* Appends a piece to the `*size` bytes at `bytes`. Returns false if it is malformed or does not fit. */
static bool decode_piece(const char *text, unsigned char *bytes, size_t capacity, size_t *size, bool *is_last)
{
    if (*text++ != 'x')
        return false;
    for (; text[0] && text[1]; text += 2) {
        const char *high = strchr(hex_digits, text[0]), *low = strchr(hex_digits, text[1]);

        if (!high || !low || *size == capacity)
            return false;
        bytes[(*size)++] = (unsigned char)((high - hex_digits) << 4 | (low - hex_digits));
    }
    *is_last = !*text;
    return *is_last || *text == MORE_PIECES;
}

static int pmi_put(const char *key, const void *value, size_t size)
{
    size_t room = REQUEST_MAX - sizeof "cmd=post kvsname= key= value=\n" - strlen(pmi.job_name) - PMI_KEY_MAX;
    size_t piece_size = (MIN((size_t)pmi.value_max, room) - sizeof "x+") / 2;
    bool is_acknowledged = pmi.route != PMI_ROUTE_OWN; /* our mpiexec saves the round trip */
    const unsigned char *bytes = value;
    char text[PMI_VALUE_MAX];

    for (int piece = 0;; piece++, bytes += piece_size, size -= piece_size) {
        bool is_last = size <= piece_size;

        encode_piece(bytes, MIN(size, piece_size), is_last, text);
        TRY(request("cmd=%s kvsname=%s key=%d-%d-%d-%s value=%s\n", is_acknowledged ? "put" : "post", pmi.job_name,
                    pmi.round, pmi.rank, piece, key, text));
        if (is_acknowledged)
            TRY(await_success("put_result"));
        if (is_last)
            return MPI_SUCCESS;
    }
}

static int pmi_fence(void)
{
    TRY(request("cmd=barrier_in\n"));
    return await_success("barrier_out");
}

static int pmi_get(uint32_t rank, const char *key, void *value, size_t capacity, size_t *size)
{
    bool is_last = false;

    *size = 0;
    for (int piece = 0; !is_last; piece++) {
        TRY(request("cmd=get kvsname=%s key=%d-%u-%d-%s\n", pmi.job_name, pmi.round, rank, piece, key));
        TRY(await("get_result"));
        if (was_refused() || !decode_piece(pmi_text(&pmi.reply, "value"), value, capacity, size, &is_last))
            return FAILURE(MPI_ERR_OTHER, "rank %u has published no \"%s\" of at most %zu bytes", rank, key, capacity);
    }
    return MPI_SUCCESS;
}

static void pmi_close(void)
{
    forget_nodes();
    pmi.round++;
    if (pmi.route == PMI_ROUTE_OWN) {
        (void)request("cmd=leave\n");
        disconnect();
    } else {
        pmi_pause();
    }
}

void launcher_tell_wait(const char *fields)
{
    if (pmi.route == PMI_ROUTE_OWN && pmi.process == getpid())
        (void)request("cmd=waiting %s\n", fields ? fields : "");
}

bool launcher_is_interrupted(void)
{
    return pmi.route == PMI_ROUTE_OWN && request("cmd=interrupted\n") == MPI_SUCCESS &&
           await("interrupted_result") == MPI_SUCCESS && !was_refused();
}

static void pmi_abort(int status)
{
    /* Other launchers may report an exit that overtakes the request as a crash, so give them time to act. */
    if (request("cmd=abort exitcode=%d\n", status) == MPI_SUCCESS && pmi.route != PMI_ROUTE_OWN)
        poll(&(struct pollfd){.fd = pmi.connection, .events = POLLIN}, 1, ABORT_WAIT_MILLISECONDS);
}

bool launcher_own_program(char path[PATH_MAX])
{
    char link[32];

    if (pmi.route != PMI_ROUTE_OWN)
        return false;
    snprintf(link, sizeof link, "/proc/%d/exe", process_at_other_end(pmi.connection));
    return realpath(link, path) != NULL;
}

const struct launcher_client pmi_client = {pmi_open,  pmi_put,    pmi_fence, pmi_get,   pmi_node_of,
                                           pmi_pause, pmi_resume, pmi_close, pmi_abort, NULL};
