/* Runs a function in a process of its own, for what a process can do only once: start MPI, or die of an error. The
 * parent has no launcher and has not started MPI, so each child is a job of one. */
#ifndef TESTS_CORE_CHILD_H
#define TESTS_CORE_CHILD_H

#include "tests/harness/check.h"

#include <sys/wait.h>
#include <unistd.h>

struct outcome {
    int status;
    char output[4096]; /* both streams */
};

static inline struct outcome run_child(void (*function)(void))
{
    struct outcome outcome = {0};
    FILE *output = tmpfile();
    int status;

    CHECK(output);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        CHECK(dup2(fileno(output), STDOUT_FILENO) >= 0 && dup2(fileno(output), STDERR_FILENO) >= 0);
        function();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(pread(fileno(output), outcome.output, sizeof outcome.output - 1, 0) >= 0);
    fclose(output);
    CHECK_THAT(WIFEXITED(status), "the child died of signal %d: %s", WTERMSIG(status), outcome.output);
    outcome.status = WEXITSTATUS(status);
    return outcome;
}

/* The child must exit with this status, having printed one line that contains `text`, or nothing if that is NULL. */
#define CHECK_CHILD(function, status, text) check_child(__FILE__, __LINE__, function, status, text)

static inline void check_child(const char *file, int line, void (*function)(void), int status, const char *text)
{
    struct outcome outcome = run_child(function);
    const char *end = strchr(outcome.output, '\n');
    bool output_is_right = text ? strstr(outcome.output, text) && end && !end[1] : !outcome.output[0];

    if (outcome.status != status || !output_is_right)
        check_failed(file, line, "status %d and \"%s\"; expected %d and \"%s\"", outcome.status, outcome.output, status,
                     text ? text : "");
}

#endif
