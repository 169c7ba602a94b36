/* File rows. The ranks own blocks of the row's size in turn, in a file in $TMPDIR that stays in the page cache. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RANK_BYTES = 8 * MIB };

static MPI_File file;

static void write_all(void)
{
    MPI_File_write_at_all(file, 0, outgoing, RANK_BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
}

static void read_all(void)
{
    MPI_File_read_at_all(file, 0, incoming, RANK_BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
}

static void open_plain(size_t size)
{
    const char *directory = getenv("TMPDIR");
    char name[4096];

    (void)size;
    snprintf(name, sizeof name, "%s/minimpi-bench-XXXXXX", directory ? directory : "/tmp");
    if (rank == 0)
        require(close(mkstemp(name)) == 0, "cannot make a file in $TMPDIR");
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
}

static void open_file(size_t size)
{
    MPI_Datatype block, filetype;

    open_plain(size);
    MPI_Type_contiguous((int)size, MPI_BYTE, &block);
    MPI_Type_create_resized(block, 0, (MPI_Aint)size * rank_count, &filetype);
    MPI_Type_commit(&filetype);
    MPI_File_set_view(file, (MPI_Offset)size * rank, MPI_BYTE, filetype, "native", MPI_INFO_NULL);
    MPI_Type_free(&block);
    MPI_Type_free(&filetype);
    write_own(RANK_BYTES, 0);
    write_all();
}

static void close_file(void)
{
    MPI_File_close(&file);
}

/* Until the slowest rank has finished, since a library need not make the others wait for it. */
static double repeat(void (*operate)(void), long repeats)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();

    for (long step = 0; step < repeats; step++)
        operate();
    MPI_Barrier(MPI_COMM_WORLD);
    return (now() - start) / (double)repeats;
}

static double time_writes(size_t size, long repeats)
{
    (void)size;
    write_own(RANK_BYTES, batch_seed);

    double seconds = repeat(write_all, repeats);
    read_all();
    check_from(rank, RANK_BYTES, batch_seed);
    return seconds;
}

static double time_reads(size_t size, long repeats)
{
    (void)size;
    write_words(incoming, RANK_BYTES, stamp_of(rank, 1));

    double seconds = repeat(read_all, repeats);
    check_from(rank, RANK_BYTES, 0);
    return seconds;
}

static void independently(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_File_write_at(file, (MPI_Offset)size * rank, outgoing, (int)size, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, (MPI_Offset)size * rank, incoming, (int)size, MPI_BYTE, MPI_STATUS_IGNORE);
    check_from(rank, size, seed);
}

static void collectively(size_t size, uint64_t seed)
{
    write_own(size, seed);
    MPI_File_write_at_all(file, (MPI_Offset)size * rank, outgoing, (int)size, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, (MPI_Offset)size * rank, incoming, (int)size, MPI_BYTE, MPI_STATUS_IGNORE);
    check_from(rank, size, seed);
}

static void open_and_close(size_t size, uint64_t seed)
{
    open_plain(size);
    independently(size, seed);
    close_file();
}

const struct row sweep_file_rows[] = {
    {"sweep-file-own",
     "each rank writes its block of a file, and reads it back",
     {8, 4 * KIB, 512 * KIB},
     .step = independently,
     .begin = open_plain,
     close_file},
    {"sweep-file-all",
     "the same, collectively",
     {8, 4 * KIB, 512 * KIB},
     .step = collectively,
     .begin = open_plain,
     close_file},
    {"sweep-file-new", "a file is opened for that, and closed", {8}, .step = open_and_close},
    {0},
};

const struct row file_rows[] = {
    {"file-write",
     "a collective write of 8 MiB a rank, in interleaved blocks",
     {64, MIB},
     .batch = time_writes,
     .begin = open_file,
     .end = close_file},
    {"file-read", "the same, read", {64, MIB}, .batch = time_reads, .begin = open_file, .end = close_file},
    {0},
};
