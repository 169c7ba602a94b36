#include "tools/lines/lines.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* For each answer. Whoever asks makes do without the rest, as after a crash in a damaged file. */
enum { SECONDS_TO_NAME = 6, SECONDS_TO_SAMPLE = 3 };

int main(int count, char **arguments)
{
    bool samples = count == 2 && strcmp(arguments[1], "sample") == 0;
    char *line = NULL;
    size_t capacity = 0;

    if (!samples && (count != 2 || strcmp(arguments[1], "name") != 0)) {
        fputs("minimpi-lines: this is a helper of the library's reports; minimpi-where asks a running job\n", stderr);
        return 2;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    while (getline(&line, &capacity, stdin) > 0) {
        line[strcspn(line, "\n")] = '\0';
        alarm(samples ? SECONDS_TO_SAMPLE : SECONDS_TO_NAME);
        if (samples)
            print_sample((pid_t)strtol(line, NULL, 10));
        else
            print_name(line);
        putchar('\n');
        fflush(stdout);
    }
    _exit(EXIT_SUCCESS);
}
