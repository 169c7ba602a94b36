/* Modes, sizes, pointers, hints, atomic mode and representations, where all goes well. */
#include "tests/io/files.h"

#include <pthread.h>
#include <stddef.h>

static MPI_Offset position_of(MPI_File file, bool is_shared)
{
    MPI_Offset position;

    OK((is_shared ? MPI_File_get_position_shared : MPI_File_get_position)(file, &position));
    return position;
}

static void check_modes(void)
{
    int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY, result;
    MPI_File file = open_with(MPI_COMM_WORLD, "UFS:a:b", mode, HINTS("file_perm", "0600"));
    MPI_Group group, world;
    struct stat status;

    CHECK(stat("a:b", &status) == 0 && (status.st_mode & ALLPERMS) == 0600);
    CHECK(MPI_File_f2c(MPI_File_c2f(file)) == file && MPI_File_fromint(MPI_File_toint(file)) == file);
    OK(MPI_File_get_amode(file, &result));
    CHECK_EQUAL(result, mode);
    OK(MPI_File_get_group(file, &group));
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_compare(group, world, &result);
    CHECK_EQUAL(result, MPI_IDENT);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    OK(MPI_File_preallocate(file, 5000));
    OK(MPI_File_preallocate(file, 10));
    CHECK_EQUAL(size_of_file(file), 5000);
    OK(MPI_File_set_size(file, 77));
    OK(MPI_File_close(&file));
    CHECK(file == MPI_FILE_NULL);

    file = open_with(MPI_COMM_WORLD, "a:b", MPI_MODE_RDWR | MPI_MODE_APPEND | MPI_MODE_DELETE_ON_CLOSE, NULL);
    CHECK(position_of(file, false) == 77 && position_of(file, true) == 77);
    CHECK_EQUAL(chdir(".."), 0);
    OK(MPI_File_close(&file));
    CHECK(chdir(directory) == 0 && access("a:b", F_OK) != 0);
}

/* The view has ints 1 and 2 of every 4, after 100 bytes. */
static void check_individual_pointer(void)
{
    MPI_File file = open_scratch(NULL);
    MPI_Datatype filetype, etype;
    char name[MPI_MAX_DATAREP_STRING];
    MPI_Offset byte;
    MPI_Status status;
    int data[10];

    MPI_Type_create_subarray(1, (int[]){4}, (int[]){2}, (int[]){1}, MPI_ORDER_C, MPI_INT, &filetype);
    MPI_Type_commit(&filetype);
    OK(MPI_File_set_size(file, 100 + 2 * 16 + 8));
    OK(MPI_File_set_view(file, 100, MPI_INT, filetype, "internal", MPI_INFO_NULL));
    MPI_Type_free(&filetype);
    OK(MPI_File_get_byte_offset(file, 3, &byte));
    CHECK_EQUAL(byte, 100 + 16 + 8);
    OK(MPI_File_seek(file, -1, MPI_SEEK_END));
    OK(MPI_File_seek(file, -2, MPI_SEEK_CUR));
    CHECK_EQUAL(position_of(file, false), 2);
    OK(MPI_File_read_all(file, data, 10, MPI_INT, &status));
    CHECK(count_in(&status, MPI_INT) == 3 && position_of(file, false) == 5);
    OK(MPI_File_get_view(file, &byte, &etype, &filetype, name));
    CHECK(byte == 100 && etype == MPI_INT && strcmp(name, "internal") == 0);
    OK(MPI_File_set_view(file, 0, MPI_INT, filetype, "native", MPI_INFO_NULL));
    CHECK_EQUAL(position_of(file, false), 0);
    MPI_Type_free(&filetype);
    OK(MPI_File_close(&file));
}

static void check_overlapping_view(void)
{
    MPI_File file = open_scratch(NULL), reader;
    MPI_Datatype filetype;
    char text[8] = "";

    OK(MPI_File_write_at_all(file, 0, "abcdef", 6, MPI_CHAR, MPI_STATUS_IGNORE));
    reader = open_with(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY, NULL);
    MPI_Type_indexed(3, (int[]){3, 1, 3}, (int[]){0, 1, 3}, MPI_CHAR, &filetype);
    MPI_Type_commit(&filetype);
    OK(MPI_File_set_view(reader, 0, MPI_CHAR, filetype, "native", MPI_INFO_NULL));
    OK(MPI_File_read_all(reader, text, 7, MPI_CHAR, MPI_STATUS_IGNORE));
    CHECK(strcmp(text, "abcbdef") == 0);
    MPI_Type_free(&filetype);
    OK(MPI_File_close(&reader));
    OK(MPI_File_close(&file));
}

