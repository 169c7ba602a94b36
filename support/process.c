#include "support/process.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

pid_t process_parent(pid_t process)
{
    char text[256];

    snprintf(text, sizeof text, "/proc/%d/stat", process);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';

    /* "PID (NAME) S PARENT ...", where the name may itself hold parentheses. */
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > strlen(") S ") ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

/* Copies the list, not of the strings: setenv() and unsetenv() never free or change those. */
char **process_save_environment(void)
{
    size_t count = 0;

    while (environ && environ[count])
        count++;
    char **saved = calloc(count + 1, sizeof *saved);
    if (saved && count)
        memcpy(saved, environ, count * sizeof *saved);
    return saved;
}

static bool has_entry(char *const *list, const char *entry)
{
    while (list && *list && *list != entry)
        list++;
    return list && *list;
}

void process_restore_environment(char **saved)
{
    for (size_t i = 0; environ && environ[i];) {
        const char *entry = environ[i];
        char name[256];

        snprintf(name, sizeof name, "%.*s", (int)strcspn(entry, "="), entry);
        if (has_entry(saved, entry) || unsetenv(name) != 0 || environ[i] == entry)
            i++;
    }
    for (char **entry = saved; *entry; entry++)
        if (!has_entry(environ, *entry))
            putenv(*entry);

    /* Those that were put back stand at the end. */
    size_t count = 0;
    while (environ && environ[count] && saved[count])
        count++;
    if (count && !environ[count] && !saved[count])
        memcpy(environ, saved, count * sizeof *saved);
    free(saved);
}
