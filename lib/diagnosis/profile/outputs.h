/* Where a profile and a trace go, and the way to the helper that writes them. mpiexec and the helper use this too. */
#ifndef LIB_DIAGNOSIS_PROFILE_OUTPUTS_H
#define LIB_DIAGNOSIS_PROFILE_OUTPUTS_H

#include "lib/diagnosis/profile/record.h"

enum output { OUTPUT_PROFILE, OUTPUT_TRACE };

enum output_format { FORMAT_NONE, FORMAT_SCREEN, FORMAT_HTML, FORMAT_JSON, FORMAT_OTF2, FORMAT_UNKNOWN };

enum { OUTPUT_PROBLEM_MAX = 400 };

/* For the value of MINIMPI_PROFILE or MINIMPI_TRACE. */
enum output_format output_format(const char *value);

/* Copies the value, and makes a path absolute. Returns false if it does not fit. */
bool output_resolve(const char *value, char resolved[SETTING_TEXT_MAX]);

/* Whether the value is one that can be written from this host. If not, `problem` continues a sentence that has quoted
 * the value. */
bool output_check(enum output output, const char *value, char problem[OUTPUT_PROBLEM_MAX]);

/* A file without a name, in the folder of `path`. Returns -1 and errno on failure. */
int scratch_file_beside(const char *path);

/* Whether a name is one that OTF2 gives the files in an archive's folder. */
bool is_file_of_archive(const char *name);

/* The helper writes one byte once it is ready. It then reads, for each rank in order, the sizes of its two files and
 * then their bytes. After the last comes a pair of sizes that starts with this. */
#define FEED_END UINT64_MAX

struct feed {
    int socket;
    bool has_helper;
};

/* `header` is that of any rank. Prints why it fails. */
bool feed_open(struct feed *feed, const struct record_header *header, bool is_secondary);

/* Once the helper has gone, these do nothing. The second makes up with zeros for what cannot be read, which is all if
 * the file is -1. */
void feed_write(struct feed *feed, const void *bytes, size_t size);
void feed_copy(struct feed *feed, int file, uint64_t size);

/* All of one rank. */
void feed_record(struct feed *feed, const uint64_t sizes[RECORD_FILES], const int files[RECORD_FILES]);

/* Returns when the helper has written everything. */
void feed_close(struct feed *feed);

#endif
