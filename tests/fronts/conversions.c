/* What a front must get right that the other tests do not reach: it is compiled for another library's ABI. */
#include "tests/harness/check.h"

#include <limits.h>

/* Open MPI's header hides what MPI 3.0 removed, and ours lacks it. */
#undef MPI_Type_extent
#undef MPI_Type_struct
#undef MPI_Type_ub
int MPI_Type_extent(MPI_Datatype datatype, MPI_Aint *extent);
int MPI_Type_ub(MPI_Datatype datatype, MPI_Aint *displacement);
#ifdef OPEN_MPI
extern struct ompi_predefined_datatype_t ompi_mpi_lb, ompi_mpi_ub;
#define LOWER_MARKER ((MPI_Datatype)&ompi_mpi_lb)
#define UPPER_MARKER ((MPI_Datatype)&ompi_mpi_ub)
#else
#define LOWER_MARKER ((MPI_Datatype)0x4c000010)
#define UPPER_MARKER ((MPI_Datatype)0x4c000011)
#endif
#ifndef MPICH
int MPI_Type_struct(int count, int lengths[], MPI_Aint places[], MPI_Datatype types[], MPI_Datatype *made);
#endif

static int rank;

static void check_statuses(void)
{
    MPI_Request requests[2];
    MPI_Status status = {.MPI_ERROR = 12345}, statuses[2];
    MPI_Count elements;
    int values[3] = {0}, count, flag;

    MPI_Recv(values, 1, MPI_INT, MPI_PROC_NULL, 4, MPI_COMM_WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && status.MPI_ERROR == 12345);
    MPI_Iprobe(MPI_ANY_SOURCE, 99, MPI_COMM_SELF, &flag, &status);
    CHECK(!flag && status.MPI_SOURCE == MPI_PROC_NULL);

    MPI_Status_set_elements_x(&status, MPI_BYTE, 5LL << 32 | 7);
    MPI_Status_set_cancelled(&status, true);
    MPI_Get_elements_x(&status, MPI_BYTE, &elements);
    MPI_Test_cancelled(&status, &flag);
    CHECK(elements == (5LL << 32 | 7) && flag && status.MPI_ERROR == 12345 && status.MPI_SOURCE == MPI_PROC_NULL);

    MPI_Irecv(values, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &requests[0]);
    MPI_Isend(values + 1, 2, MPI_INT, 0, 8, MPI_COMM_SELF, &requests[1]);
    CHECK_EQUAL(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK_ERROR(statuses[0].MPI_ERROR, MPI_ERR_TRUNCATE, "8 bytes");
    CHECK(statuses[0].MPI_TAG == 8 && statuses[1].MPI_ERROR == MPI_SUCCESS && requests[0] == MPI_REQUEST_NULL);
    MPI_Wait(&requests[0], &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(status.MPI_SOURCE == MPI_ANY_SOURCE && count == 0);
}

/* More than a frame holds. */
static void check_many_requests(void)
{
    enum { COUNT = 500 };
    static MPI_Request requests[COUNT];
    static MPI_Status statuses[COUNT];

    for (int i = 0; i < COUNT; i += 2) {
        MPI_Irecv(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
        MPI_Isend(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i + 1]);
    }
    CHECK_EQUAL(MPI_Waitall(COUNT, requests, statuses), MPI_SUCCESS);
    for (int i = 0; i < COUNT; i += 2)
        CHECK(statuses[i].MPI_TAG == i && requests[i] == MPI_REQUEST_NULL && requests[i + 1] == MPI_REQUEST_NULL);
}

/* Each of these numbers is special in the standard ABI, or in the third one. */
static void check_numbers(void)
{
    MPI_Datatype type;
    int integers[8], bytes;

    for (int peer = -5; peer < 0; peer++)
        if (peer != MPI_PROC_NULL)
            CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, peer, 0, MPI_COMM_SELF), MPI_ERR_RANK, "dest is");
    CHECK_ERROR(MPI_Probe(0, -2, MPI_COMM_SELF, MPI_STATUS_IGNORE), MPI_ERR_TAG, "tag is");

    MPI_Type_create_darray(2, 0, 1, (int[]){40}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){19}, (int[]){2},
                           MPI_ORDER_FORTRAN, MPI_BYTE, &type);
    MPI_Type_size(type, &bytes);
    CHECK_EQUAL(bytes, 19 + 2);
    MPI_Datatype old;
    MPI_Type_get_contents(type, COUNT_OF(integers), 0, 1, integers, NULL, &old);
    CHECK(integers[4] == MPI_DISTRIBUTE_CYCLIC && integers[5] == 19 && integers[7] == MPI_ORDER_FORTRAN);
    CHECK(old == MPI_BYTE);
    MPI_Type_free(&type);
    CHECK(type == MPI_DATATYPE_NULL);
}

