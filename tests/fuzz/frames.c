/* The handlers of point-to-point and window frames, datatype layouts among them. The input is a script of MPI calls on
 * a running job, mixed with what happens to their frames (see mirror.h). Ending the job over a frame is no finding. */
#include "support/compiler.h"
#include "support/message.h"
#include "tests/fuzz/isolate.h"
#include "tests/fuzz/mirror.h"

#include <mpi.h>

enum { PEER = 1, SLOTS = 8, WINDOW_SIZE = 300000, REGION_SIZE = 4096, BSEND_SIZE = 100000 };

/* A buffer is as small as it may be, and is freed as soon as its request is complete. */
static struct slot {
    MPI_Request request;
    void *buffer;
} slots[SLOTS];

/* `count` elements take count * extent bytes, of which count * ints are data. */
struct shape {
    MPI_Datatype type;
    int count, ints, extent;
};

static struct shape shapes[3];
static MPI_Win windows[2]; /* a plain and a dynamic one */
static MPI_Aint regions[2];
static MPI_Group peer_group;

static struct shape take_shape(void)
{
    static const int counts[] = {1, 0, 2, 9, 300, 1100, 6000, 17000};
    uint8_t choice = input_byte(&script);
    struct shape shape = shapes[choice / COUNT_OF(counts) % COUNT_OF(shapes)];

    shape.count = counts[choice % COUNT_OF(counts)];
    return shape;
}

static void *allocate(size_t size)
{
    void *buffer = malloc(MAX(size, 1));

    REQUIRE(buffer);
    return buffer;
}

static void test(struct slot *slot)
{
    int is_done;

    MPI_Test(&slot->request, &is_done, MPI_STATUS_IGNORE);
    if (slot->request == MPI_REQUEST_NULL) {
        free(slot->buffer);
        slot->buffer = NULL;
    }
}

static void start_message(struct slot *slot, uint8_t choice)
{
    struct shape shape = take_shape();
    int tag = choice / 8 % 2;
    MPI_Comm comm = MPI_COMM_WORLD;

    slot->buffer = allocate((size_t)shape.count * shape.extent);
    if (choice % 8 < 2)
        MPI_Isend(slot->buffer, shape.count, shape.type, PEER, tag, comm, &slot->request);
    else if (choice % 8 == 2)
        MPI_Issend(slot->buffer, shape.count, shape.type, PEER, tag, comm, &slot->request);
    else if (choice % 8 == 3)
        MPI_Ibsend(slot->buffer, shape.count, shape.type, PEER, tag, comm, &slot->request);
    else if (choice % 8 == 4)
        MPI_Iallreduce(MPI_IN_PLACE, slot->buffer, shape.count, MPI_INT, MPI_BOR, comm, &slot->request);
    else if (choice % 8 == 5)
        MPI_Irecv(slot->buffer, shape.count, shape.type, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &slot->request);
    else
        MPI_Irecv(slot->buffer, shape.count, shape.type, PEER, tag, comm, &slot->request);
}

/* It receives by what the frame claims, as programs do. */
static void receive_probed(struct slot *slot)
{
    MPI_Message message;
    MPI_Status status;
    int found = 0, size = 0;

    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
    if (!found)
        return;
    MPI_Get_count(&status, MPI_BYTE, &size);
    size = MIN(MAX(size, 0), WINDOW_SIZE);
    slot->buffer = allocate((size_t)size);
    MPI_Imrecv(slot->buffer, size, MPI_BYTE, &message, &slot->request);
}

static void start_access(struct slot *slot, uint8_t choice)
{
    static int operands[2], result;
    struct shape shape = take_shape();
    MPI_Win window = windows[choice / 8 % 2];
    MPI_Aint place = (choice / 8 % 2 ? regions[choice / 16 % 2] : 0) + (MPI_Aint)sizeof(int) * (choice / 32);
    int count = shape.count, ints = count * shape.ints;
    int *data = slot->buffer = allocate(2 * sizeof(int) * ints);
    MPI_Request *request = &slot->request;

    if (choice % 8 < 2)
        MPI_Rput(data + ints, ints, MPI_INT, PEER, place, count, shape.type, window, request);
    else if (choice % 8 < 4)
        MPI_Rget(data + ints, ints, MPI_INT, PEER, place, count, shape.type, window, request);
    else if (choice % 8 == 4)
        MPI_Raccumulate(data + ints, ints, MPI_INT, PEER, place, count, shape.type, MPI_BXOR, window, request);
    else if (choice % 8 == 5)
        MPI_Compare_and_swap(&operands[0], &operands[1], &result, MPI_INT, PEER, place, window);
    else
        MPI_Rget_accumulate(data, ints, MPI_INT, data + ints, ints, MPI_INT, PEER, place, count, shape.type,
                            choice % 8 == 6 ? MPI_REPLACE : MPI_NO_OP, window, request);
}

