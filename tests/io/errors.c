/* Bad names, modes, views and arguments, error handlers, and representations of the user's. With an argument, one
 * mistake whose line or report the test's entry expects. */
#include "tests/io/files.h"

#include <pthread.h>

static int data[4] = {1, -2, 3, 4};

static int try_open(const char *name, int mode)
{
    MPI_File file;
    int code = MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);

    CHECK(file == MPI_FILE_NULL);
    return code;
}

static void check_opening(void)
{
    MPI_File file = open_scratch(NULL);
    char name[5000] = "";

    CHECK_ERROR(try_open("absent", MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE,
                "file \"absent\": No such file or directory");
    CHECK_ERROR(try_open("data", SCRATCH_MODE | MPI_MODE_EXCL), MPI_ERR_FILE_EXISTS, "File exists");
    CHECK_ERROR(try_open(".", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "Is a directory");
    CHECK_ERROR(try_open("ufs:", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "names no file");
    CHECK_ERROR(try_open(memset(name, 'x', sizeof name - 1), SCRATCH_MODE), MPI_ERR_BAD_FILE, "File name too long");
    CHECK_ERROR(try_open("data", MPI_MODE_RDONLY | MPI_MODE_CREATE), MPI_ERR_AMODE, "MPI_MODE_CREATE");
    CHECK_ERROR(try_open("data", rank ? 0 : MPI_MODE_RDONLY), MPI_ERR_AMODE, "exactly one");
    CHECK_ERROR(try_open("data", rank ? MPI_MODE_RDWR : MPI_MODE_RDONLY), MPI_ERR_NOT_SAME, "amode");
    CHECK_ERROR(try_open(rank ? NULL : "data", MPI_MODE_RDONLY), MPI_ERR_ARG, "filename is NULL");
    CHECK_ERROR(try_open(rank ? "other" : "data", MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE, "must name the same file");
    CHECK_ERROR(try_open(rank ? "/dev/null" : "data", MPI_MODE_RDONLY), MPI_ERR_NOT_SAME, "MPI_COMM_SELF");
    CHECK_ERROR(MPI_File_delete("absent", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, "cannot delete");
    CHECK_ERROR(MPI_File_sync(MPI_FILE_NULL), MPI_ERR_FILE, "after MPI_File_open failed");

    /* Root may write anything, so it poses as another user for a moment. */
    bool is_root = geteuid() == 0;
    CHECK(chmod("data", 0444) == 0 && (!is_root || rank == 0 || seteuid(65534) == 0));
    CHECK_ERROR(try_open("data", MPI_MODE_WRONLY), MPI_ERR_ACCESS, "Permission denied");
    CHECK(!is_root || seteuid(0) == 0);

    MPI_File closed = file;
    OK(MPI_File_close(&file));
    CHECK_ERROR(MPI_File_sync(closed), MPI_ERR_FILE, "freed");
}

/* Only the last rank's view is bad. */
static int try_view(MPI_File file, MPI_Datatype etype, int first, int second)
{
    MPI_Datatype type;

    MPI_Type_create_indexed_block(2, 2, rank == ranks - 1 ? (int[]){first, second} : (int[]){0, 2}, MPI_SHORT, &type);
    MPI_Type_commit(&type);

    int code = MPI_File_set_view(file, 0, rank == ranks - 1 ? etype : MPI_SHORT, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    return code;
}

static void check_views(void)
{
    MPI_File file = open_scratch(NULL);

    CHECK_ERROR(try_view(file, MPI_SHORT, -1, 4), MPI_ERR_IO, "the filetype for file \"data\" has a negative");
    CHECK_ERROR(try_view(file, MPI_SHORT, 4, 0), MPI_ERR_IO, "decrease");
    CHECK_ERROR(try_view(file, MPI_SHORT, 0, 1), MPI_ERR_IO, "overlap");
    CHECK_ERROR(try_view(file, MPI_C_DOUBLE_COMPLEX, 0, 4), MPI_ERR_TYPE, "whole etypes");
    CHECK_ERROR(try_view(file, MPI_DATATYPE_NULL, 0, 4), MPI_ERR_TYPE, "etype");
    CHECK_ERROR(MPI_File_set_view(file, -rank, MPI_INT, MPI_INT, "native", MPI_INFO_NULL), MPI_ERR_ARG, "disp is -");
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "xdr", MPI_INFO_NULL), MPI_ERR_UNSUPPORTED_DATAREP, "xdr");
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, rank ? "native" : "external32", MPI_INFO_NULL),
                MPI_ERR_NOT_SAME, "datarep");
    OK(MPI_File_close(&file));
}

static void check_accesses(int piece)
{
    MPI_File file = open_scratch(NULL);
    MPI_Request request;

    if (piece)
        set_interleaved_view(file, piece, 0);
    CHECK_ERROR(MPI_File_write_all(file, data, 1 - 2 * rank, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_COUNT, "count is -");
    CHECK_ERROR(MPI_File_read_at_all(file, -rank, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ARG, "offset is -");
    CHECK_ERROR(MPI_File_write_ordered(file, rank ? NULL : data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_BUFFER, "buf");
    CHECK_ERROR(MPI_File_write_at(file, INT64_MAX - 2, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ARG,
                "largest file");

    int code = MPI_File_iwrite_all(file, data, 1, rank ? MPI_DATATYPE_NULL : MPI_INT, &request);
    CHECK_ERROR(rank ? code : MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
    CHECK_ERROR(MPI_File_read_all_end(file, data, MPI_STATUS_IGNORE), MPI_ERR_IO, "no split collective");
    OK(MPI_File_write_all_begin(file, data, 1, MPI_INT));
    CHECK_ERROR(MPI_File_write_all_begin(file, data, 1, MPI_INT), MPI_ERR_IO, "has not been ended");
    CHECK_ERROR(MPI_File_read_all_end(file, data, MPI_STATUS_IGNORE), MPI_ERR_IO, "MPI_File_write_all_begin");
    OK(MPI_File_write_all_end(file, data, MPI_STATUS_IGNORE));
    CHECK_ERROR(MPI_File_set_size(file, rank), MPI_ERR_NOT_SAME, "size must be the same");
    CHECK_ERROR(MPI_File_set_atomicity(file, rank), MPI_ERR_NOT_SAME, "flag");
    CHECK_ERROR(MPI_File_seek_shared(file, -1, MPI_SEEK_SET), MPI_ERR_ARG, "out of the view");
    CHECK_ERROR(MPI_File_seek(file, 0, 0), MPI_ERR_ARG, "whence");
    OK(MPI_File_close(&file));
}

static MPI_File handled_file;

static void forgive(MPI_File *file, int *code, ...)
{
    handled_file = *file;
    *code = MPI_SUCCESS;
}

static void check_modes_and_handlers(void)
{
    MPI_File file = open_scratch(NULL), reader = open_with(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY, NULL);
    MPI_File stream = open_with(MPI_COMM_WORLD, "data", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL, NULL);
    MPI_Errhandler handler;

    CHECK_ERROR(MPI_File_write(reader, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY, "MPI_MODE_RDONLY");
    CHECK_ERROR(MPI_File_set_size(reader, 1), MPI_ERR_READ_ONLY, "\"data\"");
    CHECK_ERROR(MPI_File_read_shared(stream, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ACCESS, "MPI_MODE_WRONLY");
    CHECK_ERROR(MPI_File_write(stream, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_UNSUPPORTED_OPERATION,
                "SEQUENTIAL");
    MPI_File_create_errhandler(forgive, &handler);
    MPI_File_set_errhandler(reader, handler);
    MPI_Errhandler_free(&handler);
    OK(MPI_File_write(reader, data, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(handled_file == reader);
    OK(MPI_File_close(&stream));
    OK(MPI_File_close(&reader));
    OK(MPI_File_close(&file));
}

/* An int is a double in the file. The state is the thread that may be called. */
static int get_extent(MPI_Datatype datatype, MPI_Aint *extent, void *thread)
{
    *extent = sizeof(double);
    return datatype == MPI_INT && pthread_equal(pthread_self(), *(pthread_t *)thread) ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int widen(void *user, MPI_Datatype datatype, int count, void *staged, MPI_Offset position, void *thread)
{
    int size;

    MPI_Type_size(datatype, &size);
    CHECK(size % sizeof(int) == 0 && pthread_equal(pthread_self(), *(pthread_t *)thread));
    for (int i = 0; i < count; i++)
        ((double *)staged)[i] = ((int *)user)[position + i];
    return MPI_SUCCESS;
}

static int narrow(void *user, MPI_Datatype datatype, int count, void *staged, MPI_Offset position, void *thread)
{
    (void)thread;
    for (int i = 0; i < count; i++)
        ((int *)user)[position + i] = (int)((double *)staged)[i];
    return datatype == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static void check_registered_representation(void)
{
    enum { COUNT = 300000 };
    int count = rank == 0 ? COUNT : 2, *numbers = allocate(COUNT * sizeof(int)), *back = allocate(COUNT * sizeof(int));
    static pthread_t thread;
    MPI_File file = open_scratch(NULL);
    MPI_Datatype pairs, filetype;
    MPI_Request request;
    double first[2];

    thread = pthread_self();
    OK(MPI_Register_datarep("doubles", narrow, widen, get_extent, &thread));
    OK(MPI_Register_datarep_c("unconverted", MPI_CONVERSION_FN_NULL_C, MPI_CONVERSION_FN_NULL_C, get_extent, &thread));
    CHECK_ERROR(MPI_Register_datarep("native", narrow, widen, get_extent, NULL), MPI_ERR_DUP_DATAREP, "native");
    for (int i = 0; i < count; i++)
        numbers[i] = 7 * i + rank + 1;
    MPI_Type_create_subarray(1, (int[]){COUNT + 2 * ranks}, &count, (int[]){rank ? COUNT + 2 * rank : 0}, MPI_ORDER_C,
                             MPI_INT, &filetype);
    MPI_Type_contiguous(2, MPI_INT, &pairs);
    MPI_Type_commit(&filetype);
    MPI_Type_commit(&pairs);
    OK(MPI_File_set_view(file, 0, MPI_INT, filetype, "doubles", MPI_INFO_NULL));
    CHECK_ERROR(MPI_File_write(file, numbers, 1, MPI_FLOAT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION, "extent function");
    OK(MPI_File_iwrite_at_all(file, 0, numbers, count / 2, pairs, &request));
    MPI_Type_free(&pairs);
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    read_raw("data", first, sizeof first);
    CHECK(first[0] == 1 && first[1] == 8);
    OK(MPI_File_read_at_all(file, 0, back, count, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(memcmp(back, numbers, (size_t)count * sizeof(int)) == 0);
    MPI_Type_dup(MPI_INT, &pairs);
    CHECK_ERROR(MPI_File_read_at_all(file, 0, back, 1, rank ? pairs : MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION,
                "the read conversion function of \"doubles\"");
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "unconverted", MPI_INFO_NULL));
    CHECK_ERROR(MPI_File_write(file, numbers, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION, "no conversion");
    MPI_Type_free(&pairs);
    MPI_Type_free(&filetype);
    OK(MPI_File_close(&file));
    free(numbers);
    free(back);
}

/* Like most programs, it looks at no code. */
static void lose_data(void)
{
    MPI_File absent, full = open_with(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY, NULL);
    MPI_File left = open_with(MPI_COMM_WORLD, "/dev/null", MPI_MODE_WRONLY, NULL);

    MPI_File_open(MPI_COMM_WORLD, "absent/data", SCRATCH_MODE, MPI_INFO_NULL, &absent);
    MPI_File_write_all(absent, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&absent);
    MPI_File_write_all(full, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at(full, 0, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&full);
    MPI_File_set_view(left, -8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_at_all_begin(left, 0, data, 1, MPI_INT);
}

static void leave_one_out(const char *mistake)
{
    MPI_File file = open_with(MPI_COMM_WORLD, "/dev/null", MPI_MODE_WRONLY, NULL);
    MPI_File other = open_with(MPI_COMM_WORLD, "/dev/zero", MPI_MODE_RDONLY, NULL);
    MPI_Request request;

    MPI_File_iread(other, data, 1, MPI_INT, &request); /* which leaves an idle thread */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0) {
        MPI_File_write_all(file, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    } else if (rank == 1 && strcmp(mistake, "deadlock") == 0) {
        MPI_File_iread_all(other, data, 1, MPI_INT, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
        rank = rank_in(MPI_COMM_WORLD);
        if (strcmp(argv[1], "unchecked") == 0)
            lose_data();
        else
            leave_one_out(argv[1]);
        return MPI_Finalize();
    }
    start_in_directory(MPI_THREAD_SINGLE);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    check_opening();
    check_views();
    check_accesses(0);
    check_accesses(2);
    check_modes_and_handlers();
    check_registered_representation();
    return finish_in_directory();
}