static void check_markers(void)
{
    MPI_Datatype type;
    MPI_Aint extent, bound;
    int bytes;

    MPI_Type_struct(3, (int[]){1, 2, 1}, (MPI_Aint[]){-8, 0, 40}, (MPI_Datatype[]){LOWER_MARKER, MPI_INT, UPPER_MARKER},
                    &type);
    MPI_Type_extent(type, &extent);
    MPI_Type_ub(type, &bound);
    MPI_Type_size(type, &bytes);
    CHECK(extent == 48 && bound == 40 && bytes == 2 * sizeof(int));
    MPI_Type_free(&type);
}

/* The ABI's own overhead is enough. */
static void check_buffer(void)
{
    static char buffer[100000 + MPI_BSEND_OVERHEAD], data[100000];
    void *address;
    int bytes;

    MPI_Buffer_attach(buffer, sizeof buffer);
    CHECK_EQUAL(MPI_Bsend(data, sizeof data, MPI_BYTE, 0, 0, MPI_COMM_SELF), MPI_SUCCESS);
    MPI_Recv(data, sizeof data, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&address, &bytes);
    CHECK(address == buffer && bytes == sizeof buffer);
}

static void check_attributes(void)
{
    MPI_Win windows[2];
    int *flavors[2], *model, flag, added;
    void *base;

    CHECK(world_attribute(MPI_HOST) == MPI_PROC_NULL && world_attribute(MPI_IO) == MPI_ANY_SOURCE);
    CHECK(world_attribute(MPI_TAG_UB) == INT_MAX && world_attribute(MPI_LASTUSEDCODE) == MPI_ERR_LASTCODE);
    MPI_Add_error_class(&added);
    MPI_Add_error_string(added, "our own");
    CHECK(added > MPI_ERR_LASTCODE && world_attribute(MPI_LASTUSEDCODE) == added);
    CHECK_ERROR(added, added, "our own");

    MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &windows[0]);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &windows[1]);
    for (int i = 0; i < 2; i++)
        MPI_Win_get_attr(windows[i], MPI_WIN_CREATE_FLAVOR, &flavors[i], &flag);
    MPI_Win_get_attr(windows[0], MPI_WIN_MODEL, &model, &flag);
    CHECK(*flavors[0] == MPI_WIN_FLAVOR_ALLOCATE && *flavors[1] == MPI_WIN_FLAVOR_DYNAMIC && *model == MPI_WIN_UNIFIED);
    CHECK_ERROR(MPI_Comm_call_errhandler(MPI_COMM_NULL, MPI_ERR_OTHER), MPI_ERR_COMM, "MPI_COMM_NULL");
    for (int i = 0; i < 2; i++)
        MPI_Win_free(&windows[i]);
}

static MPI_Comm blamed_comm;
static MPI_File blamed_file;
static int heard;

static void hear_of_comm(MPI_Comm *comm, int *code, ...)
{
    blamed_comm = *comm;
    heard = *code;
}

static void hear_of_file(MPI_File *file, int *code, ...)
{
    blamed_file = *file;
    heard = *code;
}