enum { RECORDS = 20, THREADS = 2 };

static void *append_records(void *file)
{
    MPI_Request requests[RECORDS / 2];

    for (int i = 0; i < RECORDS / 2; i++) {
        OK(MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
        OK(MPI_File_iwrite_shared(file, &rank, 1, MPI_INT, &requests[i]));
    }
    OK(MPI_Waitall(RECORDS / 2, requests, MPI_STATUSES_IGNORE));
    return NULL;
}

static void check_shared_pointer(void)
{
    MPI_File file = open_scratch(NULL);
    int total = ranks * THREADS * RECORDS, *all = allocate((size_t)total * sizeof *all), own = 0;
    pthread_t thread;

    OK(MPI_File_write_shared(file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    CHECK_EQUAL(pthread_create(&thread, NULL, append_records, file), 0);
    append_records(file);
    pthread_join(thread, NULL);
    OK(MPI_File_sync(file));
    CHECK_EQUAL(position_of(file, true), total);
    OK(MPI_File_read_at(file, 0, all, total, MPI_INT, MPI_STATUS_IGNORE));
    for (int i = 0; i < total; i++)
        own += all[i] == rank;
    CHECK_EQUAL(own, THREADS * RECORDS);
    OK(MPI_File_seek_shared(file, -1, MPI_SEEK_END));
    CHECK_EQUAL(position_of(file, true), total - 1);
    OK(MPI_File_close(&file));
    free(all);
}

/* Rank r has r letters, after a header. */
static void check_ordered(void)
{
    MPI_File file = open_with(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL, NULL);
    char own[16], back[16] = "", expected[256] = "#", text[256] = "";
    MPI_Status status;

    memset(own, 'a' + rank, sizeof own);
    for (int i = 0; i < 2 * ranks; i++)
        memset(expected + strlen(expected), 'a' + i % ranks, (size_t)(i % ranks));
    if (rank == ranks - 1)
        OK(MPI_File_write_shared(file, "#", 1, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_write_ordered(file, own, rank, MPI_CHAR, &status));
    OK(MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL));
    OK(MPI_File_write_ordered_begin(file, own, rank, MPI_CHAR));
    OK(MPI_File_write_ordered_end(file, own, &status));
    CHECK_EQUAL(count_in(&status, MPI_CHAR), rank);
    OK(MPI_File_close(&file));
    read_raw("data", text, sizeof text - 1);
    CHECK(strcmp(text, expected) == 0);

    file = open_with(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE, NULL);
    OK(MPI_File_seek_shared(file, 1, MPI_SEEK_SET));
    OK(MPI_File_read_ordered(file, back, rank, MPI_CHAR, &status));
    CHECK(memcmp(back, own, (size_t)rank) == 0);
    OK(MPI_File_close(&file));
}

/* Everybody writes and reads the same scattered bytes, and never sees a mixture. */
static void check_atomic_mode(void)
{
    enum { SIZE = 100 };
    MPI_File file = open_scratch(NULL);
    char own[SIZE], seen[SIZE];
    MPI_Datatype filetype;
    MPI_Request request;
    int is_atomic;

    MPI_Type_create_resized(MPI_CHAR, 0, 5000, &filetype);
    MPI_Type_commit(&filetype);
    OK(MPI_File_set_view(file, 0, MPI_CHAR, filetype, "native", MPI_INFO_NULL));
    OK(MPI_File_set_atomicity(file, 1));
    OK(MPI_File_get_atomicity(file, &is_atomic));
    CHECK(is_atomic);
    memset(own, rank, SIZE);
    OK(MPI_File_write_at_all(file, 0, own, SIZE, MPI_CHAR, MPI_STATUS_IGNORE));
    for (int turn = 1; turn < 12; turn++) {
        memset(own, turn * ranks + rank, SIZE);
        OK(MPI_File_iwrite_at(file, 0, own, SIZE, MPI_CHAR, &request));
        OK(MPI_File_read_at(file, 0, seen, SIZE, MPI_CHAR, MPI_STATUS_IGNORE));
        CHECK(memcmp(seen, seen + 1, SIZE - 1) == 0);
        OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
    MPI_Type_free(&filetype);
    OK(MPI_File_close(&file));
}

static void check_hint(MPI_File file, const char *key, const char *expected)
{
    char value[MPI_MAX_INFO_VAL] = "";
    MPI_Info info;
    int is_set;

    OK(MPI_File_get_info(file, &info));
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &is_set);
    CHECK_THAT(strcmp(value, expected) == 0, "%s is \"%s\", not \"%s\"", key, value, expected);
    MPI_Info_free(&info);
}

/* Each level holds the one below twice, with another part between. */
static void check_shared_parts(void)
{
    enum { LEVELS = 200 };
    MPI_File file = open_scratch(NULL);
    MPI_Datatype type;
    MPI_Aint extent;

    MPI_Type_dup(MPI_CHAR, &type);
    for (int level = 1; level <= LEVELS; level++) {
        MPI_Datatype inner = type;

        MPI_Type_create_struct(3, (int[]){1, 1, 0}, (MPI_Aint[]){0, level, 0}, (MPI_Datatype[]){inner, MPI_CHAR, inner},
                               &type);
        MPI_Type_free(&inner);
    }
    OK(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL));
    OK(MPI_File_get_type_extent(file, type, &extent));
    CHECK_EQUAL(extent, LEVELS + 1);
    MPI_Type_free(&type);
    OK(MPI_File_close(&file));
}

static void check_hints(void)
{
    MPI_File file = open_scratch(HINTS("cb_nodes", rank == 0 ? " 1\r\n" : "2", "cb_buffer_size", "10000",
                                       "striping_unit", "3000", "romio_cb_read", "Disable", "striping_factor", "4"));
    MPI_Info info = info_with("cb_nodes", "1000");
    char all[16];

    check_hint(file, "cb_nodes", "1");
    check_hint(file, "cb_buffer_size", "9000");
    check_hint(file, "romio_cb_read", "disable");
    check_hint(file, "romio_cb_write", "automatic");
    check_hint(file, "striping_factor", "");
    MPI_Info_set(info, "striping_unit", "-5");
    MPI_Info_set(info, "collective_buffering", "false");
    OK(MPI_File_set_info(file, info));
    snprintf(all, sizeof all, "%d", ranks);
    check_hint(file, "cb_nodes", all);
    check_hint(file, "striping_unit", "3000");
    check_hint(file, "romio_cb_write", "disable");
    MPI_Info_free(&info);
    OK(MPI_File_close(&file));

    /* By default up to four ranks of each node are aggregators. */
    file = open_scratch(NULL);
    check_hint(file, "cb_nodes", all);
    OK(MPI_File_close(&file));
}

enum { NUMBERS = 100 };

struct record {
    long numbers[NUMBERS];
    char letter;
    short small;
};

/* More than one stage, whose end cuts an element. */
static void check_external32(void)
{
    enum { COUNT = 5400, FILE_SIZE = 4 * NUMBERS + 3 };
    struct record *records = allocate(COUNT * sizeof *records), *back = allocate(COUNT * sizeof *back);
    MPI_File file = open_with(MPI_COMM_SELF, "data", SCRATCH_MODE, NULL);
    unsigned char start[FILE_SIZE];
    MPI_Datatype type, vector;
    MPI_Status status;
    MPI_Aint extent;

    MPI_Type_create_struct(3, (int[]){NUMBERS, 1, 1},
                           (MPI_Aint[]){0, offsetof(struct record, letter), offsetof(struct record, small)},
                           (MPI_Datatype[]){MPI_LONG, MPI_CHAR, MPI_SHORT}, &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < NUMBERS; j++)
            records[i].numbers[j] = i * NUMBERS + j - NUMBERS - 1;
        records[i].letter = 'x';
        records[i].small = (short)(i + 1);
    }
    OK(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL));
    OK(MPI_File_write_at(file, 0, records, COUNT - 1, type, &status));
    CHECK_EQUAL(size_of_file(file), (COUNT - 1) * FILE_SIZE);
    read_raw("data", start, FILE_SIZE);
    CHECK(memcmp(start + FILE_SIZE - 7, "\xff\xff\xff\xfex\0\1", 7) == 0);
    OK(MPI_File_read_at(file, 0, back, COUNT, type, &status));
    CHECK_EQUAL(count_in(&status, type), COUNT - 1);
    CHECK(memcmp((char *)records, (char *)back, (COUNT - 1) * sizeof *back) == 0);
    MPI_Type_vector_c(3, 1, 5, MPI_LONG, &vector);
    OK(MPI_File_get_type_extent(file, vector, &extent));
    CHECK_EQUAL(extent, 11 * 4);
    MPI_Type_free(&vector);
    MPI_Type_free(&type);
    OK(MPI_File_close(&file));
    free(records);
    free(back);
}

int main(void)
{
    start_in_directory(MPI_THREAD_MULTIPLE);
    check_modes();
    check_individual_pointer();
    check_overlapping_view();
    check_shared_pointer();
    check_ordered();
    check_atomic_mode();
    check_hints();
    check_shared_parts();
    if (rank == 0)
        check_external32();
    return finish_in_directory();
}
