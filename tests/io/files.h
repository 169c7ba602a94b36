/* What the tests of files share. Each works in a new directory, which must be empty at the end. */
#ifndef TESTS_IO_FILES_H
#define TESTS_IO_FILES_H

#include "tests/harness/check.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OK(call) CHECK_ERROR(call, MPI_SUCCESS, "")

enum { SCRATCH_MODE = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE };

static int rank, ranks;
static char directory[] = "files-XXXXXX";

static inline void start_in_directory(int thread_level)
{
    MPI_Init_thread(NULL, NULL, thread_level, &thread_level);
    rank = rank_in(MPI_COMM_WORLD);
    ranks = size_of(MPI_COMM_WORLD);
    if (rank == 0)
        CHECK(mkdtemp(directory));
    MPI_Bcast(directory, sizeof directory, MPI_CHAR, 0, MPI_COMM_WORLD);
    CHECK_EQUAL(chdir(directory), 0);
}

/* So the library has left no lock file, and no other. */
static inline int finish_in_directory(void)
{
    CHECK_EQUAL(chdir(".."), 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        CHECK_EQUAL(rmdir(directory), 0);
    return MPI_Finalize();
}

/* `hints` are keys and values in turn, up to a NULL, or is NULL. */
static inline MPI_File open_with(MPI_Comm comm, const char *name, int mode, const char *const *hints)
{
    MPI_Info info;
    MPI_File file;

    MPI_Info_create(&info);
    for (; hints && *hints; hints += 2)
        MPI_Info_set(info, hints[0], hints[1]);
    OK(MPI_File_open(comm, name, mode, info, &file));
    MPI_Info_free(&info);
    return file;
}

#define HINTS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline MPI_File open_scratch(const char *const *hints)
{
    return open_with(MPI_COMM_WORLD, "data", SCRATCH_MODE, hints);
}

/* Gives each rank a piece of so many bytes in turn, with `gap` bytes that are nobody's after each turn. */
static inline void set_interleaved_view(MPI_File file, int piece, int gap)
{
    MPI_Datatype run, filetype;

    MPI_Type_contiguous(piece, MPI_BYTE, &run);
    MPI_Type_create_resized(run, 0, (MPI_Aint)piece * ranks + gap, &filetype);
    MPI_Type_commit(&filetype);
    OK(MPI_File_set_view(file, (MPI_Offset)piece * rank, MPI_BYTE, filetype, "native", MPI_INFO_NULL));
    MPI_Type_free(&run);
    MPI_Type_free(&filetype);
}

static inline MPI_Count count_in(const MPI_Status *status, MPI_Datatype datatype)
{
    MPI_Count count;

    MPI_Get_count_c(status, datatype, &count);
    return count;
}

static inline MPI_Offset size_of_file(MPI_File file)
{
    MPI_Offset size;

    OK(MPI_File_get_size(file, &size));
    return size;
}

/* Past the library. Returns how many bytes there were. */
static inline size_t read_raw(const char *name, void *bytes, size_t size)
{
    int descriptor = open(name, O_RDONLY);
    ssize_t got = read(descriptor, bytes, size);

    CHECK(got >= 0);
    close(descriptor);
    return (size_t)got;
}

#endif
