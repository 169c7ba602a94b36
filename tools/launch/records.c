#include "tools/launch/records.h"

#include "lib/diagnosis/profile/outputs.h"
#include "tools/tool.h"

#include <stdlib.h>
#include <unistd.h>

struct letter_file {
    size_t job; /* the index of its job's first letter */
    int rank, number, descriptor;
};

static struct letter_file *files;
static size_t count;

void records_take(int rank, int number, int descriptor)
{
    size_t job = count;

    for (size_t i = count; i-- > 0 && job == count;)
        if (files[i].number / RECORD_FILES == number / RECORD_FILES)
            job = files[i].job;
    files = tool_extend(files, count, sizeof *files);
    files[count++] = (struct letter_file){job, rank, number, descriptor};
}

static int compare_files(const void *a, const void *b)
{
    const struct letter_file *first = a, *second = b;

    if (first->job != second->job)
        return first->job < second->job ? -1 : 1;
    return first->rank != second->rank ? first->rank - second->rank : first->number - second->number;
}

static bool read_header(const struct letter_file *file, struct record_header *header)
{
    return file->number % RECORD_FILES == RECORD_TABLES &&
           pread(file->descriptor, header, sizeof *header, 0) == sizeof *header && header->magic == RECORD_MAGIC;
}

/* A program that has written over its header must not keep mpiexec feeding zeros. */
static uint64_t size_within(int descriptor, uint64_t size)
{
    off_t end = lseek(descriptor, 0, SEEK_END);

    return end < 0 ? 0 : MIN(size, (uint64_t)end);
}

static void report_job(const struct letter_file *first, const struct letter_file *end)
{
    struct record_header header;
    struct feed feed = {-1, false};

    for (const struct letter_file *file = first; file < end; file++) {
        if (!read_header(file, &header))
            continue;
        if (!feed.has_helper && !feed_open(&feed, &header, first != files))
            return;
        int descriptors[] = {file->descriptor, file + 1 < end && file[1].rank == file->rank ? file[1].descriptor : -1};

        for (int i = 0; i < RECORD_FILES; i++)
            header.sizes[i] = size_within(descriptors[i], header.sizes[i]);
        feed_record(&feed, header.sizes, descriptors);
    }
    feed_close(&feed);
}

void records_report(void)
{
    if (count == 0)
        return;
    qsort(files, count, sizeof *files, compare_files);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && files[end].job == files[first].job)
            end++;
        report_job(&files[first], &files[end]);
    }
    while (count > 0)
        close(files[--count].descriptor);
    free(files);
    files = NULL;
}
