/* Cross-memory calls that fail in the middle of a message, as they do on a device's memory: it still arrives whole. */
#include "traffic.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/socket.h> /* for struct iovec, without declaring the calls */
#include <sys/syscall.h>
#include <unistd.h>

enum { SIZE = 6 * MIB + 123, ATTEMPTS = 200 };

static atomic_long allowance = SIZE; /* bytes that cross-memory calls may still move */
static atomic_int refusals;
static int rank, stage;

/* Like the kernel, it first stops short and then fails. */
static ssize_t copy_across(long call, pid_t pid, const struct iovec *local, const struct iovec *remote)
{
    struct iovec part = {local->iov_base, local->iov_len < (size_t)allowance ? local->iov_len : (size_t)allowance};

    if (part.iov_len == 0) {
        refusals++;
        errno = EFAULT;
        return -1;
    }
    allowance -= (long)part.iov_len;
    return syscall(call, pid, &part, 1UL, remote, 1UL, 0UL);
}

/* These two take the place of the C library's. */
typedef ssize_t copier(pid_t pid, const struct iovec *local, unsigned long local_count, const struct iovec *remote,
                       unsigned long remote_count, unsigned long flags);
__attribute__((visibility("default"))) copier process_vm_readv, process_vm_writev;

ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count, const struct iovec *remote,
                         unsigned long remote_count, unsigned long flags)
{
    CHECK(local_count == 1 && remote_count == 1 && flags == 0);
    return copy_across(SYS_process_vm_readv, pid, local, remote);
}

ssize_t process_vm_writev(pid_t pid, const struct iovec *local, unsigned long local_count, const struct iovec *remote,
                          unsigned long remote_count, unsigned long flags)
{
    CHECK(local_count == 1 && remote_count == 1 && flags == 0);
    return copy_across(SYS_process_vm_writev, pid, local, remote);
}

static bool can_reach_the_other(void)
{
    long word = 1, seen = 0, mine[] = {getpid(), (long)&word}, other[2];
    int works;

    MPI_Sendrecv(mine, 2, MPI_LONG, 1 - rank, 0, other, 2, MPI_LONG, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    works = copy_across(SYS_process_vm_readv, (pid_t)other[0], &(struct iovec){&seen, sizeof seen},
                        &(struct iovec){(void *)other[1], sizeof seen}) > 0;
    MPI_Allreduce(MPI_IN_PLACE, &works, 1, MPI_INT, MPI_LAND, WORLD);
    return works;
}

/* Returns whether a call was refused. The receiver reads when the sender is away, and the sender writes when it waits
 * and its own buffer is mapped by the receiver. */
static bool transfer(char *buffer, long allowed, bool is_sender_away)
{
    MPI_Request request;
    int refused;

    fill(buffer, SIZE, ++stage);
    allowance = allowed;
    refusals = 0;
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Isend(buffer, SIZE, MPI_BYTE, 1, stage, WORLD, &request);
        sleep_milliseconds(is_sender_away ? 30 : 0);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        receive_pattern(SIZE, 0, stage);
    }
    refused = refusals;
    MPI_Allreduce(MPI_IN_PLACE, &refused, 1, MPI_INT, MPI_SUM, WORLD);
    return refused;
}

/* The path depends on where the sender is at the moment, so it may take several attempts to come by the wanted one. */
static void fail_after(char *buffer, long allowed, bool is_sender_away)
{
    for (int i = 0; !transfer(buffer, allowed, is_sender_away); i++)
        CHECK_THAT(i < ATTEMPTS, "no cross-memory call went past %ld bytes", allowed);
}

int main(void)
{
    static const long allowed[] = {MIB + 4096, MIB, 100};
    char *private = allocate(SIZE), *mappable;
    MPI_Win window;

    rank = start();
    MPI_Win_allocate(SIZE, 1, MPI_INFO_NULL, MPI_COMM_SELF, &mappable, &window);
    bool can_reach = can_reach_the_other();
    for (size_t i = 0; can_reach && i < COUNT_OF(allowed); i++) {
        fail_after(private, allowed[i], true);
        fail_after(mappable, allowed[i], false);
    }
    if (!can_reach && rank == 0)
        puts("skipped: this machine denies cross-memory calls");
    MPI_Win_free(&window);
    free(private);
    return MPI_Finalize();
}
