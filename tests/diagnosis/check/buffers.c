/* Mistakes with buffers, on one rank. */
#include "tests/diagnosis/check/cases.h"

#include <setjmp.h>
#include <sys/mman.h>

static int data[4096], other[4096];

static void change_while_sending(MPI_Datatype type, int count, int index)
{
    MPI_Request request;

    MPI_Isend(data, count, type, 0, 0, WORLD, &request);
    data[index]++;
    MPI_Recv(other, count, type, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void changed(void)
{
    change_while_sending(MPI_INT, 4095, 4094);
}

static jmp_buf escape;

static void jump_out(MPI_Comm *comm, int *code, ...) // NOLINT(readability-non-const-parameter)
{
    (void)comm, (void)code;
    longjmp(escape, 1);
}

static void changed_after_jump(void)
{
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (setjmp(escape) == 0)
        MPI_Send(data, 1, MPI_INT, 99, 0, WORLD);
    else
        changed();
}

static void changed_column(void)
{
    change_while_sending(vector_of(2000, 2), 1, 3000);
}

static void changed_persistent(void)
{
    MPI_Request request;

    MPI_Send_init(data, 1, MPI_INT, 0, 0, WORLD, &request);
    for (int round = 0; round < 2; round++) {
        data[0]++;
        MPI_Start(&request);
        data[0] += round;
        MPI_Recv(other, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        fprintf(stderr, "round %d passed\n", round);
    }
}

static void changed_collective(void)
{
    MPI_Request request;

    MPI_Iallreduce(data, other, 4, MPI_INT, MPI_SUM, WORLD, &request);
    data[3]++;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void changed_receive(void)
{
    MPI_Request request;

    MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &request);
    data[0]++;
    MPI_Send(other, 1, MPI_INT, 0, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void overlapping(void)
{
    MPI_Request requests[2];

    MPI_Irecv(data, 10, MPI_INT, 0, 0, WORLD, &requests[0]);
    MPI_Irecv(data + 9, 10, MPI_INT, 0, 1, WORLD, &requests[1]);
    MPI_Send(other, 10, MPI_INT, 0, 1, WORLD);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Send(other, 10, MPI_INT, 0, 0, WORLD);
}

static void generous(void)
{
    MPI_Sendrecv(data + 9, 9, MPI_INT, 0, 0, data, 100, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void receive_twice(int second)
{
    MPI_Request requests[2];

    MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &requests[0]);
    MPI_Irecv(data, 1, MPI_INT, 0, 1, WORLD, &requests[1]);
    MPI_Send(&(int){5}, 1, MPI_INT, 0, 0, WORLD);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Send(&second, 1, MPI_INT, 0, 1, WORLD);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
}

static void shared(void)
{
    receive_twice(6);
}

static void shared_harmlessly(void)
{
    receive_twice(5);
}

static void received_while_sending(void)
{
    MPI_Request requests[2];

    MPI_Isend(data, 1, MPI_INT, 0, 0, WORLD, &requests[0]);
    MPI_Irecv(data, 1, MPI_INT, 0, 1, WORLD, &requests[1]);
    MPI_Send(&(int){5}, 1, MPI_INT, 0, 1, WORLD);
}

static void overlapping_layouts(void)
{
    MPI_Request requests[2];

    MPI_Irecv(data, 1, vector_of(100, 7), 0, 0, WORLD, &requests[0]);
    MPI_Irecv(data + 1, 1, vector_of(100, 5), 0, 1, WORLD, &requests[1]);
    MPI_Send(other, 100, MPI_INT, 0, 1, WORLD);
}

static void sent_while_receiving(void)
{
    MPI_Request request;

    MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &request);
    MPI_Send(data, 1, MPI_INT, 0, 0, WORLD);
}

static void aliased(void)
{
    MPI_Allreduce(data, data, 1, MPI_INT, MPI_SUM, WORLD);
}

static void folded(void)
{
    MPI_Recv(data, 1, vector_of(2, 0), 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static __attribute__((noinline)) void send_from_local(MPI_Request *request)
{
    int local[1024] = {0};

    MPI_Isend(local, 4, MPI_INT, 0, 0, WORLD, request);
}

static void out_of_scope(void)
{
    MPI_Request request;

    send_from_local(&request);
    MPI_Recv(other, 4, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void unmapped(void)
{
    char *memory = mmap(NULL, 2 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    /* A hole that is too small for anything that the library maps meanwhile. */
    munmap(memory + (1 << 20), 1);
    MPI_Send(memory, 2 << 20, MPI_CHAR, 0, 0, WORLD);
}

static void receive(void *buffer, int count, MPI_Datatype type)
{
    MPI_Sendrecv(other, 0, type, 0, 0, buffer, count, type, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void short_local(void)
{
    int few[3];

    receive(few + 1, 3, MPI_INT);
}

static void short_global(void)
{
    receive(data, 4096, MPI_DOUBLE);
}

static void short_allocated(void)
{
    int *few = allocate(3 * sizeof *few);

    receive(few, 4, MPI_INT);
    free(few);
}

static void other_type(void)
{
    float real[2];

    receive(real, 2, MPI_INT);
}

int main(int count, char **arguments)
{
    static const struct test_case cases[] = {
        CASE(changed),
        CASE(changed_after_jump),
        CASE(changed_column),
        CASE(changed_persistent),
        CASE(changed_collective),
        CASE(changed_receive),
        CASE(overlapping),
        CASE(generous),
        CASE(shared),
        CASE(shared_harmlessly),
        CASE(received_while_sending),
        CASE(overlapping_layouts),
        CASE(sent_while_receiving),
        CASE(aliased),
        CASE(folded),
        CASE(out_of_scope),
        CASE(unmapped),
        CASE(short_local),
        CASE(short_global),
        CASE(short_allocated),
        CASE(other_type),
    };

    (void)count;
    return run_cases(arguments, MPI_THREAD_SINGLE, cases, COUNT_OF(cases));
}
