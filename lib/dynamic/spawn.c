/* Comm_spawn and Comm_spawn_multiple. The root opens a port and has the children started with its name; they connect to
 * it in MPI_Init, while the parents accept. */
#include "lib/dynamic/spawn.h"

#include "lib/coll/coll.h"
#include "lib/construct/construct.h"
#include "lib/core/call.h"
#include "lib/core/front.h"
#include "lib/dynamic/port.h"

#include <stdlib.h>

/* The arguments that count only at the root. */
struct order {
    bool is_multiple;
    int count;
    const char *const *commands;
    char **const *argv; /* may be NULL */
    const int *maxprocs;
    const MPI_Info *info;
};

struct spawn {
    struct port *port;
    struct brood brood;
    struct launcher_program *programs;
    int slots; /* the sum of maxprocs, once those have been checked */
};

static int take_programs(const struct order *order, struct spawn *spawn)
{
    long long slots = 0;

    if (order->count < 1)
        return ERROR(MPI_ERR_ARG, "count is %d", order->count);
    TRY(check_pointer(order->commands, "array_of_commands"));
    TRY(check_pointer(order->maxprocs, "array_of_maxprocs"));
    TRY(check_pointer(order->info, "array_of_info"));
    for (int i = 0; i < order->count; i++) {
        if (order->maxprocs[i] < 1 && order->is_multiple)
            return ERROR(MPI_ERR_ARG, "array_of_maxprocs[%d] is %d", i, order->maxprocs[i]);
        if (order->maxprocs[i] < 1)
            return ERROR(MPI_ERR_ARG, "maxprocs is %d", order->maxprocs[i]);
        slots += order->maxprocs[i];
    }
    if (slots > INT_MAX)
        return ERROR(MPI_ERR_ARG, "array_of_maxprocs adds up to %lld", slots);
    spawn->slots = (int)slots;

    spawn->programs = calloc((unsigned)order->count, sizeof *spawn->programs);
    if (!spawn->programs)
        return ERROR_NO_MEMORY();
    for (int i = 0; i < order->count; i++)
        TRY(spawn_program_take(order->is_multiple ? i : -1, order->commands[i], order->argv ? order->argv[i] : NULL,
                               order->maxprocs[i], order->info[i], &spawn->programs[i]));
    return MPI_SUCCESS;
}

static int start_children(const struct order *order, struct spawn *spawn)
{
    TRY(take_programs(order, spawn));
    TRY(port_open(&spawn->port));
    return brood_start(&spawn->brood, spawn->programs, order->count, port_name_of(spawn->port));
}

static void fill_codes(int **next, int count, int code)
{
    for (int i = 0; *next && i < count; i++)
        *(*next)++ = minimpi_front.convert_error ? minimpi_front.convert_error(code) : code;
}

/* Collective. Only the root knows how long the arrays are, and which entries stand for processes that were left out. */
static int hand_out_codes(struct comm *comm, int root, const struct order *order, const struct spawn *spawn, int error,
                          int *codes)
{
    bool is_root = comm->rank == root;
    int slots_left = spawn->slots;

    for (int i = 0; i == 0 || slots_left > 0; i++) {
        struct {
            int started, missing, slots_left;
        } run = {.missing = spawn->slots};

        if (is_root && error == MPI_SUCCESS) {
            run.started = spawn->programs[i].count;
            run.missing = order->maxprocs[i] - run.started;
            run.slots_left = slots_left - order->maxprocs[i];
        }
        TRY(coll_bcast(comm, &run, sizeof run, root));
        fill_codes(&codes, run.started, MPI_SUCCESS);
        fill_codes(&codes, run.missing, error == MPI_SUCCESS ? MPI_ERR_SPAWN : error);
        slots_left = run.slots_left;
    }
    return error;
}

static int spawn_children(const struct order *order, int root, MPI_Comm handle, MPI_Comm *intercomm, int *codes)
{
    struct spawn spawn = {0};
    struct comm *comm, *children = NULL;

    TRY(comm_find_intra(handle, "comm", &comm));
    struct appointment appointment = {.origin = "an intercommunicator from MPI_Comm_spawn",
                                      .root = root,
                                      .error = clear_output(intercomm, "intercomm"),
                                      .deadline = NEVER,
                                      .objection = &spawn.brood.failure};
    brood_init(&spawn.brood, call_name(current_call));
    if (comm->rank == root && appointment.error == MPI_SUCCESS)
        appointment.error = start_children(order, &spawn);
    appointment.port_name = spawn.port ? port_name_of(spawn.port) : NULL;

    int error = keep_appointment(comm, SERVER, &appointment, &children);
    brood_finish(&spawn.brood, error == MPI_SUCCESS);
    if (spawn.port)
        port_close(spawn.port);
    if (error == MPI_SUCCESS)
        comm_give(children, intercomm);
    if (error == MPI_SUCCESS || error_class_of(error) == MPI_ERR_SPAWN)
        error = hand_out_codes(comm, root, order, &spawn, error, codes);
    for (int i = 0; spawn.programs && i < order->count; i++)
        free(spawn.programs[i].variables);
    free(spawn.programs);
    return error;
}

#include "api/dynamic/spawn.inc"
