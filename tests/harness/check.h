/* Helpers for the MPI tests. A test is a self-checking program: a failed check names its line and aborts the job. */
#ifndef TESTS_HARNESS_CHECK_H
#define TESTS_HARNESS_CHECK_H

#include <dirent.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, "%s", #condition))
#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK_EQUAL(actual, expected)                                                                                  \
    check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))

/* `call` must return a code of this class, whose MPI_Error_string contains `text`. */
#define CHECK_ERROR(call, error_class, text) check_error(__FILE__, __LINE__, #call, call, error_class, text)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Sanitizers use memory and time of their own, so bounds on either hold only without them. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED 0
#endif

__attribute__((format(printf, 3, 4))) static inline _Noreturn void check_failed(const char *file, int line,
                                                                                const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: FAILED: %s\n", file, line, text);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

static inline void check_equal(const char *file, int line, const char *name, long long actual, long long expected)
{
    if (actual != expected)
        check_failed(file, line, "%s is %lld, not %lld", name, actual, expected);
}

static inline void check_error(const char *file, int line, const char *call, int code, int expected, const char *text)
{
    char string[MPI_MAX_ERROR_STRING];
    int actual, length;

    MPI_Error_class(code, &actual);
    MPI_Error_string(code, string, &length);
    if (actual != expected || !strstr(string, text))
        check_failed(file, line, "%s gave class %d, \"%s\"; expected %d, \"%s\"", call, actual, string, expected, text);
}

static inline int rank_in(MPI_Comm comm)
{
    int rank;

    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int size_of(MPI_Comm comm)
{
    int size;

    MPI_Comm_size(comm, &size);
    return size;
}

static inline int remote_size_of(MPI_Comm comm)
{
    int size;

    MPI_Comm_remote_size(comm, &size);
    return size;
}

static inline int world_attribute(int keyval)
{
    int *value, is_set;

    MPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &value, &is_set);
    CHECK(is_set);
    return *value;
}

/* The caller frees it. */
static inline MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

#ifdef MPI_SESSION_NULL /* tests/fronts also compiles tests with older libraries */
/* Collective. The whole job, with fatal errors; the caller frees it. */
static inline MPI_Comm session_world(MPI_Session session)
{
    MPI_Group group;
    MPI_Comm comm;

    CHECK_EQUAL(MPI_Group_from_session_pset(session, "mpi://WORLD", &group), MPI_SUCCESS);
    MPI_Comm_create_from_group(group, "whole job", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}
#endif

/* Collective. The ranks of MPI_COMM_WORLD that are on this node; the caller frees it. */
static inline MPI_Comm node_comm(void)
{
    MPI_Comm node;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    return node;
}

/* Collective. */
static inline bool is_one_node(void)
{
    MPI_Comm node = node_comm();
    bool is_whole = size_of(node) == size_of(MPI_COMM_WORLD);

    MPI_Comm_free(&node);
    return is_whole;
}

static inline void return_errors(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

/* Zeroed memory, never NULL. */
static inline void *allocate(size_t size)
{
    void *memory = calloc(size ? size : 1, 1);

    CHECK(memory);
    return memory;
}

static inline void sleep_milliseconds(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};

    while (nanosleep(&left, &left) != 0)
        continue;
}

/* A figure in KiB from a file such as /proc/self/status, by its field, such as "VmRSS:". */
static inline long proc_kib(const char *path, const char *field)
{
    FILE *file = fopen(path, "r");
    char line[256];
    long kib = -1;

    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, field, strlen(field)) == 0)
            kib = strtol(line + strlen(field), NULL, 10);
    fclose(file);
    CHECK_THAT(kib >= 0, "%s has no %s", path, field);
    return kib;
}

/* VmRSS may lag by some hundred KiB. */
static inline long resident_kib(void)
{
    return proc_kib("/proc/self/smaps_rollup", "Rss:");
}

/* Without "." and "..". For /proc/self/fd it includes the descriptor that reads it. */
static inline int count_entries(const char *directory)
{
    DIR *listing = opendir(directory);
    int count = -2;

    CHECK_THAT(listing, "cannot list %s", directory);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

/* The next of a repeatable sequence of numbers, below `limit`. */
static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
    uint64_t value = *state += UINT64_C(0x9E3779B97F4A7C15);

    value = (value ^ value >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    value = (value ^ value >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return (value ^ value >> 32) % limit;
}

/* Word `index` of the data that `seed` stands for. It has no short period, so pieces that change places are caught. */
static inline uint64_t pattern_word(uint64_t seed, size_t index)
{
    uint64_t value = ((seed << 40) + index + 1) * UINT64_C(0x9E3779B97F4A7C15);

    return value ^ value >> 40;
}

static inline void fill(void *buffer, size_t size, uint64_t seed)
{
    uint64_t word;
    size_t done = 0;

    for (; size - done >= sizeof word; done += sizeof word) {
        word = pattern_word(seed, done / sizeof word);
        memcpy((char *)buffer + done, &word, sizeof word);
    }
    word = pattern_word(seed, done / sizeof word);
    if (size > done)
        memcpy((char *)buffer + done, &word, size - done);
}

static inline bool holds(const void *buffer, size_t size, uint64_t seed)
{
    uint64_t word;
    size_t done = 0;

    for (; size - done >= sizeof word; done += sizeof word) {
        word = pattern_word(seed, done / sizeof word);
        if (memcmp((const char *)buffer + done, &word, sizeof word) != 0)
            return false;
    }
    word = pattern_word(seed, done / sizeof word);
    return size == done || memcmp((const char *)buffer + done, &word, size - done) == 0;
}

#endif
