#include "lib/diagnosis/profile/outputs.h"

#include "support/descriptor.h"
#include "support/helper.h"
#include "support/message.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* The second is the first with OTF2's library, which need not be installed where the first is. */
#define HELPER "minimpi-profile"
#define OTF2_HELPER "minimpi-profile-otf2"

static bool is_among(const char *word, const char *const words[])
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words;
}

enum output_format output_format(const char *value)
{
    const char *ending = strrchr(value, '.');

    if (is_among(value, (const char *[]){"", "off", "0", "no", "false", NULL}))
        return FORMAT_NONE;
    if (is_among(value, (const char *[]){"on", "1", "yes", "true", NULL}))
        return FORMAT_SCREEN;
    if (!ending || ending == value || ending[-1] == '/')
        return FORMAT_UNKNOWN;
    if (strcasecmp(ending, ".html") == 0)
        return FORMAT_HTML;
    if (strcasecmp(ending, ".json") == 0)
        return FORMAT_JSON;
    return strcmp(ending, ".otf2") == 0 ? FORMAT_OTF2 : FORMAT_UNKNOWN;
}

bool output_resolve(const char *value, char resolved[SETTING_TEXT_MAX])
{
    const char *name = strrchr(value, '/') ? strrchr(value, '/') + 1 : value;
    char given[PATH_MAX], folder[PATH_MAX];

    snprintf(given, sizeof given, "%.*s.", (int)(name - value), value);
    if (output_format(value) > FORMAT_SCREEN && realpath(given, folder))
        return snprintf(resolved, SETTING_TEXT_MAX, "%s/%s", folder[1] ? folder : "", name) < SETTING_TEXT_MAX;
    return snprintf(resolved, SETTING_TEXT_MAX, "%s", value) < SETTING_TEXT_MAX;
}

/* O_TMPFILE is missing on NFS and other file systems of clusters. */
int scratch_file_beside(const char *path)
{
    const char *slash = strrchr(path, '/');
    char name[PATH_MAX];

    snprintf(name, sizeof name, "%.*s.minimpi-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    int file = NEW_DESCRIPTOR(mkostemp(name, O_CLOEXEC));
    if (file >= 0)
        unlink(name);
    return file;
}

/* Returns an errno value. */
static int try_to_write(const char *path)
{
    char target[PATH_MAX];
    struct stat facts;
    bool exists = lstat(path, &facts) == 0;

    if (exists ? !realpath(path, target) || stat(path, &facts) != 0 || access(path, W_OK) != 0 : errno != ENOENT)
        return errno;
    if (exists && !S_ISREG(facts.st_mode))
        return S_ISDIR(facts.st_mode) ? EISDIR : 0;
    int file = scratch_file_beside(exists ? target : path);
    if (file < 0)
        return errno;
    close(file);
    return 0;
}

/* With nothing to read, a helper ends at once. */
static bool has_helper(const char *name)
{
    return helper_run((const char *[]){name, NULL}, (int[]){-1, -1, -1});
}

bool is_file_of_archive(const char *name)
{
    const char *ending = name + strspn(name, "0123456789");

    return ending > name && (strcmp(ending, ".evt") == 0 || strcmp(ending, ".def") == 0);
}

static bool is_stranger(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 && !is_file_of_archive(entry->d_name);
}

static bool has_strangers(const char *folder)
{
    DIR *entries = SPARING_STANDARD_DESCRIPTORS(opendir(folder));
    const struct dirent *entry = NULL;

    while (entries && (entry = readdir(entries)) && !is_stranger(entry))
        continue;
    return !entries || closedir(entries) != 0 || entry;
}

/* An archive is a folder and a .def file beside its .otf2 file. Only those of an earlier archive may be replaced. */
static bool is_archive_in_the_way(const char *path)
{
    char folder[PATH_MAX], definitions[PATH_MAX + sizeof ".def"];
    struct stat facts;

    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '.') - path), path);
    snprintf(definitions, sizeof definitions, "%s.def", folder);
    if (access(path, F_OK) != 0)
        return lstat(folder, &facts) == 0 || lstat(definitions, &facts) == 0;
    return lstat(folder, &facts) == 0 && (!S_ISDIR(facts.st_mode) || has_strangers(folder));
}

