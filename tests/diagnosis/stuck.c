/* Programs that never end by themselves, one for each name. reports.py has what must be said about them. */
#include "tests/harness/check.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

#define SCENE(name)                                                                                                    \
    static void name##_scene(void);                                                                                    \
    __attribute__((constructor)) static void list_##name(void)                                                         \
    {                                                                                                                  \
        scenes[scene_count++] = (struct scene){#name, name##_scene};                                                   \
    }                                                                                                                  \
    static void name##_scene(void)

enum { LARGE = 1 << 20 };

static struct scene {
    const char *name;
    void (*play)(void);
} scenes[96];
static int scene_count, rank, size, next, previous;
static char data[LARGE], other[LARGE];

static void receive(int source, int tag, MPI_Comm comm)
{
    CHECK(MPI_Recv(other, LARGE, MPI_BYTE, source, tag, comm, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

static MPI_Comm named_copy(const char *name)
{
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_name(comm, name);
    return comm;
}

static MPI_Win named_window(void)
{
    MPI_Win window;
    void *base;

    MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_set_name(window, "halo");
    return window;
}

static MPI_Group group_of(int member)
{
    MPI_Group world, group;

    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &member, &group);
    return group;
}

static MPI_Comm session_comm(MPI_Session *session)
{
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    MPI_Comm comm = session_world(*session);
    rank = rank_in(comm);
    return comm;
}

SCENE(tag)
{
    if (rank == 1)
        MPI_Send(data, 1, MPI_BYTE, 0, 8, WORLD);
    if (rank == 0)
        MPI_Recv(data, 1, MPI_BYTE, 1, 7, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

SCENE(comm)
{
    MPI_Comm comm = named_copy("rows");

    if (rank == 1)
        MPI_Send(data, 1, MPI_BYTE, 0, 7, comm);
    else
        receive(1, 7, WORLD);
}

SCENE(source)
{
    MPI_Sendrecv(data, 1, MPI_BYTE, next, 3, other, 1, MPI_BYTE, next, 3, WORLD, MPI_STATUS_IGNORE);
}

SCENE(posted_tag)
{
    MPI_Request request;

    if (rank == 0) {
        MPI_Irecv(other, LARGE, MPI_BYTE, 1, 1, WORLD, &request);
        MPI_Barrier(WORLD);
    } else {
        MPI_Send(data, LARGE, MPI_BYTE, 0, 2, WORLD);
    }
}

SCENE(large_sends)
{
    MPI_Send(data, LARGE, MPI_BYTE, next, 0, WORLD);
    receive(previous, 0, WORLD);
}

SCENE(synchronous_sends)
{
    MPI_Ssend(data, 1, MPI_BYTE, next, 0, WORLD);
}

SCENE(receives)
{
    printf("rank %d came this far\n", rank);
    receive(next, 0, WORLD);
}

SCENE(own_tags)
{
    receive(next, rank, WORLD);
}

SCENE(halves)
{
    MPI_Comm half;

    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    if (rank == 1)
        receive(1, 4, half);
    else if (rank % 2)
        MPI_Barrier(half);
}

SCENE(probe)
{
    MPI_Message message;

    if (rank == 0)
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Mprobe(0, 5, WORLD, &message, MPI_STATUS_IGNORE);
}

SCENE(waits)
{
    MPI_Request requests[3];
    int indices[3], count;

    for (int i = 0; i < 3; i++)
        MPI_Irecv(&other[i], 1, MPI_BYTE, 0, i, WORLD, &requests[i]);
    if (rank == 0)
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    else if (rank == 1)
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    else if (rank == 2)
        MPI_Waitany(3, requests, indices, MPI_STATUS_IGNORE);
    else
        MPI_Waitsome(3, requests, &count, indices, MPI_STATUSES_IGNORE);
}

SCENE(requests)
{
    MPI_Comm copy = named_copy("rows"), unused;
    MPI_Request request;

    if (rank == 0)
        MPI_Isendrecv(data, 1, MPI_BYTE, MPI_PROC_NULL, 0, other, 1, MPI_BYTE, 1, 6, WORLD, &request);
    else if (rank == 1)
        MPI_Psend_init(data, 2, 1, MPI_BYTE, 2, 9, WORLD, MPI_INFO_NULL, &request);
    else if (rank == 2)
        MPI_Precv_init(data, 2, 1, MPI_BYTE, 1, 9, WORLD, MPI_INFO_NULL, &request);
    else if (rank == 3)
        MPI_Ssend_init(data, 1, MPI_BYTE, 4, 2, WORLD, &request);
    else if (rank == 4)
        MPI_Ibarrier(WORLD, &request);
    else
        MPI_Comm_idup(copy, &unused, &request);
    if (rank >= 1 && rank <= 3)
        MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENE(persistent)
{
    MPI_Request request;

    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
    if (rank == 0)
        MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENE(collectives)
{
    if (rank == 0)
        MPI_Reduce(data, other, 1, MPI_INT, MPI_SUM, 0, WORLD);
    else
        MPI_Bcast(data, 1, MPI_BYTE, 0, WORLD);
}

/* The two exchange messages of the same size. */
SCENE(alike_collectives)
{
    if (rank == 0)
        MPI_Allreduce(data, other, 1, MPI_INT, MPI_SUM, WORLD);
    else
        MPI_Allgather(data, 1, MPI_INT, other, 1, MPI_INT, WORLD);
}

SCENE(passed_collective)
{
    if (rank == 0)
        MPI_Bcast(data, 0, MPI_BYTE, 0, WORLD);
    else
        MPI_Barrier(WORLD);
    receive(next, 0, WORLD);
}

SCENE(forms)
{
    MPI_Request request = MPI_REQUEST_NULL;

    if (rank == 0)
        MPI_Ibarrier(WORLD, &request);
    else
        MPI_Barrier(WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENE(roots)
{
    MPI_Bcast(data, 1, MPI_BYTE, next, WORLD);
}

SCENE(passed_root)
{
    MPI_Bcast(data, rank == 0 ? LARGE : 1, MPI_BYTE, rank, named_copy("rows"));
    receive(0, 0, WORLD);
}

/* On enough ranks, the two sizes take different algorithms. */
SCENE(counts)
{
    MPI_Bcast(data, rank == 0 ? 0 : LARGE, MPI_BYTE, 0, named_copy("rows"));
}

SCENE(order)
{
    MPI_Comm comms[] = {named_copy("rows"), named_copy("columns")};

    MPI_Barrier(comms[rank % 2]);
}

SCENE(constructors)
{
    MPI_Comm comm;
    MPI_Group world;

    MPI_Comm_group(WORLD, &world);
    if (rank == 0)
        MPI_Comm_split(WORLD, 0, 0, &comm);
    else if (rank == 1)
        MPI_Comm_create_group(WORLD, world, 0, &comm);
    else
        MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, 0, 11, &comm);
}

static MPI_Comm join_halves(int tag)
{
    MPI_Comm half, both;

    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, tag, &both);
    MPI_Comm_set_name(both, "both");
    return both;
}

SCENE(intercomm)
{
    MPI_Comm both = join_halves(0);

    if (rank != 3)
        MPI_Barrier(both);
}

SCENE(no_root)
{
    MPI_Bcast(data, 1, MPI_BYTE, 0, join_halves(0));
}

SCENE(leaders)
{
    join_halves(rank % 2);
}

SCENE(extra_barrier)
{
    if (rank == 1)
        MPI_Barrier(WORLD);
}

SCENE(extra_gather)
{
    if (rank == 0)
        MPI_Gatherv(data, 1, MPI_BYTE, other, (int[]){1, 1}, (int[]){0, 1}, MPI_BYTE, 0, WORLD);
}

SCENE(extra_copy)
{
    if (rank == 0)
        named_copy("rows");
}

SCENE(lock)
{
    MPI_Win window = named_window();

    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Barrier(WORLD);
    if (rank != 0)
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
    MPI_Barrier(WORLD);
}

SCENE(shared_lock)
{
    MPI_Win window = named_window();

    if (rank != 0)
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Barrier(WORLD);
}

SCENE(all_locks_held)
{
    MPI_Win window = named_window();

    if (rank == 1)
        MPI_Win_lock_all(0, window);
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, window);
    MPI_Barrier(WORLD);
}

SCENE(all_locks_wanted)
{
    MPI_Win window = named_window();

    if (rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, 0, window);
    MPI_Barrier(WORLD);
    if (rank != 1)
        MPI_Win_lock_all(0, window);
    MPI_Barrier(WORLD);
}

SCENE(epochs)
{
    MPI_Win window = named_window();

    if (rank == 0) {
        MPI_Win_start(group_of(2), 0, window);
        MPI_Put(data, 1, MPI_BYTE, 2, 0, 1, MPI_BYTE, window);
    } else if (rank == 1) {
        MPI_Win_post(group_of(2), 0, window);
        MPI_Win_wait(window);
    } else {
        MPI_Win_fence(0, window);
    }
}

SCENE(limit)
{
    for (int i = 0; rank == 0 && i < 1000000; i++)
        MPI_Send(data, 1000, MPI_BYTE, 1, 0, WORLD);
    MPI_Barrier(WORLD);
}

SCENE(bsend)
{
    MPI_Buffer_attach(other, LARGE);
    for (int i = 0; i < 2; i++)
        MPI_Bsend(data, 600000, MPI_BYTE, next, 0, WORLD);
}

SCENE(probed_bsend)
{
    MPI_Message message;

    MPI_Buffer_attach(other, LARGE);
    for (int tag = 0; rank == 0 && tag < 2; tag++)
        MPI_Bsend(data, 600000, MPI_BYTE, 1, tag, WORLD);
    MPI_Mprobe(0, 1, WORLD, &message, MPI_STATUS_IGNORE);
}

SCENE(detach)
{
    void *buffer;

    MPI_Buffer_attach(other, LARGE);
    if (rank == 0)
        MPI_Bsend(data, 600000, MPI_BYTE, 1, 3, WORLD);
    MPI_Buffer_detach(&buffer, &size);
}

static void *idle(void *unused)
{
    while (pause())
        continue;
    return unused;
}

static void *receive_tag_1(void *unused)
{
    receive(next, 1, WORLD);
    return unused;
}

static void *nap(void *unused)
{
    sleep_milliseconds(400);
    return unused;
}

static void receive_beside(void *(*function)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, function, NULL) == 0);
    receive(next, 0, WORLD);
}

SCENE(idle_pool)
{
    receive_beside(idle);
}

SCENE(threads_idle)
{
    receive_beside(idle);
}

static void *park(void *unused)
{
    sem_t never;

    CHECK(sem_init(&never, false, 0) == 0);
    while (sem_wait(&never) != 0)
        continue;
    return unused;
}

static void *join_parked(void *unused)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, park, NULL) == 0);
    pthread_join(thread, NULL);
    return unused;
}

SCENE(threads_parked)
{
    receive_beside(join_parked);
}

SCENE(operations)
{
    MPI_Allreduce(MPI_IN_PLACE, &(int){1}, 1, MPI_INT, rank == 1 ? MPI_MAX : MPI_SUM, WORLD);
}

/* The communicator has an arena by then. */
SCENE(later_operations)
{
    for (int i = 0; i < 1000; i++)
        MPI_Allreduce(MPI_IN_PLACE, &(int){1}, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce(&(int){1}, &(int){0}, 1, MPI_INT, rank == 1 ? MPI_MAX : MPI_SUM, 0, WORLD);
}

SCENE(threads_waiting)
{
    receive_beside(receive_tag_1);
}

SCENE(threads_ending)
{
    receive_beside(nap);
}

static void announce(void)
{
    if (rank == 1)
        dprintf(STDOUT_FILENO, "started\n");
}

SCENE(computing)
{
    announce();
    if (rank == 0)
        idle(NULL);
    receive(0, 2, WORLD);
}

SCENE(port)
{
    char name[MPI_MAX_PORT_NAME];

    if (rank == 0)
        MPI_Open_port(MPI_INFO_NULL, name);
    receive(next, 0, WORLD);
}

SCENE(accept)
{
    char name[MPI_MAX_PORT_NAME];
    MPI_Comm client;

    MPI_Open_port(MPI_INFO_NULL, name);
    announce();
    MPI_Comm_accept(name, MPI_INFO_NULL, 0, WORLD, &client);
}

SCENE(connected)
{
    char *arguments[] = {"computing", NULL};
    MPI_Comm children;

    MPI_Comm_spawn(program_invocation_name, arguments, 1, MPI_INFO_NULL, 0, WORLD, &children, MPI_ERRCODES_IGNORE);
    receive(next, 0, WORLD);
}

SCENE(traced)
{
    printf("%d\n", rank == 1 ? getpid() : 0);
    fflush(stdout);
    if (rank == 0)
        CHECK(getchar() == '\n');
    receive(next, 0, WORLD);
}

SCENE(session_left)
{
    MPI_Session session;
    MPI_Comm comm = session_comm(&session);

    if (rank == 0)
        receive(1, 0, comm);
    sleep_milliseconds(400);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

SCENE(session_barrier)
{
    MPI_Session session;
    MPI_Comm comm = session_comm(&session);

    if (rank == 0)
        MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

SCENE(session_full)
{
    MPI_Session session;
    MPI_Comm comm = session_comm(&session);
    int process = getpid();

    /* Until it has left, rank 1 would take the messages, and throttle their sender. */
    MPI_Bcast(&process, 1, MPI_INT, 1, comm);
    while (rank == 0 && kill(process, 0) == 0)
        sleep_milliseconds(1);
    for (int i = 0; rank == 0 && i < 100000000; i++)
        MPI_Send(data, 0, MPI_BYTE, 1, 0, comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

SCENE(session_undelivered)
{
    MPI_Session session;
    MPI_Comm comm = session_comm(&session);
    MPI_Request request;

    MPI_Isend(data, LARGE, MPI_BYTE, 1 - rank, 4, comm, &request);
    MPI_Request_free(&request);
    MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    const struct scene *scene = scenes;
    int provided;

    while (argc == 2 && scene->name && strcmp(scene->name, argv[1]) != 0)
        scene++;
    CHECK(argc == 2 && scene->name);
    if (strstr(scene->name, "session")) {
        scene->play();
        return 0;
    }
    MPI_Init_thread(&argc, &argv, strstr(scene->name, "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                    &provided);
    rank = rank_in(WORLD);
    size = size_of(WORLD);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    scene->play();
    MPI_Finalize();
    return 0;
}
