/* What the library asks of a disk, and what it does when that is slow or fails. This program's own pwrite(),
 * fdatasync() and others take the place of libc's. With a directory as its argument, it fills that file system instead;
 * with "unchecked", it ignores failures. */
#include "tests/io/files.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { SIZE = 40000, BLOCK = 8192 };

static atomic_int write_failure, sync_failure, close_failure, writes, unaligned_writes, syncs, reopenings,
    dropped_caches;
static atomic_bool is_stuttering, is_stuck;
static _Atomic uint64_t bytes_written, end_written;
static char data[SIZE], back[SIZE];

static int fail_with(int failure)
{
    errno = failure;
    return -1;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t offset)
{
    int number = writes++;

    while (is_stuck)
        sleep_milliseconds(1);
    if (write_failure || (is_stuttering && number % 3 == 0))
        return fail_with(write_failure ? write_failure : EINTR);
    unaligned_writes += offset % BLOCK != 0;

    ssize_t written = syscall(SYS_pwrite64, descriptor, bytes, is_stuttering ? (size + 1) / 2 : size, offset);
    bytes_written += written > 0 ? (uint64_t)written : 0;
    end_written = (uint64_t)(offset + written);
    return written;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int fdatasync(int descriptor)
{
    (void)descriptor;
    syncs++;
    return sync_failure ? fail_with(sync_failure) : 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int close(int descriptor)
{
    int result = (int)syscall(SYS_close, descriptor);

    return close_failure ? fail_with(close_failure) : result;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int dup3(int descriptor, int place, int flags)
{
    reopenings++;
    return (int)syscall(SYS_dup3, descriptor, place, flags);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int posix_fadvise64(int descriptor, off64_t offset, off64_t size, int advice)
{
    (void)descriptor;
    dropped_caches += offset == 0 && size == 0 && advice == POSIX_FADV_DONTNEED;
    return 0;
}

static long sum_of(long own)
{
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    return own;
}

static int write_all(MPI_File file)
{
    writes = unaligned_writes = 0;
    bytes_written = 0;
    return MPI_File_write_at_all(file, 0, data, SIZE, MPI_BYTE, MPI_STATUS_IGNORE);
}

static void check_data(MPI_File file)
{
    memset(back, 0, SIZE);
    OK(MPI_File_read_at_all(file, 0, back, SIZE, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(memcmp(back, data, SIZE) == 0);
}

static void check_system_calls(void)
{
    MPI_File file = open_with(MPI_COMM_WORLD, "nfs:data", SCRATCH_MODE,
                              HINTS("cb_nodes", "2", "cb_buffer_size", "10000", "striping_unit", "8192"));

    set_interleaved_view(file, 10, 0);
    OK(write_all(file));
    CHECK_EQUAL(sum_of(writes > 0), 2);
    CHECK_EQUAL(sum_of(writes), (ranks * SIZE + BLOCK - 1) / BLOCK);
    CHECK_EQUAL(unaligned_writes, 0);

    /* No gap is written, by either path. */
    set_interleaved_view(file, 100, 1);
    OK(write_all(file));
    CHECK_EQUAL(sum_of((long)bytes_written), ranks * SIZE);
    bytes_written = 0;
    OK(MPI_File_write_at(file, 0, data, SIZE, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK_EQUAL(bytes_written, SIZE);

    /* Ranges that do not interleave are not exchanged. */
    bytes_written = 0;
    OK(MPI_File_write_at_all(file, (MPI_Offset)(ranks - rank) * 2 * SIZE, data, SIZE - rank, MPI_BYTE,
                             MPI_STATUS_IGNORE));
    CHECK_EQUAL(bytes_written, SIZE - rank);

    /* Under close-to-open consistency, only a new open shows what others have written. */
    reopenings = dropped_caches = 0;
    OK(MPI_File_sync(file));
    OK(MPI_File_sync(file));
    CHECK_EQUAL(syncs, 1);
    CHECK(reopenings == 2 && dropped_caches == 2);
    OK(MPI_File_close(&file));
}

/* Ranks that write between each other's pieces at the same time, with no collective, lose nothing. */
static void check_neighbours(void)
{
    MPI_File reader = open_scratch(NULL), file = open_with(MPI_COMM_SELF, "data", MPI_MODE_WRONLY, NULL);

    set_interleaved_view(reader, 5, 0);
    set_interleaved_view(file, 5, 0);
    OK(MPI_File_write_at(file, 0, data, SIZE, MPI_BYTE, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    OK(MPI_File_sync(reader));
    check_data(reader);
    OK(MPI_File_close(&reader));
}

/* The last rank's disk fails. */
static void check_failing_disk(void)
{
    MPI_File file = open_scratch(HINTS("cb_buffer_size", "4096", "cb_nodes", "99"));
    bool is_victim = rank == ranks - 1;
    MPI_Request request;

    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    write_failure = is_victim ? ENOSPC : 0;
    CHECK_ERROR(write_all(file), MPI_ERR_NO_SPACE, "cannot write file \"data\" at byte 0: No space left on device");
    set_interleaved_view(file, 10, 0);
    write_failure = is_victim ? EDQUOT : 0;
    CHECK_ERROR(write_all(file), MPI_ERR_QUOTA, "quota");
    write_failure = is_victim ? EIO : 0;
    OK(MPI_File_iwrite_all(file, data, SIZE, MPI_BYTE, &request));
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_IO, "MPI_File_iwrite_all: ");
    write_failure = 0;
    is_stuttering = true;
    OK(write_all(file));
    is_stuttering = false;
    check_data(file);
    sync_failure = is_victim ? EIO : 0;
    for (int attempt = 0; attempt < 2; attempt++)
        CHECK_ERROR(MPI_File_sync(file), MPI_ERR_IO, "cannot sync file \"data\": Input/output error");
    sync_failure = 0;

    /* A request answers to its file's handler even after the close. */
    write_failure = ENOSPC;
    OK(MPI_File_iwrite_at(file, 0, data, 1, MPI_BYTE, &request));
    OK(MPI_File_close(&file));
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, "\"data\"");
    write_failure = 0;
}

static void *free_disk_later(void *unused)
{
    sleep_milliseconds(500);
    is_stuck = false;
    return unused;
}

/* Messages pass while the disk stands still, a long wait for it is no deadlock, and it works on with no call to MPI. */
static void check_slow_disk(void)
{
    MPI_File file = open_scratch(HINTS("cb_buffer_size", "4096", "cb_nodes", "1"));
    MPI_Request requests[2];
    pthread_t thread;
    int is_done;

    set_interleaved_view(file, 10, 0);
    is_stuck = true;
    writes = 0;
    OK(MPI_File_iwrite_at_all(file, 0, data, SIZE, MPI_BYTE, &requests[0]));
    OK(MPI_File_iwrite_at(file, SIZE, data, 10, MPI_BYTE, &requests[1]));
    while (writes < (rank == 0 ? 2 : 1))
        sleep_milliseconds(1);
    CHECK_EQUAL(sum_of(1), ranks);
    MPI_Test(&requests[0], &is_done, MPI_STATUS_IGNORE);
    CHECK(!is_done);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(pthread_create(&thread, NULL, free_disk_later, NULL), 0);
    OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    pthread_join(thread, NULL);
    check_data(file);

    OK(MPI_File_set_size(file, 0));
    OK(MPI_File_write_at_all_begin(file, 0, data, SIZE, MPI_BYTE));
    for (struct stat status = {0}; status.st_size < (off_t)ranks * SIZE; sleep_milliseconds(1))
        CHECK_EQUAL(stat("data", &status), 0);
    OK(MPI_File_write_at_all_end(file, data, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
}

/* Linux moves less than 2 GiB a call, also to /dev/null, which never looks at the memory. */
static void check_huge_write(void)
{
    size_t size = ((size_t)5 << 30) + 3;
    void *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    MPI_File file = open_with(MPI_COMM_SELF, "/dev/null", MPI_MODE_WRONLY, NULL);
    MPI_Status status;

    CHECK(memory != MAP_FAILED);
    bytes_written = 0;
    OK(MPI_File_set_size(file, 0));
    OK(MPI_File_write_at_all_c(file, 7, memory, (MPI_Count)size, MPI_BYTE, &status));
    CHECK(bytes_written == size && end_written == size + 7 && count_in(&status, MPI_BYTE) == (MPI_Count)size);
    OK(MPI_File_close(&file));
    munmap(memory, size);
}

/* Pieces a terabyte apart take no round for each block between them. */
static void check_far_pieces(void)
{
    MPI_File file = open_with(MPI_COMM_WORLD, "/dev/null", MPI_MODE_WRONLY, HINTS("cb_buffer_size", "64"));
    MPI_Datatype filetype;

    MPI_Type_create_resized(MPI_INT, 0, (MPI_Aint)1 << 40, &filetype);
    MPI_Type_commit(&filetype);
    OK(MPI_File_set_view(file, 4 * rank, MPI_INT, filetype, "native", MPI_INFO_NULL));
    bytes_written = 0;
    OK(MPI_File_write_all(file, data, 5, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQUAL(sum_of((long)bytes_written), 5 * 4 * ranks);
    MPI_Type_free(&filetype);
    OK(MPI_File_close(&file));
}

static void check_many_pieces(void)
{
    size_t size = SANITIZED ? 100000 : 10000000;
    char *memory = allocate(size);
    MPI_File file = open_scratch(HINTS("cb_buffer_size", "1048576"));

    fill(memory, size, (uint64_t)rank);
    long before = resident_kib();
    set_interleaved_view(file, 1, 0);
    OK(MPI_File_write_at_all(file, 0, memory, (int)size, MPI_BYTE, MPI_STATUS_IGNORE));
    memset(memory, 0, size);
    OK(MPI_File_read_at_all(file, 0, memory, (int)size, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(holds(memory, size, (uint64_t)rank));
    CHECK(SANITIZED || proc_kib("/proc/self/status", "VmHWM:") - before < 32 << 10);
    OK(MPI_File_close(&file));
    free(memory);
}

static int fill_disk(const char *small_disk)
{
    CHECK_EQUAL(chdir(small_disk), 0);
    start_in_directory(MPI_THREAD_SINGLE);

    MPI_File file = open_scratch(HINTS("cb_buffer_size", "4096"));
    set_interleaved_view(file, 10, 0);
    CHECK_ERROR(write_all(file), MPI_ERR_NO_SPACE, "No space left on device");

    /* The last piece has room, and a page before it has none. */
    set_interleaved_view(file, 100, 400 - 100 * ranks);
    OK(MPI_File_set_size(file, 0));
    OK(MPI_File_write_at_all(file, SIZE - 100, data, 100, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK_ERROR(MPI_File_write_at(file, 0, data, SIZE, MPI_BYTE, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, "No space left");
    CHECK_ERROR(MPI_File_preallocate(file, 1 << 20), MPI_ERR_NO_SPACE, "cannot preallocate file \"data\"");
    OK(MPI_File_close(&file));
    return finish_in_directory();
}

static int ignore_failures(void)
{
    start_in_directory(MPI_THREAD_SINGLE);

    MPI_File synced = open_scratch(NULL), closed = open_with(MPI_COMM_WORLD, "/dev/null", MPI_MODE_WRONLY, NULL);
    OK(write_all(synced));
    sync_failure = EIO;
    MPI_File_sync(synced);
    OK(MPI_File_close(&synced));
    close_failure = EDQUOT;
    MPI_File_close(&closed);
    close_failure = 0;
    return finish_in_directory();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return strcmp(argv[1], "unchecked") == 0 ? ignore_failures() : fill_disk(argv[1]);
    start_in_directory(MPI_THREAD_FUNNELED);
    fill(data, SIZE, (uint64_t)rank);
    check_system_calls();
    check_neighbours();
    check_failing_disk();
    check_slow_disk();
    check_huge_write();
    check_far_pieces();
    check_many_pieces();
    return finish_in_directory();
}
