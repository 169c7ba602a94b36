/* Each allocation and system call in a file's life fails in turn. Then a call fails on all ranks or on none, nobody
 * hangs, and data that is said to be read is right. The argument names the victims. */
#include "tests/harness/fault.h"
#include "tests/io/files.h"

#include <sys/mman.h>

enum { COUNT = 3000 };

static MPI_Datatype filetype, spaced;
static int data[2 * COUNT], back[COUNT];

static int write_in_background(MPI_File file)
{
    MPI_Request request;
    int code = MPI_File_iwrite_at_all(file, 0, data, COUNT, spaced, &request);

    return code != MPI_SUCCESS ? code : MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Returns how many calls succeeded. */
static int use(MPI_File file)
{
    if (MPI_File_set_view(file, 8 * rank, MPI_INT, filetype, "external32", MPI_INFO_NULL) != MPI_SUCCESS)
        return 0;
    if (write_in_background(file) != MPI_SUCCESS)
        return 1;
    if (MPI_File_read_at_all(file, 0, back, COUNT, MPI_INT, MPI_STATUS_IGNORE) != MPI_SUCCESS)
        return 2;
    for (size_t i = 0; i < COUNT; i++)
        CHECK_EQUAL(back[i], data[2 * i]);
    return MPI_File_preallocate(file, 1 << 16) != MPI_SUCCESS ? 3 : 4;
}

int main(int argc, char **argv)
{
    int successes = -1, extremes[3];
    MPI_File file;

    CHECK_EQUAL(argc, 2);
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    ranks = size_of(MPI_COMM_WORLD);
    return_errors();
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_Type_vector(COUNT / 2, 2, 2 * ranks + 1, MPI_INT, &filetype);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&filetype);
    MPI_Type_commit(&spaced);
    fill(data, sizeof data, (uint64_t)rank);

    /* The file has no name, since the job may be ended. Its first open leaves out what only a first window does. */
    MPI_Info info = info_with("cb_buffer_size", "16384");
    int descriptor = rank == 0 ? memfd_create("data", 0) : -1;
    char name[64];

    snprintf(name, sizeof name, "/proc/%d/fd/%d", (int)getpid(), descriptor);
    MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_File first = open_with(MPI_COMM_WORLD, name, MPI_MODE_RDONLY, NULL);

    fault_arm(fault_chosen_for(argv[1]));
    if (MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_RDWR, info, &file) == MPI_SUCCESS) {
        successes = use(file);
        OK(MPI_File_close(&file));
    }
    MPI_Allreduce((int[]){fault_disarm() != NULL, successes, -successes}, extremes, 3, MPI_INT, MPI_MAX,
                  MPI_COMM_WORLD);
    CHECK_EQUAL(extremes[1], -extremes[2]);
    CHECK(extremes[0] || successes == 4);
    OK(MPI_File_close(&first));
    MPI_Type_free(&filetype);
    MPI_Type_free(&spaced);
    MPI_Info_free(&info);
    return MPI_Finalize();
}