static void check_handlers(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_errhandler(hear_of_comm, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    CHECK_EQUAL(MPI_Bcast(NULL, 0, MPI_INT, 5, comm), MPI_ERR_ROOT);
    CHECK(blamed_comm == comm && heard == MPI_ERR_ROOT);
    for (int code = 1; code < 2000; code++) {
        MPI_Comm_call_errhandler(comm, code);
        CHECK_EQUAL(heard, code);
    }
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm && MPI_Type_f2c(MPI_Type_c2f(MPI_INT)) == MPI_INT);
    MPI_Comm_free(&comm);
    CHECK_ERROR(MPI_Barrier(blamed_comm), MPI_ERR_COMM, "has been freed");
    CHECK_ERROR(MPI_Barrier((MPI_Comm)0x7f001230), MPI_ERR_COMM, "another ABI");

    MPI_File_create_errhandler(hear_of_file, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, "/no/such/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    CHECK(blamed_file == MPI_FILE_NULL && heard == MPI_ERR_NO_SUCH_FILE);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
}

static int extent_in_file(MPI_Datatype datatype, MPI_Aint *extent, void *state)
{
    CHECK(datatype == MPI_INT && state == &rank);
    *extent = 1;
    return MPI_SUCCESS;
}

static int write_bytes(void *memory, MPI_Datatype datatype, int count, void *file, MPI_Offset position, void *state)
{
    CHECK(datatype == MPI_INT && state == &rank);
    for (int i = 0; i < count; i++)
        ((char *)file)[i] = (char)((int *)memory)[position + i];
    return MPI_SUCCESS;
}

static void check_files(void)
{
    int amode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, given, count;
    char path[] = "/tmp/minimpi-front-XXXXXX", text[3] = "";
    MPI_Offset position;
    MPI_Status status;
    MPI_File file;

    fclose(fdopen(mkstemp(path), "w"));
    CHECK_ERROR(MPI_File_open(MPI_COMM_SELF, path, amode | 1 << 20, MPI_INFO_NULL, &file), MPI_ERR_AMODE, "amode");
    MPI_File_open(MPI_COMM_SELF, path, amode, MPI_INFO_NULL, &file);
    MPI_File_get_amode(file, &given);
    CHECK(given == amode && MPI_File_f2c(MPI_File_c2f(file)) == file);
    MPI_Register_datarep("bytes", MPI_CONVERSION_FN_NULL, write_bytes, extent_in_file, &rank);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "bytes", MPI_INFO_NULL);
    MPI_File_write(file, (int[]){'o', 'k'}, 2, MPI_INT, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK_EQUAL(count, 2);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_seek(file, -1, MPI_SEEK_END); /* the standard ABI's MPI_DISPLACEMENT_CURRENT */
    MPI_File_get_position(file, &position);
    MPI_File_read_at(file, 0, text, 2, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK(position == 1 && strcmp(text, "ok") == 0);
    MPI_File_close(&file);
    CHECK(file == MPI_FILE_NULL);
}

static int query(void *state, MPI_Status *status)
{
    status->MPI_SOURCE = MPI_PROC_NULL;
    status->MPI_TAG = *(int *)state;
    return MPI_Status_set_elements(status, MPI_INT, 3);
}

static int release(void *state)
{
    *(int *)state = 0;
    return MPI_ERR_TRUNCATE;
}

static int cancel(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

static void check_generalized(void)
{
    MPI_Request request;
    MPI_Status status;
    int state = 6, count;

    MPI_Grequest_start(query, release, cancel, &state, &request);
    MPI_Grequest_complete(request);
    CHECK_EQUAL(MPI_Wait(&request, &status), MPI_ERR_TRUNCATE);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(state == 0 && count == 3 && status.MPI_TAG == 6 && status.MPI_SOURCE == MPI_PROC_NULL);
}

static void check_strings(void)
{
    struct {
        char name[MPI_MAX_OBJECT_NAME], guard;
    } place = {.guard = '!'};
    char name[200] = {0};
    int length;

    MPI_Comm_set_name(MPI_COMM_SELF, memset(name, 'n', sizeof name - 1));
    MPI_Comm_get_name(MPI_COMM_SELF, place.name, &length);
    CHECK(length == MPI_MAX_OBJECT_NAME - 1 && strlen(place.name) == (size_t)length && place.guard == '!');
}

static void check_spawn(void)
{
    MPI_Comm children;
    int codes[2] = {0};

    CHECK_EQUAL(MPI_Comm_spawn("/no/such/program", MPI_ARGV_NULL, rank ? 0 : 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                               &children, codes),
                MPI_ERR_SPAWN);
    CHECK(codes[0] == MPI_ERR_SPAWN && codes[1] == MPI_ERR_SPAWN);
}

int main(void)
{
    int provided;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    CHECK(provided == MPI_THREAD_SERIALIZED || provided == MPI_THREAD_MULTIPLE);
    rank = rank_in(MPI_COMM_WORLD);
    return_errors();
    check_statuses();
    check_many_requests();
    check_numbers();
    check_markers();
    check_buffer();
    check_attributes();
    check_handlers();
    check_files();
    check_generalized();
    check_strings();
    check_spawn();
    return MPI_Finalize();
}