static void synchronize(uint8_t choice)
{
    MPI_Win window = windows[choice / 8 % 2];

    if (choice % 8 < 2) {
        MPI_Win_flush(PEER, window);
    } else if (choice % 8 == 2) {
        MPI_Win_unlock(PEER, window);
    } else if (choice % 8 == 3) {
        MPI_Win_lock(choice & 16 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, PEER, 0, window);
    } else if (choice % 8 == 4) {
        MPI_Win_fence(choice & 16 ? MPI_MODE_NOSUCCEED : 0, window);
    } else if (choice % 8 == 5) {
        MPI_Win_post(peer_group, 0, window);
        MPI_Win_start(peer_group, 0, window);
    } else if (choice % 8 == 6) {
        MPI_Win_complete(window);
        MPI_Win_wait(window);
    } else {
        MPI_Win_free(&windows[choice / 8 % 2]);
    }
}

static void take_step(uint8_t step)
{
    struct slot *slot = &slots[step / 8 % SLOTS];

    mirror_note_call();
    if (step % 8 == 0)
        synchronize(input_byte(&script));
    else if (step % 8 == 1)
        mirror_invent_frame();
    else if (step % 8 == 2 && slot->request != MPI_REQUEST_NULL)
        MPI_Cancel(&slot->request);
    else if (step % 8 <= 3 || slot->buffer)
        test(slot);
    else if (step % 8 == 4)
        receive_probed(slot);
    else if (step % 8 == 5)
        start_access(slot, input_byte(&script));
    else
        start_message(slot, input_byte(&script));
}

static void play(struct input input)
{
    for (script = input; script.size > 0;)
        take_step(input_byte(&script));
    for (size_t i = 0; i < COUNT_OF(windows); i++)
        MPI_Win_flush(PEER, windows[i]);
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        mirror_note_call();
        MPI_Wait(&slot->request, MPI_STATUS_IGNORE);
    }
}

static void make_shapes(void)
{
    shapes[0] = (struct shape){MPI_INT, .ints = 1, .extent = sizeof(int)};
    shapes[1] = (struct shape){.ints = 2, .extent = 3 * sizeof(int)};
    shapes[2] = (struct shape){.ints = 3, .extent = 4 * sizeof(int)};
    MPI_Type_vector(2, 1, 2, MPI_INT, &shapes[1].type);
    MPI_Type_indexed(2, (int[]){1, 2}, (int[]){3, 0}, MPI_INT, &shapes[2].type);
    MPI_Type_commit(&shapes[1].type);
    MPI_Type_commit(&shapes[2].type);
}

static void make_windows(void)
{
    MPI_Group world;

    MPI_Win_create(allocate(WINDOW_SIZE), WINDOW_SIZE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[0]);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &windows[1]);
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        char *region = allocate(REGION_SIZE);

        MPI_Win_attach(windows[1], region, REGION_SIZE / 2);
        MPI_Win_attach(windows[1], region + REGION_SIZE / 2, REGION_SIZE / 2);
        MPI_Get_address(region, &regions[i]);
        MPI_Win_lock(MPI_LOCK_SHARED, PEER, 0, windows[i]);
        MPI_Win_set_errhandler(windows[i], MPI_ERRORS_RETURN);
    }
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, (int[]){PEER}, &peer_group);
}

static void end_cleanly(int status)
{
    (void)status;
    isolate_finish();
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    setenv("MINIMPI_UNEXPECTED_LIMIT", "128K", 1);
    MPI_Init(count, arguments);
    make_shapes();
    make_windows();
    MPI_Buffer_attach(allocate(BSEND_SIZE), BSEND_SIZE);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++)
        slot->request = MPI_REQUEST_NULL;
    message_on_fatal(end_cleanly);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    isolate(play, (struct input){data, size});
    return 0;
}