static const char *find_objection(enum output output, enum output_format format, const char *path)
{
    if (output == OUTPUT_PROFILE && (format == FORMAT_UNKNOWN || format == FORMAT_OTF2))
        return "which is not on, off, or a name that ends in .html or .json";
    if (output == OUTPUT_TRACE && format != FORMAT_NONE && format != FORMAT_JSON && format != FORMAT_OTF2)
        return "which is not off, or a name that ends in .json or .otf2";
    if (format == FORMAT_OTF2 && !has_helper(OTF2_HELPER))
        return "but this minimpi was built without OTF2; use .json, or install OTF2 (Debian: libotf2-trace-dev) and "
               "build it again";
    if (format == FORMAT_OTF2 && is_archive_in_the_way(path))
        return "but OTF2 also writes NAME.def and the folder NAME, and something else is there; choose another name";
    return NULL;
}

bool output_check(enum output output, const char *value, char problem[OUTPUT_PROBLEM_MAX])
{
    enum output_format format = output_format(value);
    const char *objection = find_objection(output, format, value);
    char resolved[SETTING_TEXT_MAX];
    int error = 0;

    if (!objection && format > FORMAT_SCREEN)
        error = output_resolve(value, resolved) ? try_to_write(resolved) : ENAMETOOLONG;
    if (objection)
        snprintf(problem, OUTPUT_PROBLEM_MAX, "%s", objection);
    else if (error)
        snprintf(problem, OUTPUT_PROBLEM_MAX, "which cannot be written: %s; choose another file", strerror(error));
    return !objection && !error;
}

/* A socket, unlike a pipe, can be written without the risk of SIGPIPE. */
static bool start_helper(struct feed *feed, const char *const arguments[])
{
    int ends[2], errors = fcntl(STDERR_FILENO, F_GETFD) < 0 ? -1 : STDERR_FILENO;
    char ready;

    *feed = (struct feed){-1, false};
    if (SPARING_STANDARD_DESCRIPTORS(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) != 0)
        return false;
    bool has_started = helper_start(arguments, (int[]){ends[1], ends[1], errors});

    close(ends[1]);
    if (has_started && TEMP_FAILURE_RETRY(recv(ends[0], &ready, 1, 0)) == 1)
        *feed = (struct feed){ends[0], true};
    else
        close(ends[0]);
    return feed->has_helper;
}

/* Rank 0 may hear of a signal from another rank before the launcher sends it to its own process group. That ends a
 * helper which has not yet said that it is ready. */
bool feed_open(struct feed *feed, const struct record_header *header, bool is_secondary)
{
    enum { ATTEMPTS = 3 };
    const char *name = output_format(header->trace) == FORMAT_OTF2 ? OTF2_HELPER : HELPER;

    for (int i = 0; i < ATTEMPTS; i++)
        if (start_helper(feed, (const char *[]){name, is_secondary ? "--secondary" : NULL, NULL}))
            return true;
    message_print("cannot write the profile or trace: %s, a part of minimpi's installation, does not start%s", name,
                  resource_limits(errno));
    return false;
}

void feed_write(struct feed *feed, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && feed->socket >= 0;) {
        ssize_t count = send(feed->socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);

        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            descriptor_close(&feed->socket);
    }
}

void feed_copy(struct feed *feed, int file, uint64_t size)
{
    char piece[16 << 10];

    for (uint64_t done = 0; done < size && feed->socket >= 0; done += sizeof piece) {
        size_t length = MIN(sizeof piece, size - done);

        if (pread(file, piece, length, (off_t)done) != (ssize_t)length)
            memset(piece, 0, length);
        feed_write(feed, piece, length);
    }
}

void feed_record(struct feed *feed, const uint64_t sizes[RECORD_FILES], const int files[RECORD_FILES])
{
    feed_write(feed, sizes, RECORD_FILES * sizeof *sizes);
    for (int file = 0; file < RECORD_FILES; file++)
        feed_copy(feed, files[file], sizes[file]);
}

/* A child that the program has forked meanwhile may hold the socket too. */
void feed_close(struct feed *feed)
{
    feed_write(feed, (uint64_t[RECORD_FILES]){FEED_END}, RECORD_FILES * sizeof(uint64_t));
    if (feed->socket >= 0 && shutdown(feed->socket, SHUT_WR) == 0)
        TEMP_FAILURE_RETRY(recv(feed->socket, &(char){0}, 1, 0)); /* until the helper has ended */
    descriptor_close(&feed->socket);
}
